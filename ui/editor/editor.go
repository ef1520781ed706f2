// Package editor runs the user's own editor.
package editor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"workbench/kernel/sys"
	"workbench/kernel/sys/textfile"
)

// File edits a file in $VISUAL or $EDITOR, on the terminal even when the standard streams are pipes.
func File(path string) error {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("an editor needs a terminal: %w", err)
	}
	defer terminal.Close()
	// As git does, a shell reads the variable, since it may hold arguments.
	name := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	editor := exec.Command("/bin/sh", "-c", name+` "$1"`, "editor", path)
	editor.Stdin, editor.Stdout, editor.Stderr = terminal, terminal, terminal
	if err := sys.Run(editor, sys.Attached); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Text edits text in a private file with the given extension, and returns it as saved.
func Text(text, extension string) (string, error) { return TextIn(File, text, extension) }

// TextIn is Text with another way to edit the file.
func TextIn(edit func(path string) error, text, extension string) (string, error) {
	file, err := os.CreateTemp("", "workbench-*"+extension)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text + "\n")
	err = cmp.Or(err, file.Close())
	if err != nil {
		return "", err
	}
	if err := edit(file.Name()); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file.Name())
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(textfile.Decode(edited), "\n"), nil
}
