package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
)

func userMemory() guidance.Memory { return guidance.Memory(filepath.Join(config.Dir(), "memory.md")) }

func (s *Session) memoryCommand() Command {
	return Command{
		Name: "memory", Group: "Guidance", Usage: "[add TEXT | remove N | edit]", Help: "List or change the notes that every session gets",
		Run: s.manageMemory, Complete: slash.Offer("add", "remove", "edit"),
	}
}

func (s *Session) manageMemory(_ context.Context, argument string) (string, error) {
	switch verb, rest := slash.CutWord(argument); {
	case verb == "" || verb == "list":
		return listMemory()
	case verb == "add":
		if err := userMemory().Add(rest); err != nil {
			return "", err
		}
		return "Remembered.", nil
	case (verb == "remove" || verb == "rm") && rest != "":
		note, err := userMemory().Remove(rest)
		if err != nil {
			return "", err
		}
		return "Forgot: " + note, nil
	case verb == "edit":
		return s.editOwnFile(string(userMemory()), func() {})
	}
	return "", errors.New("usage: " + s.memoryCommand().Synopsis())
}

func listMemory() (string, error) {
	notes, err := userMemory().Notes()
	if err == nil && len(notes) == 0 {
		return "Nothing is remembered. /memory add TEXT adds a note.", nil
	}
	var rows [][]string
	for i, note := range notes {
		rows = append(rows, []string{strconv.Itoa(i + 1), note})
	}
	return slash.Table(rows), err
}

// editOwnFile opens one of workbench's files in the user's editor, and then calls edited.
func (s *Session) editOwnFile(path string, edited func()) (string, error) {
	if !s.opts.Interactive {
		return fmt.Sprintf("There is no screen to open an editor on. The file is %s.", path), nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// The editor would make a new file readable by all.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	s.intend(EditFile{Path: path, Done: func(err error) {
		if edited(); err != nil {
			s.Warn(err)
		}
	}})
	return "", file.Close()
}
