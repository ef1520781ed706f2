// Package viewer is /view, which opens a table in the grid.
package viewer

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"workbench/app/slash"
	"workbench/kernel/tabular"
	"workbench/transcript"
)

// What /view prints of a table where there is no screen.
const (
	printedRows       = 20
	printedCharacters = 60
)

// Kernel reads tables.
type Kernel interface {
	Table(ctx context.Context, request tabular.Request, began func()) (tabular.Reply, error)
}

// Options sets up the command.
type Options struct {
	Kernel Kernel
	// Show opens the grid for whoever typed the command, and reports false if they have no screen.
	Show func(tabular.Source) bool
	// Page is what /view does alone.
	Page func(context.Context) (string, error)
}

// Command returns /view.
func Command(opts Options) slash.Command {
	return slash.Command{
		Name: "view", Group: "Data", Usage: "[EXPR|FILE]", Help: "Open a table, an array or a data file in the grid; alone, serve the transcript as a web page",
		Run: func(ctx context.Context, argument string) (string, error) {
			source := tabular.Source{Text: strings.TrimSpace(argument)}
			switch {
			case source.Text == "":
				return opts.Page(ctx)
			case opts.Show(source):
				return "", nil
			}
			return firstRows(ctx, opts.Kernel, source)
		},
	}
}

func firstRows(ctx context.Context, kernel Kernel, source tabular.Source) (string, error) {
	view := uuid.NewString()
	page := &tabular.Range{Rows: printedRows, Characters: printedCharacters}
	reply, err := kernel.Table(ctx, tabular.Request{View: view, Source: source, Describe: true, Count: true, Page: page}, func() {})
	_, _ = kernel.Table(ctx, tabular.Request{View: view, Close: true}, func() {}) // a kernel drops old views by itself too
	if err != nil {
		return "", err
	}
	all := reply.Shape.Columns
	records := reply.Page.Records(all[:len(reply.Page.Columns)])
	for _, record := range records {
		for i, text := range record {
			record[i] = tabular.OneLine(text)
		}
	}
	size := fmt.Sprintf("%s × %s", transcript.Count(reply.Rows, "row"), transcript.Count(reply.Shape.Width(), "column"))
	return strings.TrimRight(slash.Table(records), "\n") + "\n" + size, nil
}
