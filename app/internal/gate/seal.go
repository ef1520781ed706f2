package gate

import (
	"context"
	"os/exec"
	"slices"

	"workbench/app/internal/gate/places"
	"workbench/kernel/sys/sandbox"
)

// sealedSandbox is the sandbox of isolated code, as the audit log names it.
const sealedSandbox = "isolated"

// sealed judges code that is to read the workspace and do nothing else. That is a mere read only where
// the sandbox can see to it.
func (s assessor) sealed(ctx context.Context, a *assessment) {
	switch {
	case !sandbox.Available():
		a.raise(cautious, "this machine has no sandbox to isolate it")
		return
	case !sandbox.Seals():
		a.raise(cautious, "the sandbox here cannot close all sockets and signals")
	}
	a.raise(reading, "only reads the workspace")
	a.isSealed = true
	var err error
	a.hidden, err = s.guardedInWorkspace(ctx)
	if err != nil {
		a.raise(guarded, "%v", err)
	}
}

// seal confines a command to reading the workspace and its own program's files.
func (p *pass) seal(cmd *exec.Cmd, program []string) {
	if !p.assessment.isSealed {
		return
	}
	m := p.Places
	// A link in the project could lead anywhere.
	program = slices.DeleteFunc(program, func(path string) bool { return places.Within(path, m.Home) })
	sandbox.Policy{
		Sealed:   true,
		Closed:   slices.Concat([]string{"/", m.Data}, m.Credentials, p.assessment.hidden, p.assessor().forbidden.Whole()),
		Unlisted: []string{"/"},
		Open:     slices.Concat(m.Folders(), program),
	}.Confine(cmd)
}
