package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"workbench/app/internal/gate/judge"
	"workbench/modes/prompt/tools"
)

// Risks are what a rule on risk can name.
var Risks = []string{"safe", "caution", "dangerous"}

// BuiltinTools has those that are switched off too.
var BuiltinTools = []string{
	"read_file", "write_file", "edit_file", "apply_diff", "list_dir", "grep", "repo_map", "shell", "shell_job", "run_code",
	"web_fetch", "web_search", "subagent", "read_block", "activate_skill", "workbench",
}

// Rule allows or denies calls: tool:NAME, category:NAME, risk:NAME, or a command's leading words.
type Rule struct {
	kind, name string
	words      []string
}

// ParseRule reads a rule as users write it.
func ParseRule(text string) (Rule, error) {
	kind, name, labelled := strings.Cut(strings.ToLower(text), ":")
	if kind, name = strings.TrimSpace(kind), strings.TrimSpace(name); !labelled {
		kind = "" // a program may be called tool or risk
	}
	if choices := map[string][]string{"category": categoryNames(), "risk": Risks}[kind]; choices != nil {
		if !slices.Contains(choices, name) {
			return Rule{}, fmt.Errorf("the rule %q needs a %s that is one of %s", text, kind, strings.Join(choices, ", "))
		}
		return Rule{kind: kind, name: name}, nil
	}
	if _, err := path.Match(name, ""); kind == "tool" && (err != nil || name == "") {
		return Rule{}, fmt.Errorf("the rule %q needs a tool's name, in which * stands for any text", text)
	} else if kind == "tool" {
		return Rule{kind: kind, name: name}, nil
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		var fields []string
		if err == nil {
			fields, err = expand.Fields(&expand.Config{NoUnset: true}, word)
		}
		if err != nil {
			return Rule{}, fmt.Errorf("the rule %q is not the plain words that begin a command: %w", text, err)
		}
		words = append(words, fields...)
	}
	// "git log *" is how other programs write "git log".
	for len(words) > 1 && words[len(words)-1] == "*" {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || strings.ContainsAny(words[0], ":*") || strings.Contains(text, "\x00") {
		return Rule{}, fmt.Errorf("the rule %q is not tool:NAME, category:NAME, risk:NAME or the words that begin a command", text)
	}
	return Rule{words: words}, nil
}

func categoryNames() []string {
	var names []string
	for _, category := range tools.Categories {
		names = append(names, string(category))
	}
	return names
}

func (r Rule) String() string {
	if r.kind != "" {
		return r.kind + ":" + r.name
	}
	quoted := make([]string, len(r.words))
	for i, word := range r.words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // it fails only on NUL, which no word holds
	}
	return strings.Join(quoted, " ")
}

// Check refuses a rule about a tool that is neither built in, nor among others, nor could be an MCP
// server's. A denial with a slip in it would deny nothing.
func (r Rule) Check(others []tools.Tool) error {
	exists := func(name string) bool {
		matched, _ := path.Match(r.name, name) // ParseRule has checked the pattern
		return matched
	}
	if r.kind != "tool" || strings.HasPrefix(r.name, "mcp") || strings.HasPrefix(r.name, "*") ||
		slices.ContainsFunc(BuiltinTools, exists) || slices.ContainsFunc(others, r.namesTool) {
		return nil
	}
	return fmt.Errorf("the rule %q names no tool; the built-in ones are %s", r, strings.Join(BuiltinTools, ", "))
}

// namesTool reports whether the rule is about every call of a tool.
func (r Rule) namesTool(tool tools.Tool) bool {
	matched, _ := path.Match(r.name, strings.ToLower(tool.Name)) // ParseRule has checked the pattern
	return r.kind == "tool" && matched || r.kind == "category" && r.name == string(tool.Category) || slices.Equal(r.words, []string{tool.Name})
}

func (r Rule) namesRisk(risk string) bool { return r.kind == "risk" && r.name == risk }

// covers reports whether a command starts with exactly the rule's words, as an allow rule must.
// "git stash" is too short to speak for a form that discards work.
func (r Rule) covers(part judge.Part) bool {
	return len(r.words) > 0 && len(part.Words) >= len(r.words) && slices.Equal(part.Words[:len(r.words)], r.words) &&
		(!part.Discards || len(r.words) > 2)
}

// catches is the looser match of a deny rule: the program may be named by its path, other flags may
// come between the words, and the rule's own flags may be anywhere. With guess, a word that is not
// known yet counts as the one that the rule wants.
func (r Rule) catches(part judge.Part, guess bool) bool {
	return slices.ContainsFunc(part.Commands(), func(words []string) bool { return r.catchesWords(words, guess) })
}

func (r Rule) catchesWords(words []string, guess bool) bool {
	if len(r.words) == 0 || len(words) == 0 || !strings.EqualFold(filepath.Base(r.words[0]), filepath.Base(words[0])) {
		return false
	}
	isFlag := func(word string) bool { return strings.HasPrefix(word, "-") }
	at := 1
	for _, want := range r.words[1:] {
		if isFlag(want) {
			if !hasFlag(words[1:], want) && (!guess || judge.Known(strings.Join(words, ""))) {
				return false
			}
			continue
		}
		for at < len(words) && words[at] != want && (isFlag(words[at]) || isFlag(words[at-1])) {
			at++
		}
		if guess && !judge.Known(strings.Join(words[:min(at+1, len(words))], "")) {
			return true
		}
		if at == len(words) || words[at] != want {
			return false
		}
		at++
	}
	return true
}

// hasFlag finds a long flag, or each letter of a short one.
func hasFlag(words []string, flag string) bool {
	letters := ""
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); word == flag || name == flag {
			return true
		} else if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") {
			letters += word[1:]
		}
	}
	return !strings.HasPrefix(flag, "--") && strings.Trim(flag[1:], letters) == ""
}
