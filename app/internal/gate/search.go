package gate

import (
	"context"
	"fmt"
	"slices"

	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/places"
)

// withheld reports whether searches must pass over a file.
func (s assessor) withheld(file string) bool {
	return s.forbidden.Has(file) || !s.unconfined && s.places.Credential(file)
}

// guardedInWorkspace lists the files that a sandbox must hide from a program that may read all the rest.
func (s assessor) guardedInWorkspace(ctx context.Context) (files []string, err error) {
	for _, dir := range s.places.Folders() {
		found, failure := places.FilesUnder(ctx, dir, func(file string) bool { return s.forbidden.Has(file) || s.places.Credential(file) })
		if failure != nil {
			err = fmt.Errorf("reads all of %s, and %w", s.places.Short(dir), failure)
		}
		files = append(files, found...)
	}
	return files, err
}

// search deals with the files that a command reads without naming them. A read-only command has the
// guarded ones hidden by the sandbox. Any other way, the user must be asked.
func (s assessor) search(ctx context.Context, a *assessment) {
	if s.unconfined && len(s.forbidden) == 0 {
		return
	}
	reads, hides := slices.Clone(a.command.Reads), s.sandboxed && a.readOnlyCommand()
	if a.command.Unproven && a.readOnlyCommand() && !s.sandboxed {
		a.raise(guarded, "reads files that are known only once it runs")
	}
	if a.command.Unproven && hides {
		for _, dir := range s.places.Folders() {
			reads = append(reads, judge.Read{Path: dir, Content: true, Deep: true})
		}
		a.hidden = s.forbidden.Whole()
	}
	searched := map[string][]string{}
	for _, read := range reads {
		if read.Deep && read.Content && !hides && places.Within(read.Path, s.places.Data) {
			a.raise(closed, "%s holds workbench's sessions, which are closed to tools", s.places.Short(read.Path))
		}
		if !read.Deep || !read.Content || a.class >= guarded && !s.unconfined {
			continue
		}
		found, done := searched[read.Path]
		if !done {
			var err error
			if found, err = places.FilesUnder(ctx, read.Path, s.withheld); err != nil {
				a.raise(guarded, "reads all of %s, and %v", s.places.Short(read.Path), err)
				a.meetsRule = a.why
			}
			searched[read.Path], a.hidden = found, append(a.hidden, found...)
		}
		for _, path := range found {
			switch {
			case hides || read.Skips != nil && read.Skips(path):
			case s.forbidden.Has(path):
				a.meetsRule = fmt.Sprintf("may read %s, which a rule guards", s.places.Short(path))
				a.raise(guarded, "%s", a.meetsRule)
			default:
				a.raise(guarded, "may read %s, which holds credentials", s.places.Short(path))
			}
		}
	}
}
