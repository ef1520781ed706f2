package files

import (
	"cmp"
	"context"

	"workbench/app/internal/tools/repomap"
	"workbench/modes/prompt/tools"
)

type mapArguments struct {
	Path string `json:"path,omitempty"`
}

const mapBudget = 10 << 10

func (f Files) repoMap(_ context.Context, a mapArguments) (*tools.Action, error) {
	return f.reading(a.Path, func(ctx context.Context, grant tools.Grant, root string) error {
		outline := repomap.Build(ctx, repomap.Options{
			Root: root, Dir: f.dir(), MaxBytes: mapBudget, MaxLines: f.lineBudget(),
			Allowed: func(path string) bool { return path == root || grant.MayRead(path) },
		})
		grant.Answer(cmp.Or(outline, "[no definitions found; try list_dir or grep]"), "")
		return ctx.Err()
	}), nil
}
