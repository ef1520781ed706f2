package pane

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// sign is a character that a prompt may end in: $, #, %, >, or a symbol such as ❯.
const sign = `(?:[$#%>λ]|[^[:ascii:]\pL\pM\pZ])`

// shown is what a pane has at its cursor. A shell behind a relay, in an unfinished command, or in a `read`
// that uses its line editor leaves no other trace. So the screen may refuse, though it never admits.
type shown struct {
	// line ends at the cursor, and above is the row before it.
	line, above string
	// names are what prompts show: the user, the host, the program and the directory.
	names []string
}

func (p Pane) shown(ctx context.Context, s state) (shown, error) {
	const facts = "#{cursor_x} #{cursor_y} #{pane_width}\n#{host_short}\n#{b:pane_current_path}"
	out, err := tmux(ctx, "display-message", "-p", "-t", p.ID, facts, ";", "capture-pane", "-p", "-t", p.ID)
	lines := strings.Split(out, "\n")
	var x, y, width int
	_, _ = fmt.Sscan(lines[0], &x, &y, &width)
	if y+3 >= len(lines) {
		return shown{}, err
	}
	rows := append([]string{""}, lines[3:y+4]...)
	line, rows := ansi.Truncate(rows[y+1], x, ""), rows[:y+1]
	// Line editors wrap by themselves, unknown to tmux. A row with a gap is full only by its right prompt.
	wraps := func(row string) bool { return ansi.StringWidth(row) >= width-1 && !strings.Contains(row, "   ") }
	for !s.relayed() && len(rows) > 1 && wraps(rows[len(rows)-1]) && !matches(sign, line) {
		line, rows = rows[len(rows)-1]+line, rows[:len(rows)-1]
	}
	return shown{strings.TrimSpace(line), rows[len(rows)-1], []string{lines[1], lines[2], s.program, os.Getenv("USER")}}, err
}

// label is the start of the line, up to its first signs.
func (s shown) label() string {
	return regexp.MustCompile(`^.*?` + sign + `( *` + sign + `)*`).FindString(withoutAsides(s.line))
}

// busy knows text without a sign, a question, and how shells show `read` or an unfinished command.
func (s shown) busy() bool {
	const question = `(?i:[:?：？…]|[\[(]y(es)?/no?\S*[\])])$`
	const more = `^(\w+ )*(read|[bd]?quote|heredocd?|pipe|cmd(and|or|subst)|for|while|if|then|else|case|function|cursh|subsh)>$|^>$`
	continued := strings.HasPrefix(s.above, s.label()) && matches(`(\\|&&|\|)$`, s.above)
	return s.label() == "" || continued || matches(question+"|"+more, s.line)
}

// surelyPrompt reports whether the label has one of the names, or the user vouched for it with a $.
// Any other, such as "Name>" or "∙", could as well ask for more.
func (s shown) surelyPrompt() bool {
	return s.hasName(s.label()) || matches(`[@~]`, s.label()) || matches(sign+`.*\$$`, s.line)
}

func (s shown) hasName(text string) bool {
	return slices.ContainsFunc(s.names, func(name string) bool {
		return name != "" && matches(`(^|\PL)`+regexp.QuoteMeta(name)+`(\PL|$)`, text)
	})
}

// usualSign reports whether the label is one that many prompts have alone.
func (s shown) usualSign() bool {
	return matches(`^[$%❯❮➜λ╰└\p{Co}]|^[^\pL?…]*[$#%❯❮➜λ]$`, s.label())
}

// followsAnotherPrompt reports whether the label first came up in the pane's text after a command at some other
// prompt, which may well be unfinished. A command that sets the prompt, or starts the pane's program, does not count.
func (s shown) followsAnotherPrompt(text, program string) bool {
	label, usual := s.label(), s.usualSign()
	before, _, _ := strings.Cut("\n"+withoutAsides(afterLastCommand(text)), "\n"+label)
	var prompt, command string
	for _, found := range slices.Backward(regexp.MustCompile(`(?m)^(.*?`+sign+`+) +(\S.*)$`).FindAllStringSubmatch(before, -1)) {
		// Output looks like a prompt too often to count against a usual sign.
		if usual && matches(`[$#%>]$`, found[1]) && s.hasName(found[1]) || !usual && !matches(`\d%$`, found[1]) {
			prompt, command = found[1], found[2]
			break
		}
	}
	afterUnendedOutput := matches(`\w`+regexp.QuoteMeta(prompt)+`$`, label)
	changesPrompt := matches(`\b(PS1|PROMPT)=|fish_prompt|^(\S+ )?(\S*/)?`+regexp.QuoteMeta(program)+`( |$)`, command)
	return prompt != "" && !afterUnendedOutput && !changesPrompt
}

// unproven reports whether an unusual label stands in the pane's text once only, and after no command of ours.
func (s shown) unproven(text string) bool {
	return !s.usualSign() && afterLastCommand(text) == text && strings.Count("\n"+withoutAsides(text), "\n"+s.label()) < 2
}

// withoutAsides drops what stands in brackets: a prompt's mode, branch or environment, or a question's default.
func withoutAsides(text string) string {
	return regexp.MustCompile(`(?m)^((\(.*?\)|\[.*?\]) *)+| *(\(.*?\)|\[.*?\])`).ReplaceAllString(text, "")
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
