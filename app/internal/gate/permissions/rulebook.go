package permissions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"workbench/app/config"
	"workbench/app/internal/gate"
	"workbench/app/internal/gate/places"
	"workbench/app/internal/gate/rule"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
)

// Where a rule holds.
const (
	forSession    = "session"
	forProject    = "project"
	forEverywhere = "everywhere"
)

const toolsUsage = "[allow|ask|deny|remove [--project|--everywhere] RULE]"

// rulebook is the allow, ask and deny rules of the settings, the project and the session.
type rulebook struct {
	config  *config.Config
	project gate.ProjectRules
	added   []tools.Tool
	mu      sync.Mutex
	session gate.Rules
}

func newRulebook(settings *config.Config, added []tools.Tool) *rulebook {
	return &rulebook{config: settings, added: added, project: gate.ProjectRules{Data: config.DataDir(), Project: places.Resolve(settings.Project().Repository)}}
}

// scopes returns the rules by where they hold: in the settings, the project and the session.
func (b *rulebook) scopes() (rules [3]gate.Rules, err error) {
	permissions := b.config.Get().Permissions
	rules[0] = gate.Rules{Allow: permissions.Allow, Ask: permissions.Ask, Deny: permissions.Deny}
	rules[1], err = b.project.Load()
	claude := b.config.Claude().Settings
	imported := rule.Import(claude)
	rules[0] = rules[0].Plus(gate.Rules{Ask: imported.Ask, Deny: imported.Deny})
	for _, file := range claude {
		err = errors.Join(err, file.Fault)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	rules[2] = b.session
	return rules, err
}

func (b *rulebook) policy() gate.Policy {
	rules, err := b.scopes()
	return gate.Policy{Rules: rules[0].Plus(rules[1]).Plus(rules[2]), Fault: err, Added: b.added}
}

func (b *rulebook) change(scope string, change func(gate.Rules) gate.Rules) error {
	switch scope {
	case forProject:
		return b.project.Change(change)
	case forEverywhere:
		return b.config.ChangeRules(func(own config.Rules) config.Rules {
			return config.Rules(change(gate.Rules(own)))
		})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.session = change(b.session)
	return nil
}

func (b *rulebook) always(rules []string, lasting bool) error {
	scope := forSession
	if lasting {
		scope = forProject
	}
	return b.change(scope, func(old gate.Rules) gate.Rules { return old.Plus(gate.Rules{Allow: rules}) })
}

// edit carries out "allow RULE", "ask RULE", "deny RULE" or "remove RULE". The rule holds in scope unless a flag says otherwise.
func (b *rulebook) edit(argument, scope string) (string, error) {
	verb, text := slash.CutWord(argument)
	scopes := []string{forSession, forProject, forEverywhere}
	for _, named := range scopes {
		rest, before := strings.CutPrefix(text+" ", "--"+named+" ")
		if rest, after := strings.CutSuffix(strings.TrimSpace(rest), " --"+named); before || after {
			text = strings.TrimSpace(rest)
			scope, scopes = named, []string{named}
		}
	}
	// People quote a rule as they see it in config.toml.
	if inner := strings.Trim(text, `"'`); len(inner) == len(text)-2 && text[0] == text[len(text)-1] && !strings.ContainsAny(inner, `"'`) {
		text = inner
	}
	if text == "" || !slices.Contains([]string{"allow", "ask", "deny", "remove"}, verb) {
		return "", errors.New("usage: tools " + toolsUsage)
	}
	if verb == "remove" {
		return b.remove(text, scopes)
	}
	return b.add(verb, text, scope)
}

func (b *rulebook) add(verb, text, scope string) (string, error) {
	r, err := rule.Parse(text)
	if err == nil {
		err = r.Check(b.added)
	}
	if err != nil {
		return "", err
	}
	list := []string{r.String()}
	added := map[string]gate.Rules{"allow": {Allow: list}, "ask": {Ask: list}, "deny": {Deny: list}}[verb]
	if err := b.change(scope, func(old gate.Rules) gate.Rules { return old.Without(text).Plus(added) }); err != nil {
		return "", err
	}
	done := map[string]string{"allow": "Allowed", "ask": "Will ask about", "deny": "Denied"}[verb]
	where := map[string]string{forSession: "for this session", forProject: "in this project", forEverywhere: "everywhere"}[scope]
	message := fmt.Sprintf("%s %s %s.", done, r, where)
	policy := b.policy()
	among := func(list []string) bool { return gate.Rules{Deny: list}.Without(text).Count() < len(list) }
	switch {
	case verb != "deny" && among(policy.Deny):
		message += " A rule still denies it, and that wins."
	case verb == "allow" && among(policy.Ask):
		message += " A rule still asks about it, and that wins."
	case verb == "deny" && !among(policy.Deny), verb == "ask" && !among(policy.Ask):
		message += fmt.Sprintf(" A flag or /set replaces permissions.%s for now, so it is not yet in force.", verb)
	}
	return message, nil
}

func (b *rulebook) remove(text string, scopes []string) (string, error) {
	before, _ := b.scopes() // a damaged file fails below if it is to be changed
	removed := false
	for i, scope := range []string{forEverywhere, forProject, forSession} {
		if !slices.Contains(scopes, scope) || before[i].Without(text).Count() == before[i].Count() {
			continue
		}
		err := b.change(scope, func(old gate.Rules) gate.Rules {
			removed = removed || old.Without(text).Count() < old.Count()
			return old.Without(text)
		})
		if err != nil {
			return "", err
		}
	}
	if !removed {
		return "", fmt.Errorf("you have no rule %q to remove; one from a project's config.toml, .claude or a flag must be removed there", text)
	}
	return fmt.Sprintf("Removed the rule %s.", text), nil
}

func (b *rulebook) rows() ([][]string, error) {
	var rows [][]string
	rules, err := b.scopes()
	for i, scope := range []string{"settings", forProject, forSession} {
		for _, rule := range rules[i].Deny {
			rows = append(rows, []string{"deny", rule, scope})
		}
		for _, rule := range rules[i].Ask {
			rows = append(rows, []string{"ask", rule, scope})
		}
		for _, rule := range rules[i].Allow {
			rows = append(rows, []string{"allow", rule, scope})
		}
	}
	return rows, err
}
