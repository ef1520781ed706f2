package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Options sets up a Set.
type Options struct {
	Host    slash.Host
	Project config.Project
	Claude  func() config.Claude
	// Added are the tools of a Go caller.
	Added   []tools.Tool
	Environ func() []string
	// Common returns the input that every hook gets.
	Common func() map[string]any
	// Watch calls run, and records for undo what changes meanwhile.
	Watch func(ctx context.Context, out transcript.Scope, run func())
	// Background runs work until it ends or the session does, which waits for it.
	Background func(work func(context.Context))
}

// Set is the hooks of one session: the user's, and those of a trusted project. Any goroutine may use it.
type Set struct {
	opts                       Options
	ownFolders, projectFolders []string

	mu sync.Mutex
	// hooks stay as they were loaded, so that touching a guard's file makes calls ask, and not run.
	hooks  []Hook
	loaded bool
	// started delivers what the SessionStart hooks printed, once.
	started chan []string
	// running counts the async hooks, and late is what they have for the model's next prompt.
	running int
	late    []string
}

// NewSet reads no file until the hooks are first needed.
func NewSet(opts Options) *Set {
	home, _ := os.UserHomeDir() // no session starts without one
	own := []string{config.Dir(), filepath.Join(home, ".agents", "hooks")}
	project := []string{filepath.Join(opts.Project.Root, ".workbench"), filepath.Join(opts.Project.Root, ".agents", "hooks")}
	project = slices.DeleteFunc(project, func(dir string) bool { return slices.Contains(own, dir) })
	return &Set{opts: opts, ownFolders: own, projectFolders: project}
}

// Command is /hooks.
func (s *Set) Command() slash.Command {
	return slash.Command{
		Name: "hooks", Group: "Guidance", Usage: "[reload]", Help: "List the hooks, or read their files again",
		Run: s.list, Complete: slash.Offer("reload"),
	}
}

func (s *Set) current() []Hook {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded {
		return s.hooks
	}
	loaded, problems := Load(s.opts.Added, s.ownFolders...)
	// Trust is checked on both sides of the reading, so that what is read is what was trusted.
	if s.opts.Project.Trusted() {
		more, faults := Load(s.opts.Added, s.projectFolders...)
		if s.opts.Project.Trusted() {
			for i := range more {
				more[i].needsTrust = true
			}
			loaded, problems = append(loaded, more...), append(problems, faults...)
		}
	}
	for _, problem := range problems {
		s.opts.Host.Warn(problem)
	}
	s.hooks = append(loaded, s.loadClaude()...)
	s.loaded = true
	return s.hooks
}

// Reload reads the hooks' files again.
func (s *Set) Reload() {
	s.mu.Lock()
	s.loaded = false
	s.mu.Unlock()
	s.current()
}

// Runner runs the hooks that are in force now.
func (s *Set) Runner() Runner {
	loaded := slices.Clone(s.current())
	if len(loaded) == 0 {
		return Runner{}
	}
	trusted := sync.OnceValue(s.opts.Project.Trusted)
	for i, hook := range loaded {
		if hook.needsTrust && !trusted() {
			loaded[i].Withheld = errors.New("did not run, because the project's files have changed since /trust")
		}
	}
	return Runner{Hooks: loaded, Dir: s.opts.Project.Root, Environ: s.opts.Environ(), Common: s.opts.Common(), Async: s.runAsync}
}

const (
	maxAsync = 64
	// asyncGrace lets a quick async hook, such as a logger, finish when the session ends.
	asyncGrace = time.Second
)

func (s *Set) runAsync(run func(context.Context) Outcome) {
	s.mu.Lock()
	full := s.running >= maxAsync
	if !full {
		s.running++
	}
	s.mu.Unlock()
	if full {
		s.opts.Host.Warn(fmt.Errorf("an async hook did not run, because the limit of %d are running", maxAsync))
		return
	}
	s.opts.Background(func(session context.Context) {
		ctx, cancel := context.WithCancel(context.WithoutCancel(session))
		defer cancel()
		defer context.AfterFunc(session, func() { time.AfterFunc(asyncGrace, cancel) })()
		said := run(ctx)
		s.mu.Lock()
		s.running--
		s.late = append(s.late, said.Context...)
		s.mu.Unlock()
		for _, message := range said.Messages {
			s.opts.Host.Tell("%s", message)
		}
	})
}

func (s *Set) fire(ctx context.Context, event Event, subject string, fields map[string]any) Outcome {
	said := s.Runner().Fire(ctx, event, subject, fields)
	for _, message := range said.Messages {
		s.opts.Host.Tell("%s", message)
	}
	return said
}

