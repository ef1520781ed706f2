package permissions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"workbench/app/config"
	"workbench/app/internal/gate"
	"workbench/app/internal/gate/rule"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
)

// Commands are the slash commands on permissions.
func (p *Permissions) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "permissions", Group: "Agent", Usage: "[MODE|next]", Help: "Choose how much the model may do unasked",
			Run: p.chooseMode, Complete: slash.Offer(gate.Modes...),
		},
		{
			Name: "tools", Group: "Agent", Usage: toolsUsage, Help: "List the model's tools and the rules, or change a rule",
			Run: func(ctx context.Context, argument string) (string, error) {
				return p.manageTools(ctx, argument, forSession)
			},
			Complete: p.completeRule,
		},
		{
			Name: "plan", Group: "Agent", Usage: "[on|off]", Help: "Let the model only read, so that it plans", Complete: slash.Offer("on", "off"),
			Run: toggle(&p.plan, "Plan mode is on: the model can only read. /plan again leaves it.", "Plan mode is off."),
		},
		{
			Name: "dry", Group: "Agent", Usage: "[on|off]", Help: "Show the model's calls and run none", Complete: slash.Offer("on", "off"),
			Run: toggle(&p.dry, "Dry mode is on: calls are shown, and none runs. /dry again leaves it.", "Dry mode is off."),
		},
		{Name: "add-dir", Group: "Agent", Usage: "PATH", Help: "Add a folder to the workspace for this session", Run: p.addDir},
		{Name: "arm", Group: "Agent", Help: "For a short time, let the model ask to run dangerous commands", Run: p.arm},
		{
			Name: "unarm", Group: "Agent", Help: "Block dangerous commands again",
			Run: func(context.Context, string) (string, error) {
				p.armedUntil.Store(0)
				return "Dangerous commands are blocked.", nil
			},
		},
		{Name: "history", Group: "Agent", Usage: "[TEXT]", Help: "Browse or search the audit log of commands and decisions", Run: p.history},
	}
}

func (p *Permissions) chooseMode(_ context.Context, mode string) (string, error) {
	meanings := map[string]string{
		gate.Ask:         "everything asks",
		gate.Default:     "reads and safe commands run; the rest asks",
		gate.AcceptEdits: "edits in the workspace run too",
		gate.Yolo:        "commands, code, the web and MCP run too; run_code is your own kernel and cannot be confined",
	}
	if mode == "next" {
		return "", p.nextMode()
	}
	if mode != "" {
		if err := p.opts.Host.Set("permissions.mode", mode); err != nil {
			return "", err
		}
		p.unconfined.Store(false)
		mode = p.Status().Mode
		return fmt.Sprintf("Permissions: %s (%s).", mode, meanings[mode]), nil
	}
	var rows [][]string
	for _, name := range gate.Modes {
		mark := "  "
		if name == p.Status().Mode {
			mark = "● "
		}
		rows = append(rows, []string{mark + name, meanings[name]})
	}
	return slash.Table(p.StatusRows()) + "\n" + slash.Table(rows), nil
}

func (p *Permissions) addDir(_ context.Context, typed string) (string, error) {
	if words := slash.SplitWords(typed); len(words) == 1 {
		typed = words[0]
	}
	dir := tools.Resolve(p.opts.Host.Dir(), typed)
	if p.Gate.Places.Inside(dir) {
		return fmt.Sprintf("%s is in the workspace already.", config.WithTilde(dir)), nil
	}
	if err := p.Gate.Places.Add(dir); err != nil {
		return "", err
	}
	return fmt.Sprintf("Added %s to the workspace for this session.", config.WithTilde(dir)), nil
}

func toggle(state *atomic.Bool, on, off string) func(context.Context, string) (string, error) {
	return func(_ context.Context, argument string) (string, error) {
		next, valid := map[string]bool{"": !state.Load(), "on": true, "off": false}[strings.ToLower(argument)]
		if !valid {
			return "", fmt.Errorf("%q is neither on nor off", argument)
		}
		state.Store(next)
		if next {
			return on, nil
		}
		return off, nil
	}
}

func (p *Permissions) arm(context.Context, string) (string, error) {
	seconds := p.opts.Config.Get().Permissions.ArmSeconds
	p.armedUntil.Store(time.Now().Add(time.Duration(seconds) * time.Second).UnixMilli())
	return fmt.Sprintf("Armed for %d s: a dangerous command asks instead of being blocked. /unarm ends that.", seconds), nil
}

// ManageTools is `workbench tools`. With no words it lists the tools and the rules. With "allow RULE",
// "ask RULE", "deny RULE" or "remove RULE" it changes a rule: everywhere, unless --project stands before it.
func (p *Permissions) ManageTools(ctx context.Context, words []string) (string, error) {
	if slices.Contains(words, "--"+forSession) {
		return "", errors.New("a rule for one session is set inside it, with /tools")
	}
	return p.manageTools(ctx, strings.Join(words, " "), forEverywhere)
}

func (p *Permissions) manageTools(ctx context.Context, argument, scope string) (string, error) {
	if argument != "" && argument != "list" {
		return p.rules.edit(argument, scope)
	}
	policy := p.policy()
	rows := [][]string{{"Tool", "Category", "In " + policy.Mode + " mode"}}
	for _, tool := range p.opts.Tools(ctx) {
		rows = append(rows, []string{tool.Name, string(tool.Category), policy.Usual(tool)})
	}
	rules, _ := p.rules.rows() // Check reports the same fault
	if len(rules) == 0 {
		return slash.Table(rows) + "\nThere are no rules. Add one with: allow go test, or deny category:web", policy.Check()
	}
	return slash.Table(rows) + "\n" + slash.Table(rules), policy.Check()
}

func (p *Permissions) completeRule(before []string) []string {
	if len(before) == 0 {
		return []string{"allow", "ask", "deny", "remove"}
	}
	var words []string
	if len(before) == 1 {
		words = []string{"--" + forProject, "--" + forEverywhere}
	} else if len(before) > 2 || !strings.HasPrefix(before[1], "--") {
		return nil
	}
	if before[0] == "remove" {
		policy := p.policy()
		return slices.Concat(policy.Allow, policy.Ask, policy.Deny)
	}
	for _, name := range rule.BuiltinTools {
		words = append(words, "tool:"+name)
	}
	for _, category := range tools.Categories {
		words = append(words, "category:"+string(category))
	}
	for _, risk := range rule.Risks {
		words = append(words, "risk:"+risk)
	}
	return words
}
