package shells

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/width"
)

// commandCells keeps a row of the list short.
const commandCells = 36

// Command returns /shells. It waits in no shell's queue, since it is the way round a busy one.
func (s *Set) Command() slash.Command {
	return slash.Command{
		Name: "shells", Group: "Sessions", Usage: "[new|N|close N]", Help: "List, open, switch or close shells",
		Run: s.manage, Complete: s.offer,
	}
}

func (s *Set) offer(before []string) []string {
	var numbers []string
	for _, sh := range s.all() {
		numbers = append(numbers, strconv.Itoa(sh.number))
	}
	if len(before) == 1 && before[0] == "close" {
		return numbers
	}
	return slash.Offer(append(numbers, "new", "close")...)(before)
}

func (s *Set) manage(ctx context.Context, argument string) (string, error) {
	argument = strings.ToLower(argument)
	switch argument {
	case "":
		return s.list(), nil
	case "new":
		_, err := s.Open(s.Front())
		return "", err
	}
	digits, closes := strings.CutPrefix(argument, "close")
	number, err := strconv.Atoi(strings.TrimSpace(digits))
	switch {
	case err != nil:
		return "", errors.New("give new, a shell's number, or close and a number")
	case closes:
		return "", s.confirmAndRemove(ctx, number)
	}
	return "", s.bringToFront(number)
}

func (s *Set) list() string {
	rows := [][]string{{"shell", "directory", "running"}}
	for _, sh := range s.all() {
		name := strconv.Itoa(sh.number)
		if sh.number == s.Front() {
			name += " (in front)"
		}
		rows = append(rows, []string{name, config.WithTilde(sh.Dir()), s.work(sh)})
	}
	return slash.Table(rows)
}

// work says what closing a shell would end, or is empty.
func (s *Set) work(sh *numbered) string {
	var parts []string
	if running := s.runningIn(sh); running.Log != nil {
		parts = append(parts, width.Truncate(running.Log.Block(running.Parent).Headline(), commandCells, "…"))
	}
	if jobs := sh.Jobs(); jobs > 0 {
		parts = append(parts, transcript.Count(jobs, "job"))
	}
	return strings.Join(parts, ", and ")
}

func (s *Set) confirmAndRemove(ctx context.Context, number int) error {
	sh, err := s.find(number)
	if err != nil {
		return err
	}
	if len(s.all()) == 1 {
		return errOnlyShell
	}
	if work := s.work(sh); work != "" && !s.opts.First.Unattended {
		question := modes.Question{Title: fmt.Sprintf("Close shell %d?", number), Detail: "That hangs up on: " + work, Risky: true}
		if !modes.Confirm(ctx, s.opts.Host, question) {
			return modes.ErrDismissed
		}
	}
	return s.remove(number)
}
