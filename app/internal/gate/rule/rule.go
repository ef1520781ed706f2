// Package rule reads permission rules, and says which calls they are about. A hook's "if" is such a rule too.
package rule

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"workbench/modes/prompt/tools"
)

// Risks are what a rule on risk can name.
var Risks = []string{"safe", "caution", "dangerous"}

// Rule is about some calls. One of its ways to name them is set.
type Rule struct {
	text string
	// tools are patterns of tools' names.
	tools    []string
	category tools.Category
	risk     string
	// words begin a command, or with exact are all of it. line is a pattern of a whole command.
	words []string
	exact bool
	line  *regexp.Regexp
	// reads and edits are patterns of paths.
	reads, edits string
	domain       string
}

// String is the rule in its usual spelling.
func (r Rule) String() string { return r.text }

// Parse reads a rule as users write it. One that could match no call is an error.
func Parse(text string) (Rule, error) {
	r, err := parse(strings.TrimSpace(strings.Map(plainSpace, text)))
	if err != nil {
		return Rule{}, fmt.Errorf("the rule %q %w", text, err)
	}
	return r, nil
}

// plainSpace mends what pasting from a web page leaves in a rule.
func plainSpace(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

func parse(text string) (Rule, error) {
	if strings.Contains(text, "\x00") {
		return Rule{}, errNoRule
	}
	if name, rest, found := strings.Cut(text, "("); found && strings.HasSuffix(rest, ")") && !strings.ContainsAny(strings.TrimSpace(name), ` '"`) {
		return parseSpecified(strings.TrimSpace(name), strings.TrimSpace(strings.TrimSuffix(rest, ")")))
	}
	if names := toolsCalled(text); names != nil {
		return Rule{text: text, tools: names}, nil
	}
	if strings.HasPrefix(text, "mcp__") {
		return parseTool(text)
	}
	label, name, labelled := strings.Cut(strings.ToLower(text), ":")
	label, name = strings.TrimSpace(label), strings.TrimSpace(name)
	switch {
	case !labelled: // a program may be called tool or risk
	case label == "tool":
		return parseTool(name)
	case label == "category" && slices.Contains(tools.Categories, tools.Category(name)):
		return Rule{text: "category:" + name, category: tools.Category(name)}, nil
	case label == "category":
		return Rule{}, fmt.Errorf("needs a category that is one of %s", oneOf(tools.Categories))
	case label == "risk" && slices.Contains(Risks, name):
		return Rule{text: "risk:" + name, risk: name}, nil
	case label == "risk":
		return Rule{}, fmt.Errorf("needs a risk that is one of %s", oneOf(Risks))
	}
	words, err := parseWords(text)
	return Command(words), err
}

func oneOf[T ~string](choices []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", ")
}

var errNoRule = errors.New("is not tool:NAME, category:NAME, risk:NAME, Read(PATH), Edit(PATH) or the words that begin a command")

func parseTool(name string) (Rule, error) {
	if rest, isClaudes := strings.CutPrefix(strings.ToLower(name), "mcp__"); isClaudes {
		server, tool, named := strings.Cut(rest, "__")
		if !named && !strings.HasSuffix(server, "*") {
			tool = "*"
		}
		name = strings.TrimSuffix("mcp_"+server+"_"+tool, "_")
	}
	if _, err := path.Match(name, ""); err != nil || name == "" || strings.ContainsAny(name, ` ,|:;"'()`) {
		return Rule{}, errors.New("needs one tool's name, in which * stands for any text")
	}
	return Rule{text: "tool:" + name, tools: []string{name}}, nil
}

// parseSpecified reads Claude Code's form, Name(specifier).
func parseSpecified(name, specifier string) (Rule, error) {
	for _, known := range []string{"Bash", "Read", "Edit", "Write", "WebFetch"} {
		if strings.EqualFold(name, known) {
			name = known
		}
	}
	r := Rule{text: name + "(" + specifier + ")"}
	names := toolsCalled(name)
	domain, isDomain := strings.CutPrefix(strings.ToLower(specifier), "domain:")
	switch {
	case names == nil:
		return r, errNoRule
	case specifier == "" || specifier == "*":
		r.tools = names
	case strings.Contains(specifier, "),"):
		return r, errSeveral
	case name == "Bash":
		return r, r.setCommand(specifier)
	case name == "WebFetch" && isDomain:
		r.domain = strings.TrimSpace(domain)
		if _, err := path.Match(r.domain, ""); err != nil || r.domain == "" || strings.ContainsAny(r.domain, "/ ,") {
			return r, errors.New("needs one host's name after domain:")
		}
	case !slices.Contains([]string{"Read", "Edit", "Write"}, name):
		return r, errors.New("cannot be honoured: what may stand in brackets is Bash(COMMAND), Read(PATH), Edit(PATH) or WebFetch(domain:HOST)")
	case !doublestar.ValidatePattern(specifier) || strings.ContainsAny(specifier[:1], `!"'$`) || strings.Contains(specifier, ", "):
		return r, errors.New("needs one pattern of paths, such as ./secrets/** or *.key")
	case name == "Read":
		r.reads = specifier
	default:
		r.edits = specifier
	}
	return r, nil
}