// Start runs the SessionStart hooks in the background. The first prompt waits for them.
func (s *Set) Start(log *transcript.Log) {
	started := make(chan []string, 1)
	s.mu.Lock()
	source := "clear"
	if s.started == nil {
		source = "startup"
	}
	s.started, s.late = started, nil
	s.mu.Unlock()
	if log.Snapshot().Exchanges() > 0 {
		source = "resume"
	}
	s.opts.Background(func(ctx context.Context) {
		said := s.fire(ctx, SessionStart, source, map[string]any{"source": source})
		if said.Permission == Deny && said.Reason != "" {
			s.opts.Host.Tell("%s", said.Reason)
		}
		started <- said.Context
		close(started)
	})
}

func (s *Set) has(event Event) bool {
	return slices.ContainsFunc(s.current(), func(hook Hook) bool { return hook.Event == event })
}

// fireWatched records what the hooks write. One often formats what the model wrote, and undo must not
// take that for the user's edit.
func (s *Set) fireWatched(ctx context.Context, out transcript.Scope, event Event, fields map[string]any) (said Outcome) {
	if s.has(event) {
		s.opts.Watch(ctx, out, func() { said = s.fire(ctx, event, "", fields) })
	}
	return said
}

// BeforePrompt runs the hooks for a prompt. It returns context for the model, or why the prompt is blocked.
func (s *Set) BeforePrompt(ctx context.Context, out transcript.Scope, prompt string) (string, error) {
	// First, or undo would take what the SessionStart hooks write for this turn's work.
	if err := s.awaitStart(ctx); err != nil {
		return "", err
	}
	said := s.fireWatched(ctx, out, UserPromptSubmit, map[string]any{"prompt": prompt})
	if said.Permission == Deny || said.Halt {
		return "", errors.New(said.Explain("blocked this prompt"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	late := s.late
	s.late = nil
	return strings.Join(slices.Concat(late, said.Context), "\n\n"), nil
}

// awaitStart waits for the SessionStart hooks, and keeps what they printed for the next prompt that is sent.
func (s *Set) awaitStart(ctx context.Context) error {
	s.mu.Lock()
	started := s.started
	s.mu.Unlock()
	select {
	case first := <-started:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.late = slices.Concat(first, s.late)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// BeforeStop runs the Stop hooks. It returns why the model must go on, or nothing.
func (s *Set) BeforeStop(ctx context.Context, out transcript.Scope, again bool) string {
	if !s.has(Stop) {
		return ""
	}
	fields := map[string]any{"stop_hook_active": again}
	if reply := out.Log.Snapshot().Last(func(b *transcript.Block) bool { return b.Kind == transcript.Reply }); reply != nil {
		fields["last_assistant_message"] = reply.Content()
	}
	said := s.fireWatched(ctx, out, Stop, fields)
	if said.Permission == Deny && !said.Halt {
		return cmp.Or(said.Reason, "A Stop hook says that the work is not done.")
	}
	return ""
}

func (s *Set) list(_ context.Context, argument string) (string, error) {
	if argument == "reload" {
		s.Reload()
	} else if argument != "" && argument != "list" {
		return "", errors.New("usage: /hooks [reload]")
	}
	var text strings.Builder
	for loaded := s.current(); len(loaded) > 0; {
		var rows [][]string
		file := loaded[0].File
		for ; len(loaded) > 0 && loaded[0].File == file; loaded = loaded[1:] {
			event := string(loaded[0].Event)
			if !loaded[0].Fires() {
				event += " (never fires here)"
			}
			if loaded[0].Async {
				event += " (async)"
			}
			matcher := cmp.Or(loaded[0].Matcher, "*")
			if loaded[0].If != "" {
				matcher += " if " + loaded[0].If
			}
			rows = append(rows, []string{"  " + event, matcher, loaded[0].Line()})
		}
		fmt.Fprintf(&text, "%s\n%s", config.WithTilde(tools.Shorten(s.opts.Project.Root, file)), slash.Table(rows))
	}
	if text.Len() == 0 {
		fmt.Fprintf(&text, "There are no hooks. Yours go in %s.\n", config.WithTilde(Files(config.Dir())[0]))
	}
	if waiting, faults := Load(s.opts.Added, s.projectFolders...); (len(waiting)+len(faults) > 0 || s.claudeHooksWait()) && !s.opts.Project.Trusted() {
		text.WriteString("This project's hooks, as they are now, are off until you /trust them.")
	}
	return text.String(), nil
}
