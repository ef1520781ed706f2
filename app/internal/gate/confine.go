package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/places"
	"workbench/kernel/sys/sandbox"
	"workbench/modes/prompt/tools"
)

// The sandboxes, as the audit log names them.
const (
	readOnlySandbox  = "read-only"
	workspaceSandbox = "workspace"
)

// sandboxHint explains a "permission denied" to the model.
func sandboxHint(name string) string {
	if name == sealedSandbox {
		return "It ran isolated: it can only read the workspace, less credential files."
	}
	if name == readOnlySandbox {
		return "It ran read-only, and without credential files or the home folder. Name such a file by itself to ask the user for it."
	}
	return "It ran in a sandbox, which lets it write only to the workspace, temp and cache folders, and hides credentials and " +
		"the user's other files. Name such a path in the command to ask the user for it."
}

// grant is what a call may do now that it runs. approved is whether the user has said yes to it.
// It also returns the name of the sandbox, for the audit log.
func (s assessor) grant(effects tools.Effects, a *assessment, mode string, approved bool) (tools.Grant, string) {
	var policy *sandbox.Policy
	var name, temp string
	switch {
	case a.isSealed:
		name = sealedSandbox
	case a.command == nil || effects.Remote || !s.sandboxed:
	case a.readOnlyCommand():
		policy, name = s.readOnly(a, approved), readOnlySandbox
	case mode == Yolo && !approved:
		policy, temp = s.writable(a)
		name = workspaceSandbox
	}
	return tools.Grant{
		MayRead: func(path string) bool { return s.mayRead(effects.Reads, path) },
		Confine: func(cmd *exec.Cmd) {
			if a.readOnlyCommand() && !s.unconfined {
				cmd.Env = judge.Harden(cmd.Environ())
			}
			if temp != "" {
				cmd.Env = append(cmd.Environ(), "TMPDIR="+temp)
			}
			if policy != nil {
				policy.Confine(cmd)
			}
		},
	}, name
}

// mayRead reports whether a file under one of the folders that were allowed is no more guarded than that folder.
func (s assessor) mayRead(allowed []string, path string) bool {
	m := s.places
	switch {
	case s.unconfined:
		return !s.withheld(path)
	case m.Closed(path):
		return false
	case slices.Contains(allowed, path):
		return true
	case s.forbidden.Has(path):
		return slices.ContainsFunc(allowed, s.forbidden.Has) && !m.Credential(path) && !s.denied.Has(path)
	case m.Credential(path):
		return false
	}
	return !s.personal(path) || slices.ContainsFunc(allowed, func(dir string) bool { return s.personal(dir) && places.Within(dir, path) })
}

func (s assessor) readOnly(a *assessment, approved bool) *sandbox.Policy {
	m := s.places
	policy := &sandbox.Policy{Closed: []string{m.Data}}
	if approved && (a.class >= guarded || slices.ContainsFunc(a.touched.Reads, s.forbidden.Has)) {
		policy.Closed = append(policy.Closed, s.denied.Whole()...)
		return policy
	}
	policy.Closed = slices.Concat(policy.Closed, m.Credentials, a.hidden)
	if a.command.Unproven {
		policy.Closed = append(policy.Closed, m.Home)
		policy.Unlisted = []string{m.Home, m.Data}
		policy.Open = s.neededAtHome()
	}
	return policy
}

// neededAtHome is what commands cannot do without when the home folder is closed to them.
func (s assessor) neededAtHome() []string {
	m := s.places
	paths := slices.Concat(m.Writable(), s.references(), s.readable.Whole())
	for _, name := range []string{".gitconfig", ".gitignore", ".gitignore_global", ".config/git"} {
		paths = append(paths, filepath.Join(m.Home, name))
	}
	for _, pair := range s.environ {
		if dirs, isPath := strings.CutPrefix(pair, "PATH="); isPath {
			paths = append(paths, filepath.SplitList(dirs)...)
		}
	}
	var needed []string
	for _, path := range paths {
		if resolved := places.Resolve(path); filepath.IsAbs(path) && !places.Within(resolved, m.Home) && !places.WithinAny(m.Credentials, resolved) && !m.Closed(resolved) {
			needed = append(needed, resolved)
		}
	}
	return needed
}

// writable is the sandbox of yolo. temp is the command's TMPDIR, if it needs another.
func (s assessor) writable(a *assessment) (policy *sandbox.Policy, temp string) {
	m := s.places
	policy = &sandbox.Policy{Closed: slices.Concat([]string{m.Data}, s.foreignCredentials(a.command), s.documents(), s.forbidden.Whole())}
	// A rule needs its folder to exist, and the command could not make it.
	_ = os.MkdirAll(m.Cache, 0o700)
	for _, part := range a.command.Parts {
		if len(part.Words) > 0 && m.CacheOf(part.Words[0]) != "" {
			_ = os.MkdirAll(m.CacheOf(part.Words[0]), 0o700)
		}
	}
	namesTemp := slices.ContainsFunc(a.command.Writes, func(path string) bool { return m.Temporary(path) && !places.Within(m.Home, path) })
	for _, dir := range slices.Concat(m.Writable(), m.Scratch) {
		// Landlock cannot open a temp folder without opening a home folder that lies in it.
		if places.Within(dir, m.Home) && !namesTemp {
			temp = filepath.Join(m.Cache, "workbench", "tmp")
			_ = os.MkdirAll(temp, 0o700) // the command will report its absence
		} else {
			policy.Writable = append(policy.Writable, dir)
		}
	}
	return policy, temp
}

// foreignCredentials are those that no program of a command signs in with.
func (s assessor) foreignCredentials(command *judge.Report) []string {
	var own []string
	for _, part := range command.Parts {
		if len(part.Words) > 0 && !command.Unproven {
			own = append(own, s.places.CredentialsOf(filepath.Base(part.Words[0]))...)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.places.Credentials), func(path string) bool { return slices.Contains(own, path) })
}

// documents are the entries of the home folder that no build should need. Tools live in dot folders, in
// a few well-known others, or where a variable such as PATH points.
func (s assessor) documents() (closed []string) {
	m := s.places
	needed := slices.Concat(m.Scratch, m.Writable(), s.references(), s.readable.Whole())
	for _, pair := range s.environ {
		if name, value, _ := strings.Cut(pair, "="); name != "OLDPWD" && name != "PWD" {
			for _, dir := range filepath.SplitList(value) {
				if filepath.IsAbs(dir) {
					needed = append(needed, places.Resolve(dir))
				}
			}
		}
	}
	entries, _ := os.ReadDir(m.Home) // the command could not find them either
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(m.Home, entry.Name())
		holdsTools := name[0] == '.' || strings.Contains(name, "conda") || slices.Contains([]string{"R", "sdk", "snap", "node_modules"}, name)
		if !holdsTools && !slices.ContainsFunc(needed, func(dir string) bool { return places.Within(path, dir) }) {
			closed = append(closed, path)
		}
	}
	return closed
}
