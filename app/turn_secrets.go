package app

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"workbench/kernel/checkout"
	"workbench/modes"

	"workbench/kernel/sys/textfile"
	"workbench/transcript"
	"workbench/transcript/redact"
)

// Redact withholds the secrets in text, as each request to a model does.
func (s *Session) Redact(text string) string { return s.redactor().Redact(text) }

// redactor is Redact for many texts: it looks the known secrets up once.
func (s *Session) redactor() *redact.Redactor { return s.window.Redactor(s.Log()) }

// secretSpans lists the parts of text that redact replaces with redact.Mark, in order.
func (s *Session) secretSpans(text string) []transcript.Span {
	return s.window.SecretSpans(s.Log(), text)
}

func (s *Session) knownSecrets() []string {
	// A shorter key is a stand-in for a local server, such as "ollama", and occurs in ordinary text.
	const shortestKey = 8
	keys := slices.DeleteFunc(slices.Concat(s.models.Keys(), s.mcp.Secrets()), func(key string) bool { return len(key) < shortestKey })
	return slices.Concat(keys, redact.InEnviron(os.Environ()), redact.InEnviron(s.environ()), s.dotenvSecrets())
}

// dotenvSecrets looks from the directory up to the top of its checkout, and where the session began.
// Programs load these files themselves, so their values are in no environment that can be seen from here.
func (s *Session) dotenvSecrets() (secrets []string) {
	seen := map[string]bool{}
	for _, dir := range []string{s.Dir(), s.opts.Dir} {
		for top := cmp.Or(checkout.Top(dir), dir); !seen[dir] && len(dir) >= len(top); dir = filepath.Dir(dir) {
			seen[dir] = true
			for _, ending := range []string{"", "rc", ".local", ".development", ".development.local", ".production", ".production.local"} {
				text, _ := textfile.Read(filepath.Join(dir, ".env"+ending)) // most do not exist
				secrets = append(secrets, redact.Generated(text)...)
			}
		}
	}
	return secrets
}

// watchForSecrets marks the blocks that hold secrets as they finish, off the writer's goroutine.
func (s *Session) watchForSecrets() {
	finished := make(chan struct{}, 1)
	s.switched = append(s.switched, func(log *transcript.Log) {
		log.Observe(func(op transcript.Op) {
			if op.Verb == transcript.OpFinish || op.Verb == transcript.OpEdit || op.Verb == transcript.OpRestore {
				modes.Poke(finished)
			}
		})
	})
	s.workers.Go(func() {
		for {
			select {
			case <-finished:
				s.window.MarkSecrets(s.Log())
			case <-s.ctx.Done():
				return
			}
		}
	})
	s.closers = append(s.closers, func() error {
		if len(finished) > 0 {
			s.window.MarkSecrets(s.Log())
		}
		return nil
	})
}
