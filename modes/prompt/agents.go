package prompt

import "workbench/modes/prompt/tools"

// Agent is a sub-agent that the model can ask for by name.
type Agent struct {
	Name, Description string
	// Brief is called as it starts.
	Brief func() Brief
}

// Brief is how a sub-agent differs from its caller. The zero value is no difference.
type Brief struct {
	// Instructions are added to the system prompt.
	Instructions string
	Model        string
	// Gets, if set, reports whether it has one of the caller's tools.
	Gets func(tools.Tool) bool
}
