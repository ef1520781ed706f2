package rule

import "slices"

// BuiltinTools has those that are switched off too.
var BuiltinTools = []string{
	"read_file", "write_file", "edit_file", "apply_diff", "apply_patch", "list_dir", "grep", "repo_map", "shell", "shell_job", "run_code",
	"web_fetch", "web_search", "subagent", "read_block", "activate_skill", "ask_user", "present_plan", "workbench",
}

// Aliases are the names that a built-in tool has in Claude Code.
func Aliases(tool string) []string {
	switch tool {
	case "shell":
		return []string{"Bash"}
	case "read_file":
		return []string{"Read"}
	case "write_file":
		return []string{"Write"}
	case "edit_file":
		return []string{"Edit"}
	case "apply_diff", "apply_patch":
		return []string{"Edit", "MultiEdit", "Write"}
	case "list_dir":
		return []string{"LS", "Glob"}
	case "grep":
		return []string{"Grep"}
	case "web_fetch":
		return []string{"WebFetch"}
	case "web_search":
		return []string{"WebSearch"}
	case "subagent":
		return []string{"Task", "Agent"}
	case "activate_skill":
		return []string{"Skill"}
	case "ask_user":
		return []string{"AskUserQuestion"}
	}
	return nil
}

// toolsCalled are the tools that a rule means by one of Claude Code's names. Edit stands for all edits.
func toolsCalled(alias string) (names []string) {
	for _, tool := range BuiltinTools {
		if slices.Contains(Aliases(tool), alias) || alias == "Edit" && tool == "write_file" {
			names = append(names, tool)
		}
	}
	return names
}
