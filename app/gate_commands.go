package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"workbench/app/internal/gate"
	"workbench/app/internal/gate/audit"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

func (s *Session) gateCommands() []Command {
	return []Command{
		{
			Name: "permissions", Group: "Agent", Usage: "[MODE]", Help: "Choose how much the model may do unasked",
			Run: s.permissions, Complete: slash.Offer(gate.Modes...),
		},
		{
			Name: "tools", Group: "Agent", Usage: toolsUsage, Help: "List the model's tools and the rules, or change a rule",
			Run: func(ctx context.Context, argument string) (string, error) {
				return s.manageTools(ctx, argument, forSession)
			},
			Complete: s.completeRule,
		},
		{
			Name: "plan", Group: "Agent", Usage: "[on|off]", Help: "Let the model only read, so that it plans", Complete: slash.Offer("on", "off"),
			Run: s.toggle(&s.plan, "Plan mode is on: the model can only read. /plan again leaves it.", "Plan mode is off."),
		},
		{
			Name: "dry", Group: "Agent", Usage: "[on|off]", Help: "Show the model's calls and run none", Complete: slash.Offer("on", "off"),
			Run: s.toggle(&s.dry, "Dry mode is on: calls are shown, and none runs. /dry again leaves it.", "Dry mode is off."),
		},
		{Name: "arm", Group: "Agent", Help: "For a short time, let the model ask to run dangerous commands", Run: s.arm},
		{
			Name: "unarm", Group: "Agent", Help: "Block dangerous commands again",
			Run: func(context.Context, string) (string, error) {
				s.armedUntil.Store(0)
				return "Dangerous commands are blocked.", nil
			},
		},
		{Name: "history", Group: "Agent", Usage: "[TEXT]", Help: "Browse or search the audit log of commands and decisions", Run: s.history},
		{Name: "hooks", Group: "Guidance", Usage: "[reload]", Help: "List the hooks, or read their files again", Run: s.listHooks, Complete: slash.Offer("reload")},
	}
}

func (s *Session) permissions(_ context.Context, mode string) (string, error) {
	meanings := map[string]string{
		gate.Ask:         "everything asks",
		gate.Default:     "reads and safe commands run; the rest asks",
		gate.AcceptEdits: "edits in the workspace run too",
		gate.Yolo:        "commands, code, the web and MCP run too; run_code is your own kernel and cannot be confined",
	}
	if mode != "" {
		if err := s.Set("permissions.mode", mode); err != nil {
			return "", err
		}
		mode = s.Settings().Permissions.Mode
		return fmt.Sprintf("Permissions: %s (%s).", mode, meanings[mode]), nil
	}
	var rows [][]string
	for _, name := range gate.Modes {
		mark := "  "
		if name == s.Settings().Permissions.Mode {
			mark = "● "
		}
		rows = append(rows, []string{mark + name, meanings[name]})
	}
	return slash.Table(s.gateStatus()) + "\n" + slash.Table(rows), nil
}

func (s *Session) toggle(state *atomic.Bool, on, off string) func(context.Context, string) (string, error) {
	return func(_ context.Context, argument string) (string, error) {
		next, valid := map[string]bool{"": !state.Load(), "on": true, "off": false}[strings.ToLower(argument)]
		if !valid {
			return "", fmt.Errorf("%q is neither on nor off", argument)
		}
		if state.Store(next); next {
			return on, nil
		}
		return off, nil
	}
}

func (s *Session) arm(context.Context, string) (string, error) {
	seconds := s.Settings().Permissions.ArmSeconds
	s.armedUntil.Store(time.Now().Add(time.Duration(seconds) * time.Second).UnixMilli())
	return fmt.Sprintf("Armed for %d s: a dangerous command asks instead of being blocked. /unarm ends that.", seconds), nil
}

// ManageTools is `workbench tools`. With no words it lists the tools and the rules. With "allow RULE",
// "deny RULE" or "remove RULE" it changes a rule: everywhere, unless --project stands before it.
func (s *Session) ManageTools(ctx context.Context, words []string) (string, error) {
	if slices.Contains(words, "--"+forSession) {
		return "", errors.New("a rule for one session is set inside it, with /tools")
	}
	return s.manageTools(ctx, strings.Join(words, " "), forEverywhere)
}

func (s *Session) manageTools(ctx context.Context, argument, scope string) (string, error) {
	if argument != "" && argument != "list" {
		return s.rules.edit(argument, scope)
	}
	policy := s.policy()
	rows := [][]string{{"Tool", "Category", "In " + policy.Mode + " mode"}}
	for _, tool := range s.toolTable(ctx) {
		rows = append(rows, []string{tool.Name, tool.Category, policy.Usual(tool)})
	}
	rules, _ := s.rules.rows() // Check reports the same fault
	if len(rules) == 0 {
		return slash.Table(rows) + "\nThere are no rules. Add one with: allow go test, or deny category:web", policy.Check()
	}
	return slash.Table(rows) + "\n" + slash.Table(rules), policy.Check()
}

func (s *Session) completeRule(before []string) []string {
	if len(before) == 0 {
		return []string{"allow", "deny", "remove"}
	}
	var words []string
	if len(before) == 1 {
		words = []string{"--" + forProject, "--" + forEverywhere}
	} else if len(before) > 2 || !strings.HasPrefix(before[1], "--") {
		return nil
	}
	if before[0] == "remove" {
		policy := s.policy()
		return slices.Concat(policy.Allow, policy.Deny)
	}
	for _, tool := range s.builtinTools() {
		words = append(words, "tool:"+tool.Name)
	}
	for _, category := range gate.Categories {
		words = append(words, "category:"+category)
	}
	for _, risk := range gate.Risks {
		words = append(words, "risk:"+risk)
	}
	return words
}

func (s *Session) history(ctx context.Context, query string) (string, error) {
	most := 50
	if s.opts.Interactive {
		most = 2000
	}
	entries, err := s.auditLog().Search(query, most)
	if len(entries) == 0 && query == "" {
		return "The audit log is empty.", err
	} else if len(entries) == 0 {
		return "Nothing in the audit log matches.", err
	}
	if !s.opts.Interactive {
		var rows [][]string
		for _, entry := range entries {
			rows = append(rows, []string{entry.Time.Local().Format("Jan 02 15:04"), entry.Actor, entry.Verdict(), entryLine(entry)})
		}
		return slash.Table(rows), err
	}
	slices.Reverse(entries)
	question := modes.Question{Title: "History"}
	for _, entry := range entries {
		question.Items = append(question.Items, modes.Item{
			Label: entryLine(entry), Preview: describeEntry(entry),
			Detail: fmt.Sprintf("%s  %s  %s", entry.Time.Local().Format("Jan 02 15:04"), entry.Actor, entry.Verdict()),
		})
	}
	answer, err := s.Ask(ctx, question)
	if err != nil {
		return "", err
	}
	return describeEntry(entries[answer.Index]), nil
}

func entryLine(entry audit.Entry) string {
	line := transcript.Headline(entry.Text)
	if entry.Tool == "shell" {
		return line
	}
	return entry.Tool + " " + line
}

func describeEntry(e audit.Entry) string {
	rows := slices.DeleteFunc([][]string{
		{"Time", e.Time.Local().Format(time.DateTime)}, {"By", e.Actor + ", with " + e.Tool}, {"In", e.Dir}, {"Session", e.Session},
		{"Risk", e.Risk}, {"Result", e.Verdict()}, {"Why", e.Why}, {"Sandbox", e.Sandbox},
	}, func(row []string) bool { return row[1] == "" })
	return transcript.Inert(e.Text) + "\n\n" + slash.Table(rows)
}
