package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/gate/rule"
	"workbench/kernel/sys/textfile"
)

// Rules are lists of rules as text.
type Rules struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// Plus is both sets of rules together.
func (r Rules) Plus(other Rules) Rules {
	return Rules{Allow: slices.Concat(r.Allow, other.Allow), Ask: slices.Concat(r.Ask, other.Ask), Deny: slices.Concat(r.Deny, other.Deny)}
}

// Without is the rules but for one, however that is written.
func (r Rules) Without(text string) Rules {
	unwanted, err := rule.Parse(text)
	same := func(other string) bool {
		parsed, otherErr := rule.Parse(other)
		return other == text || err == nil && otherErr == nil && parsed.String() == unwanted.String()
	}
	without := func(list []string) []string { return slices.DeleteFunc(slices.Clone(list), same) }
	return Rules{Allow: without(r.Allow), Ask: without(r.Ask), Deny: without(r.Deny)}
}

// Count is how many rules there are.
func (r Rules) Count() int { return len(r.Allow) + len(r.Ask) + len(r.Deny) }

// parsed leaves out the rules that cannot be read, which Policy.Check names.
func parsed(texts []string) (rules []rule.Rule) {
	for _, text := range texts {
		if r, err := rule.Parse(text); err == nil {
			rules = append(rules, r)
		}
	}
	return rules
}

// ProjectRules keeps the rules for one project among the user's own files, where neither the model nor
// the repository can change them.
type ProjectRules struct{ Data, Project string }

type projectFile struct {
	Project string `json:"project"`
	Rules
}

func (p ProjectRules) path() string {
	return filepath.Join(p.Data, "rules", fmt.Sprintf("%x.json", sha256.Sum256([]byte(p.Project))))
}

// Load reads the rules.
func (p ProjectRules) Load() (Rules, error) {
	text, err := textfile.Read(p.path())
	if err != nil && !textfile.Missing(err) {
		return Rules{}, err
	}
	return p.decode(text)
}

func (p ProjectRules) decode(text string) (Rules, error) {
	var file projectFile
	if strings.TrimSpace(text) != "" {
		if err := json.Unmarshal([]byte(text), &file); err != nil {
			return Rules{}, fmt.Errorf("%s: %w", p.path(), err)
		}
	}
	return file.Rules, nil
}

// Change rewrites the rules in one step.
func (p ProjectRules) Change(change func(Rules) Rules) error {
	return textfile.Update(p.path(), func(text string) (string, error) {
		rules, err := p.decode(text)
		if err != nil {
			return "", err
		}
		data, err := json.MarshalIndent(projectFile{p.Project, change(rules)}, "", "  ")
		return string(data) + "\n", err
	})
}
