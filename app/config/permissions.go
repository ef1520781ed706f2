package config

import "slices"

// Permissions is the [permissions] section.
type Permissions struct {
	Mode       string   `toml:"mode" default:"default" choices:"ask,default,accept_edits,yolo" help:"How much the model may do unasked"`
	Allow      []string `toml:"allow" help:"Calls that run unasked: a command's leading words, tool:NAME, category:NAME, risk:NAME, Read(PATH) or Edit(PATH)"`
	Ask        []string `toml:"ask" help:"Calls that always ask, in yolo too, written as for allow"`
	Deny       []string `toml:"deny" help:"Calls that never run, written as for allow"`
	ArmSeconds int      `toml:"arm_seconds" default:"60" min:"1" max:"3600" help:"How long /arm lasts"`
}

// Rules are the lists of rules in one file.
type Rules struct{ Allow, Ask, Deny []string }

// ChangeRules rewrites the rules in the user's file. Those of the project and the session stay out of it.
func (c *Config) ChangeRules(change func(Rules) Rules) error {
	return c.change(func(s *state) error {
		return c.editFile(s, func(text string) string {
			var layers [layerCount]layer
			layers[userLayer], _ = parseFile(c.path, text) // its faults have been reported
			own := merge(layers).Permissions
			changed := change(Rules{Allow: own.Allow, Ask: own.Ask, Deny: own.Deny})
			write := func(name string, before, after []string) {
				if !slices.Equal(before, after) {
					text = setInText(text, key{"permissions", name}, Literal(after))
				}
			}
			write("allow", own.Allow, changed.Allow)
			write("ask", own.Ask, changed.Ask)
			write("deny", own.Deny, changed.Deny)
			return text
		})
	})
}

// keepGuards puts back the user's deny and ask rules. A project may add to those, but not take from them.
func (p *Permissions) keepGuards(own Permissions) {
	keep := func(rules, kept []string) []string {
		for _, rule := range kept {
			if !slices.Contains(rules, rule) {
				rules = append(slices.Clip(rules), rule)
			}
		}
		return rules
	}
	p.Ask, p.Deny = keep(p.Ask, own.Ask), keep(p.Deny, own.Deny)
}
