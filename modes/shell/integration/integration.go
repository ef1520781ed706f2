// Package integration is what a user's own shell loads for ctrl-G, and to tell ask of the last command.
package integration

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed init.*
var scripts embed.FS

// Shells are those with an integration.
var Shells = []string{"bash", "zsh", "fish"}

// Script is the integration for a shell.
func Script(shell string) (string, error) {
	if !slices.Contains(Shells, shell) {
		return "", fmt.Errorf("there is no integration for %q, only for %s", shell, strings.Join(Shells, ", "))
	}
	script, err := scripts.ReadFile("init." + shell)
	return strings.ReplaceAll(string(script), "@PROGRAM@", program()), err
}

// program is how any of the shells can call this executable: by its name if that finds it, else by its path.
func program() string {
	const name = "workbench"
	self, err := os.Executable()
	if err != nil {
		return name
	}
	found, _ := exec.LookPath(name)
	found, _ = filepath.EvalSymlinks(found)
	if found == self {
		return name
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(self) + "'"
}

// RC is a shell's start-up file, and the line that loads the integration from it.
type RC struct{ Path, Line string }

const rcComment = "# workbench: ctrl-G, and the last command for ask"

// RCFor returns the start-up file of a shell, if it has an integration.
func RCFor(shell string) (RC, bool) {
	home, err := os.UserHomeDir()
	rc := RC{filepath.Join(home, ".bashrc"), fmt.Sprintf(`eval "$(%s init %s)"`, program(), shell)}
	switch shell {
	case "zsh":
		rc.Path = filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")
	case "fish":
		config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		rc = RC{filepath.Join(config, "fish", "config.fish"), program() + " init fish | source"}
	}
	return rc, err == nil && slices.Contains(Shells, shell)
}

// Installed reports whether the file loads the integration, or did before the user commented it out.
func (rc RC) Installed() bool {
	text, _ := os.ReadFile(rc.Path) // a missing file loads nothing
	return strings.Contains(string(text), rcComment) || strings.Contains(string(text), "workbench init ")
}

// Install appends the line.
func (rc RC) Install() error {
	if err := os.MkdirAll(filepath.Dir(rc.Path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(rc.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n%s\n%s\n", rcComment, rc.Line)
	return errors.Join(err, file.Close())
}

// Caller is what the integration says of the shell that started this process.
type Caller struct {
	Shell, HistoryFile string
	// Command is the last one run, and Status its exit status. Both are empty without the integration.
	Command, Status string
}

// TakeCaller reads the integration's variables and removes them, so that no child process gets them.
func TakeCaller() Caller {
	take := func(name string) string {
		defer os.Unsetenv("_WORKBENCH_" + name)
		return os.Getenv("_WORKBENCH_" + name)
	}
	return Caller{
		Shell:       cmp.Or(take("SHELL"), filepath.Base(os.Getenv("SHELL"))),
		HistoryFile: cmp.Or(take("HISTFILE"), os.Getenv("HISTFILE")),
		Command:     take("COMMAND"),
		Status:      take("STATUS"),
	}
}
