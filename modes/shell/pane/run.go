package pane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// maxTyped is under the longest line that Linux takes from a terminal in line mode.
	maxTyped = 4000
	// maxOutput is the most lines read back.
	maxOutput = 10000
	// probeWait is how long a shell behind a relay has to show that it is there.
	probeWait = 10 * time.Second
)

// Result is what a command printed, and how it ended.
type Result struct {
	Output string
	Exit   int
}

// Run types a command at the prompt and waits for its end. It types nothing if the pane has since
// become busy or changed hands. When ctx ends, the command gets ctrl-C. Output may come with an error.
func (p Prompt) Run(ctx context.Context, command string) (Result, error) {
	now, err := p.Prompt(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("%w, so nothing was typed", err)
	}
	if now.Program != p.Program || p.Relayed && now.LastLine != p.LastLine {
		return Result{}, fmt.Errorf("pane %s changed after the approval was shown, so nothing was typed", p.ID)
	}
	word := quote(command)
	if len(word) > maxTyped {
		return Result{}, fmt.Errorf("this command takes %d keys to type and the limit is %d: split it", len(word), maxTyped)
	}
	mark := marker("wb-" + strings.ToLower(rand.Text()[:8]))
	fish := p.Program == "fish"
	if p.Relayed {
		if fish, err = p.probe(ctx, mark); err != nil {
			return Result{}, err
		}
	}
	if err := p.enter(ctx, mark.around(word, fish)); err != nil {
		return Result{}, err
	}
	err = p.awaitEnd(ctx, mark)
	after, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err != nil && ctx.Err() != nil {
		p.interrupt(after)
	}
	text, readErr := p.Text(after, maxOutput)
	result, ended := mark.read(text)
	if ended {
		return result, nil
	}
	if err == nil {
		err = readErr
	}
	return result, err
}

// probe makes sure that a shell is listening before the real command is typed, and reports whether it is fish.
func (p Prompt) probe(ctx context.Context, mark marker) (fish bool, err error) {
	// Of the shells, only fish reads two backslashes in single quotes as one.
	if err := p.enter(ctx, fmt.Sprintf(`printf '[%%s %%s]\n' %s '\\'`, mark)); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, probeWait, fmt.Errorf("no shell answered in pane %s, so the command was not typed", p.ID))
	defer cancel()
	err = p.poll(ctx, func(screen string) bool {
		fish = strings.Contains(screen, mark.line(`\`))
		return fish || strings.Contains(screen, mark.line(`\\`))
	})
	return fish, err
}

// enter first cuts whatever is half typed, which ctrl-Y brings back. In vi's command mode the S starts
// a new line, and elsewhere it is rubbed out. The space keeps the line out of most histories.
func (p Pane) enter(ctx context.Context, line string) error {
	_, err := tmux(ctx, "send-keys", "-t", p.ID, "C-e", "C-u", "S", "BSpace", "C-u", ";", "send-keys", "-t", p.ID, "-l", " "+line, ";", "send-keys", "-t", p.ID, "Enter")
	return err
}

func (p Pane) interrupt(ctx context.Context) {
	if s, err := p.state(ctx); err == nil && s.obstacle == "" {
		_, _ = tmux(ctx, "send-keys", "-t", p.ID, "C-c") // the caller has an error to report already
	}
}

// awaitEnd also returns when the marker can no longer come: ctrl-C in the pane drops the rest of the
// line, and a relay may lose its connection.
func (p Prompt) awaitEnd(ctx context.Context, mark marker) error {
	const enough = 2 // checks in a row, a second apart
	checked, idle := time.Now(), 0
	err := p.poll(ctx, func(screen string) bool {
		if _, ended := mark.read(screen); ended {
			return true
		}
		if time.Since(checked) > time.Second {
			if now, err := p.Prompt(ctx); err == nil && !now.Relayed {
				idle++
			} else {
				idle = 0
			}
			checked = time.Now()
		}
		return idle == enough
	})
	if idle == enough {
		return errors.New("the pane is at a prompt again with no exit status: the command was interrupted, or it started another shell")
	}
	return err
}

func (p Pane) poll(ctx context.Context, done func(screen string) bool) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		screen, err := p.Text(ctx, 100)
		if err != nil && ctx.Err() == nil {
			return err
		}
		if done(screen) {
			return nil
		}
	}
}

// marker is a nonce in the lines printed around a command. printf puts them together, so the echo
// of what was typed never looks like one.
type marker string

func (m marker) line(word string) string { return fmt.Sprintf("[%s %s]", m, word) }

func (m marker) around(word string, fish bool) string {
	status := "$?"
	if fish {
		status = "$status"
	}
	return fmt.Sprintf(`printf '[%%s start]\n' %s; eval %s; printf '\n[%%s exit %%d]\n' %s %s`, m, word, m, status)
}

// read finds the command's output in the pane's text, and reports whether the command has ended.
func (m marker) read(text string) (result Result, ended bool) {
	text, rest, _ := strings.Cut(text, fmt.Sprintf("[%s exit ", m))
	digits, _, closed := strings.Cut(rest, "]")
	exit, err := strconv.Atoi(digits)
	ended = closed && err == nil
	_, output, started := strings.Cut(text, m.line("start"))
	if ended && !started {
		output = "[the start of the output has left the pane]\n" + text
	}
	return Result{strings.Trim(output, "\n"), exit}, ended
}

// afterLastCommand is the text that follows the last end marker: it opens with the shell's true prompt.
func afterLastCommand(text string) string {
	parts := regexp.MustCompile(`(?m)^\[wb-\w+ exit \d+\]$`).Split(text, -1)
	return parts[len(parts)-1]
}

// quote makes one word of a command, the same for fish and POSIX shells, from keys that no line editor acts on.
func quote(command string) string {
	isKey := func(r rune) bool { return r < ' ' || r > '~' }
	if !strings.ContainsFunc(command, isKey) {
		return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(command) + "'"
	}
	var word strings.Builder
	for _, b := range []byte(command) {
		if isKey(rune(b)) || strings.IndexByte(`'\!`, b) >= 0 {
			fmt.Fprintf(&word, `\0%03o`, b)
		} else {
			word.WriteByte(b)
		}
	}
	return `"$(printf %b '` + word.String() + `')"`
}
