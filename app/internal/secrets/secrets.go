// Package secrets knows what a session withholds from the model and from exports, and has /secrets.
package secrets

import (
	"context"
	"os"
	"slices"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/window"
	"workbench/transcript"
	"workbench/transcript/redact"
)

// Options is what a Keeper needs.
type Options struct {
	Host slash.Host
	// Dir is where the session began.
	Dir string
	// Environ is the shell's exported variables, as NAME=VALUE.
	Environ func() []string
	// Keys are the credentials of providers and MCP servers.
	Keys func() []string
}

// Keeper is the secrets of one session. Any goroutine may use it.
type Keeper struct {
	// Window builds the session's requests, without these secrets.
	Window *window.Window

	opts     Options
	finished chan struct{}
}

// New returns a Keeper, and reads no file yet.
func New(opts Options) *Keeper {
	k := &Keeper{opts: opts, finished: make(chan struct{}, 1)}
	k.Window = window.New(k.known)
	return k
}

// Redact withholds the secrets in text, as each request to a model does.
func (k *Keeper) Redact(text string) string { return k.Redactor().Redact(text) }

// Redactor is Redact for many texts: it looks the known secrets up once.
func (k *Keeper) Redactor() *redact.Redactor { return k.Window.Redactor(k.opts.Host.Log()) }

// RedactGroups withholds the secrets in copies of a log's blocks, in place, and returns how many it found.
func (k *Keeper) RedactGroups(log *transcript.Log, copies []transcript.Group) int {
	return k.Window.Redact(log, copies)
}

// Spans lists the parts of a file's text that are secret, in order.
func (k *Keeper) Spans(text string) []transcript.Span {
	return k.Window.SecretSpans(k.opts.Host.Log(), text)
}

func (k *Keeper) known() []string {
	// A shorter key is a stand-in for a local server, such as "ollama", and occurs in ordinary text.
	const shortestKey = 8
	keys := slices.DeleteFunc(k.opts.Keys(), func(key string) bool { return len(key) < shortestKey })
	return slices.Concat(keys, redact.InEnviron(os.Environ()), redact.InEnviron(k.opts.Environ()), inDotenvFiles(k.opts.Host.Dir(), k.opts.Dir))
}

// Follow has Watch look at the blocks of a log as they finish.
func (k *Keeper) Follow(log *transcript.Log) {
	log.Observe(func(op transcript.Op) {
		if op.Verb == transcript.OpFinish || op.Verb == transcript.OpEdit || op.Verb == transcript.OpRestore {
			modes.Poke(k.finished)
		}
	})
}

// Watch marks the blocks that hold secrets, off the writer's goroutine, until ctx ends.
func (k *Keeper) Watch(ctx context.Context) {
	for {
		select {
		case <-k.finished:
			k.Window.MarkSecrets(k.opts.Host.Log())
		case <-ctx.Done():
			return
		}
	}
}

// Close marks the blocks that finished after Watch had ended.
func (k *Keeper) Close() error {
	if len(k.finished) > 0 {
		k.Window.MarkSecrets(k.opts.Host.Log())
	}
	return nil
}
