package permissions

import (
	"slices"

	"workbench/app/internal/gate"
)

// planStep stands for plan mode in the round of modes.
const planStep = "plan"

// nextMode goes round default, accept_edits and plan. The round has ask or yolo only for a user who had
// chosen it, so that a key pressed once too often does not lift the questions.
func (p *Permissions) nextMode() error {
	status := p.Status()
	if status.Unconfined() {
		p.plan.Store(!status.Plan)
		return nil
	}
	if status.Mode == gate.Ask || status.Mode == gate.Yolo {
		p.leftOuterMode.Store(status.Mode)
	}
	round := []string{gate.Default, gate.AcceptEdits, planStep}
	if outer, chosen := p.leftOuterMode.Load().(string); chosen {
		round = append(round, outer)
	}
	now := status.Mode
	if status.Plan {
		now = planStep
	}
	next := round[(slices.Index(round, now)+1)%len(round)]
	p.plan.Store(next == planStep)
	if next == planStep {
		next = gate.Default
	}
	return p.opts.Host.Set("permissions.mode", next)
}

// Planning reports whether plan mode is on.
func (p *Permissions) Planning() bool { return p.plan.Load() }

// EditsAsk reports whether the mode asks before an edit in the workspace.
func (p *Permissions) EditsAsk() bool {
	mode := p.Status().Mode
	return mode == gate.Ask || mode == gate.Default
}

// LeavePlan ends plan mode, and can let edits run unasked from now on.
func (p *Permissions) LeavePlan(acceptEdits bool) error {
	p.plan.Store(false)
	if !acceptEdits {
		return nil
	}
	return p.opts.Host.Set("permissions.mode", gate.AcceptEdits)
}
