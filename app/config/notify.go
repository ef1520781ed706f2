package config

import (
	"slices"
	"strings"
)

// Notify is the notify setting: one of the words below, or else a command.
type Notify string

// The ways to notify that are built in.
const (
	NotifyAuto Notify = "auto"
	NotifyBell Notify = "bell"
	NotifyOff  Notify = "off"
)

// Is reports whether the setting is one of the words, in any case. Empty is auto.
func (n Notify) Is(word Notify) bool {
	text := strings.TrimSpace(string(n))
	return strings.EqualFold(text, string(word)) || text == "" && word == NotifyAuto
}

// Command is the user's command, or empty.
func (n Notify) Command() string {
	if slices.ContainsFunc([]Notify{NotifyAuto, NotifyBell, NotifyOff}, n.Is) {
		return ""
	}
	return string(n)
}
