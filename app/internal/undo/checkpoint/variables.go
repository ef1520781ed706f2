package checkpoint

import (
	"slices"

	"workbench/kernel"
	"workbench/modes/code"
	"workbench/transcript"
)

// VariablePath stands for a variable among the paths, all others of which begin with a slash.
func VariablePath(name string) Path { return Path("variable " + name) }

// RecordVariables adds what a call did to the variables. Their copies are in the kernel.
func (j Journal) RecordVariables(block transcript.ID, changed []kernel.VariableChange) {
	var changes []Change
	for _, variable := range changed {
		variable.Call = int(block)
		changes = append(changes, Change{Exchange: j.ExchangeOf(block), Path: VariablePath(variable.Name), Variable: &variable})
	}
	if len(changes) > 0 {
		j.add(entry{Changes: changes})
	}
}

// Variables lists the changes in force to variables, oldest first.
func (j Journal) Variables() (live, gone []kernel.VariableChange) {
	inForce, _ := j.replay()
	return j.variablesIn(inForce)
}

// variablesIn parts the changes to variables by whether their kernel still holds them.
func (j Journal) variablesIn(changes []Change) (live, gone []kernel.VariableChange) {
	current := code.KernelOf(j.Log)
	for _, c := range changes {
		switch {
		case c.Variable == nil:
		case c.Variable.Kernel == current:
			live = append(live, *c.Variable)
		default:
			gone = append(gone, *c.Variable)
		}
	}
	return live, gone
}

// withoutGone drops the changes to variables whose kernel has ended.
func (j Journal) withoutGone(changes []Change) []Change {
	current := code.KernelOf(j.Log)
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Variable != nil && c.Variable.Kernel != current })
}

// IsRedo reports whether the restore makes changes again.
func (r *Restore) IsRedo() bool { return r.redo }
