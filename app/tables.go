package app

import (
	"context"

	"workbench/app/internal/viewer"
	"workbench/kernel/tabular"
)

// ShowTable is the Intent to open a table in the grid.
type ShowTable struct{ Source tabular.Source }

func (ShowTable) intent() {}

// Table answers a request of the grid. It waits for the kernel to be free, and then calls began.
func (s *Session) Table(ctx context.Context, request tabular.Request, began func()) (tabular.Reply, error) {
	return s.code.Table(ctx, request, began)
}

func viewCommand(s *Session) Command {
	return viewer.Command(viewer.Options{Kernel: s.code, Page: s.Page.Tell, Show: func(source tabular.Source) bool {
		if !s.submitter(commandQueue).opts.Screen {
			return false
		}
		s.intendFrom(commandQueue, ShowTable{source})
		return true
	}})
}
