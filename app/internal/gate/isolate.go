package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"workbench/app/internal/gate/audit"
	"workbench/app/internal/gate/places"
	"workbench/kernel/sys/sandbox"
	"workbench/modes"
)

// checkSandbox is the sandbox of checks, as the audit log names it.
const checkSandbox = "check"

// isolate confines a checker. Such a program runs project files that the model can edit unasked, so it
// gets no network and no guarded file, and may write only to a cache that nothing else uses.
func (p *pass) isolate(cmd *exec.Cmd) {
	s := p.assessor()
	if !s.sandboxed {
		return
	}
	m := s.places
	policy := sandbox.Policy{Offline: true, Closed: slices.Concat([]string{m.Data}, m.Credentials, s.documents(), s.forbidden.Whole(), p.hiddenFromChecks)}
	cache := filepath.Join(places.Resolve(m.Cache), "workbench", "checks", fmt.Sprintf("%.8x", sha256.Sum256([]byte(m.Workspace))))
	if places.Resolve(cache) == cache && os.MkdirAll(cache, 0o700) == nil {
		policy.Writable = []string{cache}
		cmd.Env = append(cmd.Environ(), "TMPDIR="+cache, "PYTHONDONTWRITEBYTECODE=1")
		for _, name := range []string{"XDG_CACHE_HOME", "RUFF_CACHE_DIR", "MYPY_CACHE_DIR", "GOCACHE", "CARGO_TARGET_DIR", "npm_config_cache"} {
			cmd.Env = append(cmd.Env, name+"="+filepath.Join(cache, name))
		}
	}
	policy.Confine(cmd)
}

// permitIsolated lets a checker run. Where no sandbox can keep it off the network, the user decides.
func (p *pass) permitIsolated(ctx context.Context, command string) error {
	entry := audit.Entry{Actor: "model", Tool: p.tool.Name, Block: int(p.call.ID), Text: command, Decision: "allowed", Why: "a check in the settings"}
	if block := p.out.Log.Block(p.call.ID); block != nil && block.Withheld {
		entry.Text = "(private)"
	}
	var err error
	switch {
	case p.Policy().Mode == Unconfined:
	case sandbox.ClosesNetwork():
		entry.Sandbox = checkSandbox
	default:
		entry.Decision = "approved"
		err = p.askAboutCheck(ctx, command)
	}
	if err == nil {
		err = p.hideFromChecks(ctx)
	}
	if err != nil {
		entry.Decision = "refused"
	}
	p.Audit(entry)
	return err
}

func (p *pass) hideFromChecks(ctx context.Context) error {
	s := p.assessor()
	if !s.sandboxed || p.hiddenFromChecks != nil {
		return nil
	}
	files, err := s.guardedInWorkspace(ctx)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	p.hiddenFromChecks = append([]string{}, files...)
	return nil
}

func (p *pass) askAboutCheck(ctx context.Context, command string) error {
	answer, err := p.Asker.Ask(ctx, modes.Question{
		Title: "Run this check?", Mode: modes.Prompt, Preview: command, Language: "bash",
		Detail:  "It may run project files that the model has edited, and no sandbox here keeps it off the network.",
		Choices: []modes.Choice{modes.Yes, modes.No},
	})
	switch {
	case errors.Is(err, modes.ErrNoOneToAsk):
		return fmt.Errorf("with no sandbox it needs the user's approval, and %w", err)
	case err != nil || answer.Key != modes.Yes.Key:
		return errors.New("the user refused it")
	}
	return nil
}
