package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"workbench/app/slash"
	"workbench/modes/shell/words"
	"workbench/transcript"
)

const commandInstructions = "Turn the user's words into one %s command for %s, to be run in %s. " +
	"Reply with the command alone: no explanation, no markdown, no prompt sign."

// CommandFor asks the suggest model for one shell command that does what is wished. It runs nothing.
func (s *Session) CommandFor(ctx context.Context, wish string) (string, error) {
	if strings.TrimSpace(wish) == "" {
		return "", errors.New("say in words what the command should do")
	}
	if earlier := s.visibleText(1000); earlier != "" {
		wish = fmt.Sprintf("The session so far:\n%s\n\nThe words:\n%s", earlier, wish)
	}
	shell := filepath.Base(cmp.Or(os.Getenv("SHELL"), "sh"))
	reply, err := s.askOnce(ctx, "", fmt.Sprintf(commandInstructions, shell, runtime.GOOS, s.Dir()), wish)
	if err != nil {
		return "", err
	}
	command := words.BareCommand(reply)
	switch opener := words.Opener(command); {
	case command == "":
		return "", errors.New("the model gave no command")
	case opener != "" && !s.installed(opener):
		return "", fmt.Errorf("the model gave no command, but said: %s", transcript.Brief(command))
	case transcript.Inert(command) != command:
		return "", errors.New("the model's command holds control characters")
	}
	return command, nil
}

// LooksLikeCommand reports whether text is one line of shell that starts an installed program, and
// does not read as a sentence. It is cheap.
func (s *Session) LooksLikeCommand(text string) bool {
	program := words.Program(text, func(name string) bool {
		_, err := os.Lstat(slash.Path(s.Dir(), name))
		return err == nil
	})
	return program == "cd" || program != "" && s.installed(program)
}

func (s *Session) installed(program string) bool {
	var folders []string
	if strings.Contains(program, "/") {
		folders = []string{""}
	} else {
		for _, variable := range s.environ() {
			if path, found := strings.CutPrefix(variable, "PATH="); found {
				folders = filepath.SplitList(path)
			}
		}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, err := exec.LookPath(slash.Path(s.Dir(), filepath.Join(folder, program)))
		return err == nil
	})
}
