package guidance

import (
	"fmt"
	"strings"
)

// Prompt is the parts of the system prompt.
type Prompt struct {
	Base         string
	Role         Role
	Instructions []Instruction
	Skills       []Skill
	Memory       string
}

// String puts what changes least first, for the sake of the providers' caches.
func (p Prompt) String() string {
	var text strings.Builder
	text.WriteString(p.Base)
	if p.Role.Text != "" {
		fmt.Fprintf(&text, "\n\n# Your role\n%s", p.Role.Text)
	}
	heading := "\n\n# Skills\nBefore a task that one of these fits, load it with activate_skill."
	for _, skill := range p.Skills {
		fmt.Fprintf(&text, "%s\n- %s: %s", heading, skill.Name, skill.Description)
		heading = ""
	}
	heading = "\n\n# Instructions\nA later file beats an earlier one, and the user's prompt beats all."
	for _, file := range p.Instructions {
		fmt.Fprintf(&text, "%s\n\n<file path=%q>\n%s\n</file>", heading, file.Path, file.Text)
		heading = ""
	}
	if p.Memory != "" {
		fmt.Fprintf(&text, "\n\n# What the user wants remembered\n%s", p.Memory)
	}
	return text.String()
}

// InitRequest asks the model to draft the instructions at path. wishes may be empty.
func InitRequest(path, wishes string) string {
	return fmt.Sprintf("Draft %s, the standing instructions for an AI agent in this project. Look at the README, the build files and "+
		"the layout first. Cover what the project is, how to build, test and lint it, where things are, and its conventions. "+
		"State only what you found, in under 60 lines. If the file exists, improve it and keep what it says. %s", path, wishes)
}
