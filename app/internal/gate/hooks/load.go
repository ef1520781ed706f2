// Package hooks runs the user's commands at fixed points of a session, with Claude Code's contract.
package hooks

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"workbench/app/internal/gate/rule"
	"workbench/kernel/sys/textfile"
	"workbench/modes/prompt/tools"
)

// Event is a point at which hooks run.
type Event string

// The events.
const (
	SessionStart       Event = "SessionStart"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PreToolUse         Event = "PreToolUse"
	PermissionRequest  Event = "PermissionRequest"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
	Stop               Event = "Stop"
)

var events = []Event{SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure, Stop}

// Hook is one command for one event.
type Hook struct {
	Event   Event
	Matcher string
	Command string
	// Args, unless nil, are the arguments of the program that Command names.
	Args []string
	// If is a rule that a call must match.
	If string
	// Async is set if nothing waits for the hook, so that it decides nothing.
	Async   bool
	Timeout time.Duration
	File    string
	// Withheld, if set, is why the hook may not run now. It counts as one that cannot start.
	Withheld   error
	pattern    *regexp.Regexp
	conditions []rule.Rule
	// mayNotAllow is set where the hook may have been meant for fewer calls than it gets.
	mayNotAllow bool
	// needsTrust is set for a project's hook.
	needsTrust bool
}

// Line is the hook's command with its arguments.
func (h Hook) Line() string { return strings.Join(append([]string{h.Command}, h.Args...), " ") }

func (h Hook) name() string { return fmt.Sprintf("The %s hook `%.80s`", h.Event, h.Line()) }

// Fires reports whether the hook's event is one that workbench has.
func (h Hook) Fires() bool { return slices.Contains(events, h.Event) }

// Files are the names that a folder's hooks may have.
func Files(dir string) []string {
	return []string{filepath.Join(dir, "hooks.json"), filepath.Join(dir, "hooks.yaml"), filepath.Join(dir, "hooks.yml")}
}

// standIn takes the place of what may have been a guard, so that the calls it was meant for ask.
func standIn(path, matcher string, problem error) Hook {
	pattern, err := compile(matcher)
	if err != nil {
		return standIn(path, "", problem)
	}
	return Hook{Event: PreToolUse, Matcher: matcher, Command: "(broken)", File: path, Withheld: fmt.Errorf("cannot be read: %w", problem), pattern: pattern}
}

// Load reads the hooks in folders. What is broken is reported, and the rest still load. added are the
// tools of a Go caller.
func Load(added []tools.Tool, dirs ...string) (loaded []Hook, problems []error) {
	for _, dir := range dirs {
		for _, path := range Files(dir) {
			text, err := textfile.Read(path)
			if err != nil && !textfile.Missing(err) {
				loaded, problems = append(loaded, standIn(path, "", err)), append(problems, err)
			} else if strings.TrimSpace(text) != "" {
				found, faults := parse(path, text, added)
				loaded, problems = append(loaded, found...), append(problems, faults...)
			}
		}
	}
	return loaded, problems
}
