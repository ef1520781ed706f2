package tty

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"workbench/kernel/sys"
)

const helperTimeout = 2 * time.Second

// Copy puts text on the clipboard by every route there is, and says where it surely went.
// It may start a program, so call it off the screen's goroutine.
func (t *Terminal) Copy(ctx context.Context, text string) string {
	pipe := func(command ...string) bool {
		ctx, cancel := context.WithTimeout(ctx, helperTimeout)
		defer cancel()
		helper := exec.CommandContext(ctx, command[0], command[1:]...)
		helper.Stdin = strings.NewReader(text)
		return sys.Run(helper, sys.Attached) == nil
	}
	// By default tmux drops a program's own clipboard sequence, but sends one for a buffer loaded with -w.
	inBuffer := inTmux() && (pipe("tmux", "load-buffer", "-w", "-") || pipe("tmux", "load-buffer", "-"))
	if !inBuffer {
		t.send(ansi.SetSystemClipboard(text))
	}
	desktop := DesktopClipboard()
	switch {
	case desktop != nil && pipe(desktop...):
		return "to the clipboard"
	case inBuffer:
		return "to tmux's buffer"
	case inTmux():
		return "through tmux, which needs `set -g set-clipboard on`"
	}
	return "through the terminal"
}

// DesktopClipboard is the command that reaches the clipboard of the desktop that the user sits at.
func DesktopClipboard() []string {
	switch {
	case os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"wl-copy"}
	case os.Getenv("DISPLAY") != "":
		return []string{"xclip", "-selection", "clipboard"}
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		return []string{"pbcopy"}
	}
	return nil
}
