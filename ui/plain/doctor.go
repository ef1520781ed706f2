package plain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/gdamore/tcell/v2"

	"workbench/app"
	"workbench/modes/shell/integration"
	"workbench/modes/shell/pane"
	"workbench/ui/tty"
)

// Doctor prints the findings on the session, and on the user's terminal and shell. Any that is broken gives a Status.
func (f *Front) Doctor(shell string) error {
	findings := append(f.Session.Diagnose(f.Context), colourFinding(), imageFinding(), clipboardFinding(), altFinding())
	findings = slices.Concat(findings, tmuxFindings(f.Context), integrationFindings(shell))
	if f.Context.Err() != nil {
		return nil // the signal is the result
	}
	p := f.printer
	theme := f.printer.renderer.Theme
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding.Topic))
	}
	styles := map[app.Health]tcell.Style{app.Healthy: theme.Success, app.Limited: theme.Warning, app.Broken: theme.Error}
	indent := "\n" + strings.Repeat(" ", len("FAIL  ")+width+2)
	var report strings.Builder
	var status error
	for _, finding := range findings {
		text := finding.Detail
		if finding.Health != app.Healthy {
			text += "\nfix: " + finding.Fix
		}
		columns, _ := p.out.size()
		if p.out.terminal {
			text = ansi.Wordwrap(text, max(columns-len(indent), 20), "")
		}
		text = fmt.Sprintf("  %-*s  %s", width, finding.Topic, text)
		if finding.Health == app.Broken {
			status = Status(1)
		}
		report.WriteString(p.styled(p.out, fmt.Sprintf("%-4s", finding.Health), styles[finding.Health]))
		report.WriteString(p.styled(p.out, strings.ReplaceAll(text, "\n", indent), tcell.StyleDefault) + "\n")
	}
	p.write(p.out, report.String())
	return status
}

func healthy(topic, detail string) app.Finding {
	return app.Finding{Health: app.Healthy, Topic: topic, Detail: detail}
}

func limited(topic, detail, fix string) app.Finding {
	return app.Finding{Health: app.Limited, Topic: topic, Detail: detail, Fix: fix}
}

func colourFinding() app.Finding {
	name := os.Getenv("TERM")
	info, err := tcell.LookupTerminfo(name)
	switch {
	case err != nil:
		return limited("colour", fmt.Sprintf("the full screen cannot use TERM=%q", name), "export TERM=xterm-256color")
	case os.Getenv("NO_COLOR") != "":
		return healthy("colour", "off, as NO_COLOR asks")
	case info.SetFgRGB != "":
		return healthy("colour", "24-bit")
	}
	return limited("colour", fmt.Sprintf("%d colours, so themes are approximate", info.Colors), "export COLORTERM=truecolor, if your terminal has it")
}

func imageFinding() app.Finding {
	if tty.HasPlaceholders(tty.ThisProcess{}) {
		return healthy("images", "kitty graphics")
	}
	return healthy("images", "sixel or iTerm2 graphics if the terminal offers them, and else half blocks")
}

func clipboardFinding() app.Finding {
	helper := tty.DesktopClipboard(tty.ThisProcess{})
	if helper == nil {
		return limited("clipboard", "through the terminal (OSC 52)", "if copying does nothing, let programs write to the clipboard in your terminal's settings")
	}
	if _, err := exec.LookPath(helper[0]); err != nil {
		return limited("clipboard", "only through the terminal (OSC 52)", "install "+helper[0])
	}
	return healthy("clipboard", helper[0])
}

// altFinding goes by the terminal's name, since only a key press could tell for sure.
func altFinding() app.Finding {
	const detail = "Alt may type a character; F1 and the prefixes ; . ! reach every action without it"
	switch program := cmp.Or(os.Getenv("LC_TERMINAL"), os.Getenv("TERM_PROGRAM")); {
	case program == "Apple_Terminal":
		return limited("alt", detail, "in Settings, Profiles, Keyboard, turn on Use Option as Meta key")
	case strings.HasPrefix(program, "iTerm"):
		return limited("alt", detail, "in Settings, Profiles, Keys, set the left Option key to Esc+")
	case runtime.GOOS == "darwin":
		return limited("alt", detail, "set your terminal to treat Option as Alt")
	case os.Getenv("XTERM_VERSION") != "":
		return limited("alt", detail, "add `XTerm*metaSendsEscape: true` to ~/.Xresources")
	}
	return healthy("alt", "no known trouble with this terminal")
}

func tmuxFindings(ctx context.Context) []app.Finding {
	own, inside := pane.Own()
	if !inside {
		return nil
	}
	options, err := own.Expand(ctx, "#{escape-time}|#{set-clipboard}|#{extended-keys}|#{version}")
	values := strings.Split(options, "|")
	if err != nil || len(values) != 4 {
		return []app.Finding{limited("tmux", "its server does not answer, so ask cannot read this pane", "put tmux on PATH, or unset TMUX")}
	}
	var found []app.Finding
	advise := func(detail, setting string) {
		found = append(found, limited("tmux", detail, fmt.Sprintf("add `set -s %s` to ~/.tmux.conf", setting)))
	}
	if delay, _ := strconv.Atoi(values[0]); delay > 50 {
		advise(fmt.Sprintf("esc arrives %d ms late", delay), "escape-time 10")
	}
	if values[1] == "off" {
		advise("copies stay in tmux's buffer", "set-clipboard external")
	}
	if values[2] == "off" {
		advise("shift-enter arrives as enter", "extended-keys on")
	}
	if found == nil {
		return []app.Finding{healthy("tmux", values[3])}
	}
	return found
}

func integrationFindings(shell string) []app.Finding {
	rc, exists := integration.RCFor(shell)
	switch {
	case !exists:
		return nil
	case rc.Installed():
		return []app.Finding{healthy("ctrl-G", "set up in "+rc.Path)}
	}
	return []app.Finding{limited("ctrl-G", "not set up in your own shell", fmt.Sprintf("add `%s` to %s", rc.Line, rc.Path))}
}
