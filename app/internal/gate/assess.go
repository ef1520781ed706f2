package gate

import (
	"context"
	"fmt"
	"os"
	"slices"

	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/places"
	"workbench/modes/prompt/tools"
)

// class is a row of the table of permissions.
type class int

const (
	inert     class = iota // touches nothing outside the session
	reading                // reads, and safe commands
	editing                // file edits in the workspace
	cautious               // other commands, code, the web and MCP
	guarded                // asks in every mode, whatever the rules and hooks say
	dangerous              // blocked unless armed
	closed                 // never
)

// assessment is what a planned call amounts to, whatever the mode and the rules.
type assessment struct {
	class class
	why   string
	// command is what the judge found, if the call runs one.
	command *judge.Report
	// hidden are credential files in the folders that the command searches. The sandbox keeps them from it.
	hidden []string
}

func (a *assessment) raise(class class, format string, args ...any) {
	if class > a.class {
		a.class, a.why = class, fmt.Sprintf(format, args...)
	}
}

func (a *assessment) risk() string {
	switch {
	case a.class >= dangerous:
		return "dangerous"
	case a.class >= editing:
		return "caution"
	}
	return "safe"
}

// readOnlyCommand reports whether the call is a command that provably changes nothing.
func (a *assessment) readOnlyCommand() bool {
	return a.command != nil && a.command.Worst().Level == judge.Safe
}

// assessor holds what an assessment depends on.
type assessor struct {
	places  *places.Map
	environ []string
	// sandboxed is whether commands can be confined.
	sandboxed bool
}

func (s assessor) assess(ctx context.Context, effects tools.Effects) *assessment {
	a := &assessment{why: "touches nothing outside the session"}
	for _, path := range effects.Reads {
		info, err := os.Stat(path)
		a.raise(reading, "only reads")
		// A tool that goes into a folder asks Grant.MayRead of each file.
		s.read(a, judge.Read{Path: path, Content: err != nil || !info.IsDir()})
	}
	for _, path := range effects.Writes {
		a.raise(editing, "edits a file in the workspace")
		s.write(a, path)
	}
	if effects.Unconfined != "" {
		a.raise(cautious, "%s", effects.Unconfined)
	}
	if effects.Command != "" {
		s.command(ctx, a, effects)
	}
	return a
}

func (s assessor) command(ctx context.Context, a *assessment, effects tools.Effects) {
	report := judge.Command(ctx, effects.Command, judge.Setting{Dir: effects.Dir, Workspace: s.places.Workspace, Environ: s.environ})
	worst := report.Worst()
	a.command = report
	a.raise([]class{judge.Safe: reading, judge.Caution: cautious, judge.Opaque: guarded, judge.Dangerous: dangerous}[worst.Level], "%s", worst.Why)
	for _, path := range report.Writes {
		switch {
		case s.places.Closed(path):
		case s.places.System(path):
			a.raise(dangerous, "writes to %s, which is the system's", path)
		case places.WithinAny(s.places.Credentials, path):
			a.raise(dangerous, "writes to %s, which holds credentials", s.places.Short(path))
		case s.places.Disposable(path) && !s.places.Controls(path):
			continue
		}
		s.write(a, path)
	}
	if effects.Remote {
		a.raise(guarded, "runs in another terminal, where no sandbox applies")
		return
	}
	for _, read := range report.Reads {
		s.read(a, read)
	}
	s.search(ctx, a)
}

func (s assessor) read(a *assessment, read judge.Read) {
	m, short := s.places, s.places.Short(read.Path)
	switch {
	case m.Closed(read.Path):
		a.raise(closed, "%s holds workbench's sessions, which are closed to tools", m.Short(m.Data))
	case read.Content && !read.Deep && m.Credential(read.Path), places.WithinAny(m.Credentials, read.Path):
		a.raise(guarded, "reads %s, which holds credentials", short)
	case m.Personal(read.Path):
		a.raise(guarded, "reads %s, in your home folder and outside the workspace", short)
	case read.Deep && places.Within(read.Path, m.Home):
		a.raise(guarded, "reads all of %s, and so your home folder", short)
	}
}

func (s assessor) write(a *assessment, path string) {
	m, short := s.places, s.places.Short(path)
	switch {
	case m.Closed(path):
		a.raise(closed, "%s holds workbench's sessions, which are closed to tools", m.Short(m.Data))
	case m.Controls(path):
		a.raise(guarded, "changes %s, which decides what git or workbench runs", short)
	case !places.Within(m.Workspace, path):
		a.raise(guarded, "changes %s, outside the workspace", short)
	case a.command != nil && m.Credential(path):
		a.raise(guarded, "changes %s, which holds credentials", short)
	}
}

// search deals with the files that a command reads without naming them. A read-only command has the
// credentials among them hidden by the sandbox. Any other way, the user must be asked.
func (s assessor) search(ctx context.Context, a *assessment) {
	reads, hides := a.command.Reads, s.sandboxed && a.readOnlyCommand()
	if a.command.Unproven && a.readOnlyCommand() && !s.sandboxed {
		a.raise(guarded, "reads files that are known only once it runs")
	}
	if a.command.Unproven && hides && s.places.Workspace != "" {
		reads = slices.Concat(reads, []judge.Read{{Path: s.places.Workspace, Content: true, Deep: true}})
	}
	searched := map[string][]string{}
	for _, read := range reads {
		if read.Deep && read.Content && !hides && places.Within(read.Path, s.places.Data) {
			a.raise(closed, "%s holds workbench's sessions, which are closed to tools", s.places.Short(read.Path))
		}
		if !read.Deep || !read.Content || a.class >= guarded {
			continue
		}
		found, done := searched[read.Path]
		if !done {
			var err error
			if found, err = s.places.CredentialsUnder(ctx, read.Path); err != nil {
				a.raise(guarded, "reads all of %s, and %v", s.places.Short(read.Path), err)
			}
			searched[read.Path], a.hidden = found, append(a.hidden, found...)
		}
		for _, path := range found {
			if !hides && (read.Skips == nil || !read.Skips(path)) {
				a.raise(guarded, "may read %s, which holds credentials", s.places.Short(path))
			}
		}
	}
}
