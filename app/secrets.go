package app

import (
	"slices"

	"workbench/app/internal/secrets"
)

// wireSecrets connects what withholds secrets. All that sends or exports text builds on it.
func wireSecrets(s *Session) {
	s.Secrets = secrets.New(secrets.Options{
		Host: s, Dir: s.opts.Dir, Environ: s.environ,
		Keys: func() []string { return slices.Concat(s.models.Keys(), s.mcp.Secrets()) },
	})
	s.switched = append(s.switched, s.Secrets.Follow)
	s.workers.Go(func() { s.Secrets.Watch(s.ctx) })
	s.closers = append(s.closers, s.Secrets.Close)
}
