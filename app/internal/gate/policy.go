package gate

import (
	"fmt"
	"slices"

	"workbench/app/internal/gate/judge"
	"workbench/modes/prompt/tools"
)

// The permission modes, from the strictest.
const (
	Ask         = "ask"
	Default     = "default"
	AcceptEdits = "accept_edits"
	Yolo        = "yolo"
)

// Modes lists the permission modes.
var Modes = []string{Ask, Default, AcceptEdits, Yolo}

// Policy is what the user has chosen.
type Policy struct {
	Mode             string
	Plan, Dry, Armed bool
	Rules
	// Fault is why some rules could not be read. A denial may be lost, so every call asks.
	Fault error
	// Added are the tools that a Go caller has added.
	Added []tools.Tool
}

type verdict int

const (
	runs verdict = iota
	asks
	blocks
)

type decision struct {
	verdict verdict
	why     string
	// liftable is whether a rule or a hook could let the call run unasked.
	liftable bool
}

// Check returns the first rule that cannot be read, or Fault.
func (p Policy) Check() error {
	for i, text := range slices.Concat(p.Deny, p.Allow) {
		rule, err := ParseRule(text)
		if err == nil && i < len(p.Deny) {
			err = rule.Check(p.Added)
		}
		if err != nil {
			return err
		}
	}
	return p.Fault
}

func firstRule(texts []string, matches func(Rule) bool) (string, bool) {
	for _, text := range texts {
		if rule, err := ParseRule(text); err == nil && matches(rule) {
			return text, true
		}
	}
	return "", false
}

func (p Policy) decide(tool tools.Tool, a *assessment) decision {
	var parts []judge.Part
	if a.command != nil {
		parts = a.command.Parts
	}
	denies := func(guess bool) (string, bool) {
		return firstRule(p.Deny, func(r Rule) bool {
			return r.namesTool(tool) || r.namesRisk(a.risk()) || slices.ContainsFunc(parts, func(part judge.Part) bool { return r.catches(part, guess) })
		})
	}
	denial, denied := denies(false)
	switch {
	case a.class == closed:
		return decision{verdict: blocks, why: a.why}
	case denied:
		return decision{verdict: blocks, why: fmt.Sprintf("the user's rule %q denies it", denial)}
	case p.Plan && (a.class > reading || tool.Category == tools.MCP):
		return decision{verdict: blocks, why: "plan mode allows only reads and safe commands; present a plan, and the user can leave with /plan"}
	case a.class == dangerous && !p.Armed:
		return decision{verdict: blocks, why: fmt.Sprintf("it is dangerous (%s); only the user can allow that, with /arm or ask --arm", a.why)}
	case a.class >= guarded:
		return decision{verdict: asks, why: a.why}
	}
	if denial, mayBeDenied := denies(true); mayBeDenied {
		return decision{verdict: asks, why: fmt.Sprintf("it may turn out to be %q, which a rule denies", denial)}
	}
	if err := p.Check(); err != nil && (a.class > inert || tool.Category == tools.MCP) {
		return decision{verdict: asks, why: fmt.Sprintf("%s, and every call asks until this is mended: %v", a.why, err)}
	}
	// Each mode runs one more row of the table.
	if a.class <= class(slices.Index(Modes, p.Mode)) {
		return decision{verdict: runs, why: a.why}
	}
	rule, allowed := firstRule(p.Allow, func(r Rule) bool { return r.namesTool(tool) || r.namesRisk(a.risk()) })
	if allowed {
		return decision{verdict: runs, why: fmt.Sprintf("the rule %q allows it", rule)}
	}
	if len(parts) > 0 && len(p.uncovered(a)) == 0 {
		return decision{verdict: runs, why: "rules allow each part of it"}
	}
	return decision{verdict: asks, why: a.why, liftable: true}
}

// uncovered lists the parts of a command that neither the mode nor a rule lets run.
func (p Policy) uncovered(a *assessment) []judge.Part {
	parts := slices.Clone(a.command.Parts)
	if a.command.Unproven && !a.readOnlyCommand() {
		// No sandbox would keep its safe parts from credentials, and no rule can speak for unknown paths.
		parts = append(parts, judge.Part{Level: judge.Caution})
	}
	return slices.DeleteFunc(parts, func(part judge.Part) bool {
		_, allowed := firstRule(p.Allow, func(r Rule) bool { return r.covers(part) || part.Level == judge.Safe && r.namesRisk("safe") })
		return allowed || part.Level == judge.Safe && p.Mode != Ask
	})
}

// narrowRules are the rules that would let a call run unasked, and little else. There may be none.
func (p Policy) narrowRules(tool tools.Tool, a *assessment) []string {
	switch {
	case a.class == editing && tool.Category == tools.Edit:
		return []string{"category:edit"}
	case a.command == nil && tool.Category == tools.Session:
		return nil // one tool stands for many different commands
	case a.command == nil:
		return []string{"tool:" + tool.Name}
	}
	var rules []string
	for _, part := range p.uncovered(a) {
		text := Rule{words: part.Stem()}.String()
		if rule, err := ParseRule(text); err != nil || !slices.Equal(rule.words, part.Stem()) || rule.namesTool(tool) || len(text) > 200 {
			return nil
		}
		if !slices.Contains(rules, text) {
			rules = append(rules, text)
		}
	}
	return rules
}

// Usual says what the policy does with a tool's ordinary calls.
func (p Policy) Usual(tool tools.Tool) string {
	usual := func(class class) string {
		return []string{runs: "runs", asks: "asks", blocks: "blocked"}[p.decide(tool, &assessment{class: class}).verdict]
	}
	switch tool.Category {
	case tools.Read:
		return usual(reading)
	case tools.Edit:
		return usual(editing)
	case tools.Shell, tools.Session, tools.MCP:
		if harmless, other := usual(reading), usual(cautious); harmless != other {
			return "depends on the call"
		}
	}
	return usual(cautious)
}
