package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"workbench/kernel/sys/textfile"
)

// Rules are lists of rules as text.
type Rules struct {
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// Plus is both sets of rules together.
func (r Rules) Plus(other Rules) Rules {
	return Rules{slices.Concat(r.Allow, other.Allow), slices.Concat(r.Deny, other.Deny)}
}

// Without is the rules but for one, however that is written.
func (r Rules) Without(text string) Rules {
	rule, err := ParseRule(text)
	same := func(other string) bool {
		parsed, otherErr := ParseRule(other)
		return other == text || err == nil && otherErr == nil && parsed.String() == rule.String()
	}
	return Rules{slices.DeleteFunc(slices.Clone(r.Allow), same), slices.DeleteFunc(slices.Clone(r.Deny), same)}
}

// Count is how many rules there are.
func (r Rules) Count() int { return len(r.Allow) + len(r.Deny) }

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
