package permissions

import "workbench/app/internal/gate"

// allowed tells the model what a mode lets it do.
var allowed = map[string]string{
	gate.Ask:         "Every call asks the user first, so make few.",
	gate.Default:     "Reads and read-only commands run at once. Edits, other commands and code ask the user: just make the call.",
	gate.AcceptEdits: "Reads, read-only commands and edits in the workspace run at once. Other commands and code ask the user: just make the call.",
	gate.Yolo:        "Calls in the workspace run unasked. Those outside it ask the user, and dangerous commands are blocked.",
	gate.Unconfined:  "Calls run unasked, with no sandbox.",
}

// Allowed is a line of the system prompt. In plan mode and dry mode it is empty, and Note speaks.
func (p *Permissions) Allowed() string {
	status := p.Status()
	if status.Plan || status.Dry {
		return ""
	}
	return allowed[status.Mode] + "\n"
}
