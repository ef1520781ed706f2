package app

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

	"workbench/app/config"
	"workbench/app/internal/gate"
	"workbench/app/internal/gate/hooks"
	"workbench/app/slash"
	"workbench/transcript"
)

type hookState struct {
	hookMu sync.Mutex
	// hooks stay as they were loaded, so that touching a guard's file makes calls ask, and not run.
	hooks       []hooks.Hook
	hooksLoaded bool
	// started delivers what the SessionStart hooks printed, once.
	started chan []string
}

// hookFolders are the user's folders of hooks, and the project's.
func (s *Session) hookFolders() (own, project []string) {
	home, _ := os.UserHomeDir() // no session starts without one
	root := s.config.Project().Root
	own = []string{config.Dir(), filepath.Join(home, ".agents", "hooks")}
	project = []string{filepath.Join(root, ".workbench"), filepath.Join(root, ".agents", "hooks")}
	return own, slices.DeleteFunc(project, func(dir string) bool { return slices.Contains(own, dir) })
}

func (s *Session) currentHooks() []hooks.Hook {
	s.hookMu.Lock()
	defer s.hookMu.Unlock()
	if s.hooksLoaded {
		return s.hooks
	}
	own, project := s.hookFolders()
	loaded, problems := hooks.Load(own...)
	// Trust is checked on both sides of the reading, so that what is read is what was trusted.
	if s.projectTrusted() {
		if more, faults := hooks.Load(project...); s.projectTrusted() {
			loaded, problems = append(loaded, more...), append(problems, faults...)
		}
	}
	for _, problem := range problems {
		s.Warn(problem)
	}
	s.hooks, s.hooksLoaded = loaded, true
	return loaded
}

// reloadHooks reads the hooks' files again.
func (s *Session) reloadHooks() {
	s.hookMu.Lock()
	s.hooksLoaded = false
	s.hookMu.Unlock()
	s.currentHooks()
}

func (s *Session) hookRunner() hooks.Runner {
	loaded := slices.Clone(s.currentHooks())
	if len(loaded) == 0 {
		return hooks.Runner{}
	}
	_, project := s.hookFolders()
	trusted := sync.OnceValue(s.projectTrusted)
	for i, hook := range loaded {
		if slices.Contains(project, filepath.Dir(hook.File)) && !trusted() {
			loaded[i].Withheld = errors.New("did not run, because the project's files have changed since /trust")
		}
	}
	mode := map[string]string{gate.AcceptEdits: "acceptEdits", gate.Yolo: "bypassPermissions"}[s.Settings().Permissions.Mode]
	if s.plan.Load() {
		mode = "plan"
	}
	return hooks.Runner{Hooks: loaded, Dir: s.config.Project().Root, Environ: s.environ(), Common: map[string]any{
		"session_id": s.ID(), "transcript_path": s.currentFile().Path(), "cwd": s.Dir(), "permission_mode": cmp.Or(mode, "default"),
	}}
}

func (s *Session) fireHooks(ctx context.Context, event hooks.Event, subject string, fields map[string]any) hooks.Outcome {
	said := s.hookRunner().Fire(ctx, event, subject, fields)
	for _, message := range said.Messages {
		s.Tell("%s", message)
	}
	return said
}

// startHooks runs the SessionStart hooks in the background. The first prompt waits for them.
func (s *Session) startHooks(log *transcript.Log) {
	started := make(chan []string, 1)
	s.hookMu.Lock()
	source := "clear"
	if s.started == nil {
		source = "startup"
	}
	s.started = started
	s.hookMu.Unlock()
	if log.Snapshot().Exchanges() > 0 {
		source = "resume"
	}
	s.workers.Go(func() {
		said := s.fireHooks(s.ctx, hooks.SessionStart, source, map[string]any{"source": source})
		if said.Permission == hooks.Deny && said.Reason != "" {
			s.Tell("%s", said.Reason)
		}
		started <- said.Context
		close(started)
	})
}

// beforePrompt runs the hooks for a prompt. It returns context for the model, or why the prompt is blocked.
func (s *Session) beforePrompt(ctx context.Context, prompt string) (string, error) {
	said := s.fireHooks(ctx, hooks.UserPromptSubmit, "", map[string]any{"prompt": prompt})
	if said.Permission == hooks.Deny || said.Halt {
		return "", errors.New(strings.TrimSuffix("a hook blocked this prompt: "+said.Reason, ": "))
	}
	s.hookMu.Lock()
	started := s.started
	s.hookMu.Unlock()
	select {
	case first := <-started:
		return strings.Join(append(first, said.Context...), "\n\n"), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// beforeStop runs the Stop hooks. It returns why the model must go on, or nothing.
func (s *Session) beforeStop(ctx context.Context, out transcript.Scope, again bool) string {
	if !slices.ContainsFunc(s.currentHooks(), func(hook hooks.Hook) bool { return hook.Event == hooks.Stop }) {
		return ""
	}
	fields := map[string]any{"stop_hook_active": again}
	if reply := out.Log.Snapshot().Last(func(b *transcript.Block) bool { return b.Kind == transcript.Reply }); reply != nil {
		fields["last_assistant_message"] = reply.Content()
	}
	var said hooks.Outcome
	// Such a hook often formats what the model wrote, and undo must not take that for the user's edit.
	s.Undo.Watch(ctx, out, nil, func() { said = s.fireHooks(ctx, hooks.Stop, "", fields) })
	if said.Permission == hooks.Deny && !said.Halt {
		return cmp.Or(said.Reason, "A Stop hook says that the work is not done.")
	}
	return ""
}

func (s *Session) listHooks(_ context.Context, argument string) (string, error) {
	if argument == "reload" {
		s.reloadHooks()
	} else if argument != "" && argument != "list" {
		return "", errors.New("usage: /hooks [reload]")
	}
	var text strings.Builder
	for loaded := s.currentHooks(); len(loaded) > 0; {
		var rows [][]string
		file := loaded[0].File
		for ; len(loaded) > 0 && loaded[0].File == file; loaded = loaded[1:] {
			event := string(loaded[0].Event)
			if !loaded[0].Fires() {
				event += " (never fires here)"
			}
			rows = append(rows, []string{"  " + event, cmp.Or(loaded[0].Matcher, "*"), loaded[0].Command})
		}
		fmt.Fprintf(&text, "%s\n%s", s.gate.Places.Short(file), slash.Table(rows))
	}
	if text.Len() == 0 {
		fmt.Fprintf(&text, "There are no hooks. Yours go in %s.\n", s.gate.Places.Short(hooks.Files(config.Dir())[0]))
	}
	_, project := s.hookFolders()
	if waiting, faults := hooks.Load(project...); len(waiting)+len(faults) > 0 && !s.projectTrusted() {
		text.WriteString("This project's hooks, as they are now, are off until you /trust them.")
	}
	return text.String(), nil
}
