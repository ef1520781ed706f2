package guide

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
)

// UserMemory is the file of notes that every session gets.
func UserMemory() guidance.Memory { return guidance.Memory(filepath.Join(config.Dir(), "memory.md")) }

func (g *Guide) memoryCommand() slash.Command {
	return slash.Command{
		Name: "memory", Group: "Guidance", Usage: "[add TEXT | remove N | edit]", Help: "List or change the notes that every session gets",
		Run: g.ManageMemory, Complete: slash.Offer("add", "remove", "edit"),
	}
}

// ManageMemory is /memory.
func (g *Guide) ManageMemory(_ context.Context, argument string) (string, error) {
	switch verb, rest := slash.CutWord(argument); {
	case verb == "" || verb == "list":
		return listMemory()
	case verb == "add":
		if err := UserMemory().Add(rest); err != nil {
			return "", err
		}
		return "Remembered.", nil
	case (verb == "remove" || verb == "rm") && rest != "":
		note, err := UserMemory().Remove(rest)
		if err != nil {
			return "", err
		}
		return "Forgot: " + note, nil
	case verb == "edit":
		return g.opts.Edit(string(UserMemory()))
	}
	return "", errors.New("usage: " + g.memoryCommand().Synopsis())
}

func listMemory() (string, error) {
	notes, err := UserMemory().Notes()
	if err == nil && len(notes) == 0 {
		return "Nothing is remembered. /memory add TEXT adds a note.", nil
	}
	var rows [][]string
	for i, note := range notes {
		rows = append(rows, []string{strconv.Itoa(i + 1), note})
	}
	return slash.Table(rows), err
}
