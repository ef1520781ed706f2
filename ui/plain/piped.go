package plain

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"workbench/app"
	"workbench/modes/prompt"
	"workbench/transcript"
)

// StdinIsPiped reports whether standard input is a pipe or a file, not a terminal or /dev/null.
func StdinIsPiped() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// Piped reads standard input, if it is piped and not empty, as the attachment to a question.
func Piped() ([]transcript.Block, error) {
	if !StdinIsPiped() {
		return nil, nil
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		hint := time.AfterFunc(3*time.Second, func() {
			fmt.Fprintln(os.Stderr, "waiting for the end of the piped input; a stream such as `tail -f` has none")
		})
		defer hint.Stop()
	}
	data, err := readPiped()
	if err != nil {
		return nil, err
	}
	block, err := prompt.Attachment("piped input", data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the piped input: %w", err)
	}
	block.Text = ansi.Strip(block.Text)
	if block.Kind == transcript.Attachment && strings.TrimSpace(block.Text) == "" {
		return nil, nil
	}
	return []transcript.Block{block}, nil
}

// PipedInput reads standard input as one input, without the marks that an editor may have saved with it.
func PipedInput() (string, error) {
	data, err := readPiped()
	text := strings.TrimPrefix(string(data), "\uFEFF")
	return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), err
}

func readPiped() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, app.MaxInput+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the piped input: %w", err)
	}
	if len(data) > app.MaxInput {
		return nil, fmt.Errorf("the piped input is over the limit of %d MB: cut it down with tail or grep", app.MaxInput>>20)
	}
	return data, nil
}
