// Package emulator knows which sequences each terminal takes for notifications, progress and status.
package emulator

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
)

const (
	// firstVTEWithProgress is 0.79, as VTE_VERSION writes it.
	firstVTEWithProgress = 7900
	// firstKonsoleWithNotifications is 23.04, as KONSOLE_VERSION writes it.
	firstKonsoleWithNotifications = 230400
)

// Describe is what an environment says of its terminal. TERM and LC_TERMINAL pass through ssh.
func Describe(getenv func(string) string) string {
	description := getenv("TERM") + " " + getenv("TERM_PROGRAM") + " " + getenv("LC_TERMINAL")
	if version, _ := strconv.Atoi(getenv("KONSOLE_VERSION")); version >= firstKonsoleWithNotifications {
		description += " konsole"
	}
	return description
}

func isOneOf(description string, names ...string) bool {
	description = strings.ToLower(description)
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(description, name) })
}

// Notification is the sequence for the terminal of a description, or empty if it is not known to take one.
func Notification(description, title, text string) string {
	title, text = field(title), field(text)
	switch {
	case isOneOf(description, "kitty"):
		return ansi.DesktopNotification(title + ": " + text)
	case isOneOf(description, "iterm", "ghostty", "wezterm"):
		return ansi.Notify(title + ": " + text)
	case isOneOf(description, "foot", "konsole", "warp", "contour"): // not urxvt, which needs an extension for it
		return ansi.URxvtExt("notify", title, text)
	}
	return ""
}

// field is text that can neither end a sequence nor begin another of its fields.
func field(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(transcript.Inert(text), ";", ",")), " ")
}

// TakesProgress is true only of terminals known to, since others show OSC 9;4 as a notification.
// Under tmux, the variables may be those of a terminal that has long gone.
func TakesProgress(getenv func(string) string) bool {
	if getenv("TMUX") != "" {
		return false
	}
	vte, _ := strconv.Atoi(getenv("VTE_VERSION")) // most have none
	ghostty := isOneOf(Describe(getenv), "ghostty") && !isOneOf(" "+getenv("TERM_PROGRAM_VERSION"), " 1.0.", " 1.1.")
	return ghostty || vte >= firstVTEWithProgress || getenv("WT_SESSION") != "" || getenv("ConEmuANSI") == "ON" ||
		strings.Contains(getenv("TERM_FEATURES"), "P") // iTerm2's list of what it can do
}

// Progress is the bar for a state, or empty for none.
func Progress(state ansi.ProgramState) string {
	switch state {
	case ansi.ProgramStateWorking:
		return ansi.SetIndeterminateProgressBar
	case ansi.ProgramStateBlocked:
		return ansi.SetWarningProgressBar(100)
	case ansi.ProgramStateError:
		return ansi.SetErrorProgressBar(100)
	}
	return ""
}

// TakesStatus is false of the consoles that print a sequence that they do not know.
func TakesStatus(getenv func(string) string) bool {
	term := getenv("TERM")
	return !strings.HasPrefix(term, "linux") && !strings.HasPrefix(term, "vt")
}

// ProgramStatus reports a state, or takes the report back if that is empty.
func ProgramStatus(state ansi.ProgramState, waiting ansi.ProgramStatusKind) string {
	if state == "" {
		return ansi.ClearProgramStatus
	}
	return ansi.SetProgramStatus(ansi.ProgramStatus{State: state, App: "workbench", Kind: waiting})
}
