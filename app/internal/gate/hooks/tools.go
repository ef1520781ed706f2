package hooks

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"workbench/app/internal/gate/rule"
)

// Call is a tool call, as hooks are told of it.
type Call struct {
	Tool, ID  string
	Arguments json.RawMessage
	// Command and Paths are what the planned call will really run and touch.
	Command string
	Paths   []string
	// Planned is what a hook's "if" is matched against.
	Planned rule.Call
}

// aliases are the names that a tool has in Claude Code.
func aliases(tool string) []string {
	rest, isMCP := strings.CutPrefix(tool, "mcp_")
	if !isMCP {
		return rule.Aliases(tool)
	}
	// Any underscore may be the one between the server and its tool.
	var names []string
	for at, letter := range rest {
		if letter == '_' {
			names = append(names, "mcp__"+rest[:at]+"__"+rest[at+1:])
		}
	}
	return names
}

// renamedArguments gives Claude Code's name for each of a tool's arguments that has another there.
func renamedArguments(tool string) map[string]string {
	switch tool {
	case "shell":
		return map[string]string{"background": "run_in_background"}
	case "read_file", "write_file", "edit_file", "apply_diff":
		return map[string]string{"path": "file_path", "old_text": "old_string", "new_text": "new_string"}
	case "subagent":
		return map[string]string{"task": "prompt"}
	case "activate_skill":
		return map[string]string{"name": "skill"}
	}
	return nil
}

// nameFor is the name by which a hook knows a tool, or empty if the hook is for other tools.
func (h Hook) nameFor(tool string) string {
	names := append(aliases(tool), tool)
	if tool == "apply_diff" {
		names = append(names, "apply_patch")
	}
	if at := slices.IndexFunc(names, h.pattern.MatchString); at >= 0 {
		return names[at]
	}
	return ""
}

// Watches reports whether a hook of an event matches a tool.
func (r Runner) Watches(event Event, tool string) bool {
	return slices.ContainsFunc(r.Hooks, func(h Hook) bool { return h.Event == event && h.nameFor(tool) != "" })
}

// FireTool runs the hooks of an event that match a call. extra joins their input.
func (r Runner) FireTool(ctx context.Context, event Event, call Call, extra map[string]any) Outcome {
	var jobs []job
nextHook:
	for _, hook := range r.Hooks {
		if hook.Event != event {
			continue
		}
		name := hook.nameFor(call.Tool)
		if name == "" {
			continue
		}
		for _, condition := range hook.conditions {
			selects, covers := condition.Selects(call.Planned)
			if !selects {
				continue nextHook
			}
			hook.mayNotAllow = hook.mayNotAllow || !covers
		}
		inputs, restore := []map[string]any{call.input()}, func(input map[string]any) map[string]any { return input }
		if name != call.Tool {
			inputs, restore = call.translated(), call.restore
		}
		for _, input := range inputs {
			fields := map[string]any{"tool_name": name, "tool_input": input, "tool_use_id": call.ID}
			maps.Copy(fields, extra)
			jobs = append(jobs, job{hook, fields, restore})
		}
	}
	return r.runAll(ctx, jobs)
}

func (c Call) input() map[string]any {
	input := map[string]any{}
	_ = json.Unmarshal(c.Arguments, &input) // the tool has accepted them, and may take none
	if input == nil {
		return map[string]any{}
	}
	if c.Tool == "shell" {
		input["command"] = c.Command
	}
	return input
}

// translated is the call's arguments under Claude Code's names. A diff is one edit for each of its files,
// and a list of edits is each of them.
func (c Call) translated() []map[string]any {
	renamed := renamedArguments(c.Tool)
	input := rename(c.input(), renamed)
	if seconds, timed := input["timeout"].(float64); timed && c.Tool == "shell" {
		input["timeout"] = seconds * 1000
	}
	if c.Tool == "apply_diff" {
		diff := input["diff"]
		maps.Copy(input, map[string]any{"old_string": "", "new_string": diff, "content": diff})
	}
	if renamed["path"] == "" || len(c.Paths) == 0 {
		return []map[string]any{input}
	}
	inputs := make([]map[string]any, len(c.Paths))
	for i, path := range c.Paths {
		inputs[i] = maps.Clone(input)
		inputs[i]["file_path"] = path
	}
	more, _ := input["more_edits"].([]any)
	for _, item := range more {
		if edit, isObject := item.(map[string]any); isObject {
			edit = rename(maps.Clone(edit), renamed)
			edit["file_path"] = c.Paths[0]
			inputs = append(inputs, edit)
		}
	}
	return inputs
}

func (c Call) restore(input map[string]any) map[string]any {
	ours := map[string]string{}
	for name, theirs := range renamedArguments(c.Tool) {
		ours[theirs] = name
	}
	if milliseconds, timed := input["timeout"].(float64); timed && c.Tool == "shell" {
		input["timeout"] = int(milliseconds+999) / 1000
	}
	return rename(input, ours)
}

func rename(input map[string]any, names map[string]string) map[string]any {
	for from, to := range names {
		if value, given := input[from]; given {
			input[to] = value
			delete(input, from)
		}
	}
	return input
}
