package shell

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/modes/shell/internal/completion"
	"workbench/modes/shell/internal/protocol"
)

// The methods here bring a shell back whose startup files or hooks have pushed the integration aside.
// They run with the machine's mu held.

// loadScriptIfMissed gives zsh its script when its line editor has come up without it.
func (m *machine) loadScriptIfMissed(printed []byte) {
	if m.scriptLoaded || m.dialect != zsh || !bytes.Contains(printed, []byte(ansi.SetModeBracketedPaste)) || m.hidden.screen.Modes().AltScreen {
		return
	}
	m.scriptLoaded = true
	m.hidden.owner = lineEditor // what it printed ends in a prompt
	m.endOutput()
	m.hide(lineEditor)
	send(m.term, " source "+completion.Quote(filepath.Join(m.scripts, ".zshenv"))+" late\r")
}

// resumeAtPrompt types the call that bash's prompt hook would have made.
func (m *machine) resumeAtPrompt() {
	m.hide(lineEditor)
	unread := m.term.takeUnread()
	if console := m.console.Load(); console != nil {
		console.keepUnread(unread)
	}
	send(m.term, bashResume+m.dialect.trigger())
	go m.request(protocol.Request{Verb: protocol.Proceed})
}

// recoverIntegration looks at a hidden phase for a shell that will never say that it is idle. It reports
// whether it has found one, or may be about to.
func (m *machine) recoverIntegration(c *command) bool {
	switch {
	case m.hidden.owner != userHooks:
		return false
	case m.bashIsAtPrompt():
		if !m.hidden.isQuiet() {
			return true
		}
		if c == m.startup {
			// With neither, nothing would tell when an interrupted command has ended.
			m.abandon("they take over both PROMPT_COMMAND and PS1")
		} else {
			m.endOutput()
			m.resumeAtPrompt()
		}
		return true
	case c == m.startup:
		program := m.replacement()
		if program != "" && (m.hidden.isQuiet() || m.hidden.asks(m.term) || m.hidden.screen.Modes().AltScreen) {
			m.abandon("they replace it with " + program + " (skip that when $INSIDE_WORKBENCH is set)")
			return true
		}
	}
	return false
}

// bashIsAtPrompt reports whether readline has the terminal, now that the startup files have ended.
// Unlike the read builtin, it turns off the translation of line ends.
func (m *machine) bashIsAtPrompt() bool {
	if m.dialect != bash || !m.scriptLoaded {
		return false
	}
	mode := m.term.Mode()
	return !mode.Lines && !mode.ReturnAsNewline && m.term.leaderInFront()
}

// replacement names the program that has taken the shell's place, as after `exec tmux`, or is empty.
func (m *machine) replacement() string {
	arguments := m.term.leaderArguments()
	isOurs := func(argument string) bool {
		if m.dialect == zsh { // which gets its script from the environment
			named, _ := dialectOf(argument)
			return named == zsh
		}
		return strings.Contains(argument, filepath.Base(m.scripts))
	}
	if len(arguments) == 0 || slices.ContainsFunc(arguments, isOurs) {
		return ""
	}
	return filepath.Base(arguments[0])
}

// abandon ends a shell that is starting, so that a clean one can take its place.
func (m *machine) abandon(reason string) {
	m.hidden.printed = nil // it ends in a prompt that leads nowhere
	m.unusable.Store(&reason)
	m.startup.err = errors.New(reason)
	m.term.killLeader()
}
