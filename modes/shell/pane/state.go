package pane

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"workbench/kernel/sys"
)

var (
	// otherShells may have no line editor to tell their prompt by.
	otherShells = []string{"sh", "dash", "ash", "ksh", "mksh"}
	// relays pass the terminal on to a shell whose state cannot be seen from here.
	relays = []string{"ssh", "autossh", "sshpass", "tsh", "et", "telnet", "docker", "podman", "kubectl", "lxc", "incus", "sudo", "doas", "su"}
)

// Prompt is a pane that is waiting for a command.
type Prompt struct {
	Pane
	// Program is what reads the pane's keys: a shell or, if Relayed, a program such as ssh.
	Program string
	Relayed bool
	// LastLine is the last line on the screen.
	LastLine string
}

// state is what tmux knows of a pane.
type state struct {
	tty, pid, program string
	// obstacle is why no key may be sent, whatever the program.
	obstacle string
}

const fullScreen = "shows a full-screen program"

func (p Pane) state(ctx context.Context) (state, error) {
	const obstacle = "#{?pane_dead,has ended,#{?alternate_on," + fullScreen + ",#{?pane_in_mode,is in copy mode," +
		"#{?pane_synchronized,shares its keys with other panes,#{?pane_input_off,has its input switched off,}}}}}"
	out, err := p.Expand(ctx, "#{pane_id}|#{pane_tty}|#{pane_pid}|"+obstacle+"|#{pane_current_command}")
	if err != nil {
		return state{}, err
	}
	fields := strings.SplitN(out, "|", 5)
	if len(fields) < 5 || fields[0] != p.ID {
		return state{}, fmt.Errorf("pane %s is gone", p.ID)
	}
	return state{tty: fields[1], pid: fields[2], obstacle: fields[3], program: fields[4]}, nil
}

// FullScreen reports whether a full-screen program has the pane.
func (p Pane) FullScreen(ctx context.Context) bool {
	s, _ := p.state(ctx) // a pane that is gone shows nothing
	return s.obstacle == fullScreen
}

// Prompt checks that a command may be typed into the pane. Its error says why not.
func (p Pane) Prompt(ctx context.Context) (Prompt, error) {
	s, err := p.state(ctx)
	if err != nil {
		return Prompt{}, err
	}
	if s.obstacle != "" {
		return Prompt{}, fmt.Errorf("pane %s %s", p.ID, s.obstacle)
	}
	busy, err := p.busy(ctx, s)
	// A shell may be about to draw its prompt, or not be asleep yet.
	for tries := 10; busy != "" && err == nil && tries > 0; tries-- {
		time.Sleep(100 * time.Millisecond)
		busy, err = p.busy(ctx, s)
	}
	if err != nil {
		return Prompt{}, fmt.Errorf("cannot tell whether pane %s is busy: %w", p.ID, err)
	}
	if busy != "" {
		return Prompt{}, fmt.Errorf("pane %s is busy %s", p.ID, busy)
	}
	screen, err := p.Text(ctx, 0)
	return Prompt{p, s.program, s.relayed(), lastLine(screen)}, err
}

// busy says how the pane is busy, or nothing.
func (p Pane) busy(ctx context.Context, s state) (string, error) {
	waiting, alone, err := s.waiting(ctx)
	if !waiting {
		return "with " + s.program, err
	}
	shown, err := p.shown(ctx, s)
	doubted := shown.busy()
	if !doubted && !shown.surelyPrompt() {
		var text string
		text, err = p.Text(ctx, maxOutput)
		doubted = !alone && !shown.usualSign() || shown.followsAnotherPrompt(text, s.program) ||
			!s.relayed() && typedInto(s.tty) && shown.unproven(text)
	}
	if !doubted {
		return "", err
	}
	const remedy = "if it is idle, the user can press Enter there for a new prompt, or type a $ after one that is not recognised"
	return fmt.Sprintf("or asks a question: it shows %q in place of a prompt (%s)", shown.line, remedy), err
}

func (s state) relayed() bool { return slices.Contains(relays, s.program) }

// waiting also reports whether the program is alone in the foreground. What an rc file started stays there
// beside the shell, but so does a picker such as fzf.
func (s state) waiting(ctx context.Context) (waiting, alone bool, err error) {
	mode, err := sys.TerminalModeOf(s.tty)
	if err != nil {
		return false, false, err
	}
	switch editing := editsALine(s.program, mode); {
	case s.relayed():
		return !mode.Lines, true, nil // it is in line mode while it connects, or asks for a password
	case editing, slices.Contains(otherShells, s.program):
		table, err := sys.Output(exec.CommandContext(ctx, "ps", "-t", strings.TrimPrefix(s.tty, "/dev/"), "-o", "pid=", "-o", "pgid=", "-o", "tpgid=", "-o", "stat=", "-o", "args="))
		idle, alone := idleShellInFront(string(table), s.pid)
		return idle && (alone || editing), alone, err
	}
	return false, false, nil
}

// idleShellInFront reads the output of ps: the leader of the pane's foreground is asleep, and runs no script.
// It goes by the pane's own process, as ps also lists those on a container's terminal of the same number.
func idleShellInFront(table, panePID string) (idle, alone bool) {
	const pid, group, frontGroup, status, command = 0, 1, 2, 3, 4
	processes := map[string][]string{}
	members := map[string]int{}
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > command {
			processes[fields[pid]] = fields
			members[fields[group]]++
		}
	}
	own := processes[panePID]
	if own == nil {
		return false, false
	}
	leader := processes[own[frontGroup]]
	return leader != nil && strings.ContainsAny(leader[status][:1], "SI") && onlyOptions(leader[command+1:]), members[own[frontGroup]] == 1
}

func onlyOptions(args []string) bool {
	for ; len(args) > 0; args = args[1:] {
		switch {
		case len(args) > 1 && slices.Contains([]string{"--rcfile", "--init-file", "-o", "-O"}, args[0]):
			args = args[1:]
		case !strings.HasPrefix(args[0], "-"):
			return false
		}
	}
	return true
}

// editsALine reports whether a shell has set the terminal up as its line editor does. Its read builtin
// turns line mode off too when it waits for one key, but leaves the mapping of line ends alone.
func editsALine(shell string, mode sys.TerminalMode) bool {
	editor := shell == "fish" || shell == "bash" && !mode.ReturnAsNewline || shell == "zsh" && mode.NewlineAsReturn
	return editor && !mode.Lines
}

// typedInto tells a new pane from one that a command may have cleared. Linux notes a terminal's reads
// only every eight seconds.
func typedInto(tty string) bool {
	times, err := sys.TimesOf(tty)
	return err != nil || times.Read.Unix()-times.Changed.Unix() > 8
}
