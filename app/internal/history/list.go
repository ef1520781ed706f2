package history

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/transcript/store"
	"workbench/transcript/width"
)

// The types of session. One without a digest counts as work.
const (
	workSession = "work"
	metaSession = "meta"
)

const (
	day = 24 * time.Hour
	// titleCells fits a row of the table of sessions into 80 columns.
	titleCells = 46
)

// List is the table of a directory's sessions, newest first. The filters are all, for every
// directory; an age such as 7d; and work or meta.
func List(dir string, filters []string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	sessions := store.Store{Root: config.SessionsDir()}
	var (
		everywhere bool
		kind       string
		since      time.Time
	)
	for _, filter := range filters {
		filter = strings.ToLower(strings.TrimLeft(filter, "-"))
		switch age, isAge := parseAge(filter); {
		case isAge:
			since = time.Now().Add(-age)
		case filter == workSession || filter == metaSession:
			kind = filter
		case filter == "all":
			everywhere = true
		default:
			return "", fmt.Errorf("%q is not all, work, meta, or an age such as 12h, 7d or 4w", filter)
		}
	}
	list := func() ([]store.Entry, error) { return sessions.List(dir) }
	if everywhere {
		list = sessions.All
	}
	entries, err := list()
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return e.Modified.Before(since) })
	when := lastUsed()
	var rows [][]string
	for i, card := range store.Cards(entries) {
		if kind != "" && kind != cmp.Or(card.Digest.Type, workSession) {
			continue
		}
		row := []string{entries[i].ID, when(entries[i]), strconv.Itoa(card.Exchanges), width.Truncate(card.Title, titleCells, "…")}
		if everywhere {
			row = slices.Insert(row, 3, config.WithTilde(card.Dir))
		}
		if card.Digest.Type != "" {
			row = append(row, card.Digest.Type+": "+strings.Join(card.Digest.Tags, ", "))
		}
		rows = append(rows, row)
	}
	switch {
	case len(rows) > 0:
	case kind != "" || !since.IsZero():
		return "No sessions match.", err
	case everywhere:
		return "No sessions.", err
	default:
		return "No sessions in this directory.", err
	}
	heading := []string{"id", "last used", "inputs", "title"}
	if everywhere {
		heading = slices.Insert(heading, 3, "directory")
	}
	return slash.Table(slices.Insert(rows, 0, heading)), err
}

func parseAge(text string) (time.Duration, bool) {
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16)
	size, known := map[string]time.Duration{"h": time.Hour, "d": day, "": day, "w": 7 * day}[unit]
	return min(time.Duration(count), 10_000) * size, known && err == nil
}

// Ago says when something was, in brief.
func Ago(then time.Time) string {
	switch since := time.Since(then); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%d min ago", since/time.Minute)
	case since < 2*day:
		return fmt.Sprintf("%d h ago", since/time.Hour)
	}
	return then.Format(time.DateOnly)
}