// setCommand reads what stands in Bash(…): a whole command, in which * stands for any text.
func (r *Rule) setCommand(specifier string) (err error) {
	start := strings.TrimSuffix(strings.TrimSuffix(specifier, ":*"), " *")
	r.exact = start == specifier
	if !strings.Contains(start, "*") {
		r.words, err = parseWords(start)
	} else if strings.ContainsAny(start, "|;&<>") {
		err = errors.New("must be about one program, since each part of a command is judged by itself")
	}
	if err != nil || !strings.Contains(specifier, "*") {
		return err
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(start), " ")), `\*`, ".*")
	if strings.HasSuffix(specifier, ":*") {
		pattern += "([ :].*)?"
	} else if !r.exact {
		pattern += "( .*)?"
	}
	r.line, err = regexp.Compile("(?s)^" + pattern + "$")
	return err
}

var errSeveral = errors.New("seems to be several rules: write each by itself")

// typographic are what word processors make of quotes and hyphens.
const typographic = "‘’“”–—−"

func parseWords(text string) ([]string, error) {
	// "git log *" is how other programs write "git log".
	for strings.HasSuffix(text, " *") {
		text = strings.TrimRight(strings.TrimSuffix(text, "*"), " ")
	}
	var words []string
	afterComma := false
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		var fields []string
		if err == nil {
			fields, err = expand.Fields(&expand.Config{NoUnset: true}, word)
		}
		if err != nil {
			return nil, fmt.Errorf("is not the plain words that begin a command: %w", err)
		}
		unquoted := word.Lit()
		switch {
		case afterComma && !strings.HasPrefix(unquoted, "-"):
			return nil, errSeveral
		case strings.ContainsAny(unquoted, typographic):
			return nil, errors.New("has a typographic quote or dash, where a command has a plain one")
		case len(words) > 0 && strings.Contains(strings.ReplaceAll(unquoted, `\*`, ""), "*"):
			return nil, fmt.Errorf("has a * in a word: write Bash(%s) to let it stand for any text", text)
		}
		afterComma = strings.HasSuffix(unquoted, ",")
		words = append(words, fields...)
	}
	switch {
	case len(words) == 0 || words[0] == "" || strings.ContainsAny(words[0], ":*=$![") && words[0] != "[":
		return nil, errNoRule
	case strings.Contains(words[0], ","):
		return nil, errSeveral
	case strings.Contains(words[0], " ") && !strings.Contains(words[0], "/"):
		return nil, errors.New("has quotes that make several words one: leave them out")
	case words[0] == "git" && len(words) > 2 && strings.HasPrefix(words[1], "-"):
		return nil, errors.New("must name git's command right after git, and then holds whatever options come between")
	}
	return words, nil
}

// Command is the rule about the commands that begin with some words.
func Command(words []string) Rule {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // it fails only on NUL, which no word holds
		misread := strings.HasSuffix(word, ",") || strings.ContainsAny(word, typographic) ||
			i == 0 && (toolsCalled(word) != nil || strings.HasPrefix(word, "mcp__"))
		if misread && quoted[i] == word {
			quoted[i] = "'" + word + "'"
		}
	}
	return Rule{text: strings.Join(quoted, " "), words: words}
}

// Check refuses a rule about a tool that is neither built in, nor among others, nor could be an MCP
// server's. A denial with a typo in it would deny nothing.
func (r Rule) Check(others []tools.Tool) error {
	mayBeMCP := func(pattern string) bool {
		return strings.HasPrefix(pattern, "mcp_") || strings.HasPrefix(pattern, "mcp*") || pattern[0] == '*'
	}
	if r.tools == nil || mayBeMCP(r.tools[0]) || slices.ContainsFunc(BuiltinTools, r.matchesName) || slices.ContainsFunc(others, r.NamesTool) {
		return nil
	}
	return fmt.Errorf("the rule %q names no tool; the built-in ones are %s", r, strings.Join(BuiltinTools, ", "))
}
