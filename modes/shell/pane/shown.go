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

// sign is a character that prompts end in: $, #, %, >, or a symbol such as ❯.
const sign = `(?:[$#%>λ]|[^[:ascii:]\pL\pM\pZ])`

// doubt returns the text before the cursor, and whether it is other than the shell's prompt. A shell behind
// a relay, or in a `read` that uses its line editor, leaves no other trace. So the screen may refuse, though it never admits.
func (p Pane) doubt(ctx context.Context, s state) (shown string, doubtful bool, err error) {
	shown, err = p.beforeCursor(ctx)
	if looksBusy(shown) {
		return shown, true, err
	}
	if s.relayed() {
		return shown, false, err
	}
	label := unexplainedLabel(shown, p.names(ctx))
	if label == "" {
		return shown, false, err
	}
	text, err := p.Text(ctx, maxOutput)
	return shown, followsAnotherPrompt(text, label, s.program), err
}

func (p Pane) beforeCursor(ctx context.Context) (string, error) {
	out, err := tmux(ctx, "display-message", "-p", "-t", p.ID, "#{cursor_x} #{cursor_y}", ";", "capture-pane", "-p", "-t", p.ID)
	rows := strings.Split(out, "\n")
	var x, y int
	if _, _ = fmt.Sscan(rows[0], &x, &y); y+1 >= len(rows) {
		return "", err
	}
	return strings.TrimSpace(ansi.Truncate(rows[y+1], x, "")), err
}

// names are what prompts show: the user, the host, the shell and the directory.
func (p Pane) names(ctx context.Context) []string {
	out, _ := p.Expand(ctx, "#{host_short}\n#{pane_current_command}\n#{b:pane_current_path}") // fewer names refuse more
	return append(strings.Split(out, "\n"), os.Getenv("USER"))
}

// looksBusy knows text without a prompt's sign, a question, and what shells show for `read` or an unfinished command.
func looksBusy(shown string) bool {
	const question = `(?i:[:?：？…]|[\[(]y(es)?/no?\S*[\])])`
	const more = `^(\w+ )*(read|[bd]?quote|heredocd?|pipe|cmd(and|or|subst)|for|while|if|then|else|case|function|cursh|subsh)>|^>`
	return !regexp.MustCompile(sign).MatchString(withoutAsides(shown)) || regexp.MustCompile(`(`+question+`|`+more+`)$`).MatchString(shown)
}

// unexplainedLabel is the start of a line, up to its sign, if that could as well ask for an answer, as "Name>" does.
// It is empty for a lone sign, for a start that has one of the names, and where the user vouched with a $.
func unexplainedLabel(shown string, names []string) string {
	shown = withoutAsides(shown)
	label := regexp.MustCompile(`^.*?` + sign + `+`).FindString(shown)
	vouched := label != shown && strings.HasSuffix(shown, "$")
	named := slices.ContainsFunc(names, func(name string) bool { return hasWord(label, regexp.QuoteMeta(name)) })
	if vouched || named || strings.ContainsAny(label, "@~") || !regexp.MustCompile(`[^\PLλ]|^>`).MatchString(label) {
		return ""
	}
	return label
}

// withoutAsides drops what stands in brackets: a prompt's mode, branch or environment, or a question's default.
func withoutAsides(text string) string {
	return regexp.MustCompile(`(?m)^((\(.*?\)|\[.*?\]) *)+| *(\(.*?\)|\[.*?\])`).ReplaceAllString(text, "")
}

// followsAnotherPrompt reports whether a label first came up after a command at some other prompt, which may
// well be running still. A command that sets the prompt or starts a shell does not count.
func followsAnotherPrompt(text, label, shell string) bool {
	before, _, _ := strings.Cut("\n"+withoutAsides(afterLastCommand(text)), "\n"+label)
	commands := regexp.MustCompile(`(?m)^.*?`+sign+` +(\S.*)$`).FindAllStringSubmatch(before, -1)
	if len(commands) == 0 {
		return false
	}
	return !hasWord(commands[len(commands)-1][1], `(PS1|PROMPT)=.*|fish_prompt|`+regexp.QuoteMeta(shell)+`( -\S+)*$`)
}

func hasWord(text, pattern string) bool {
	return pattern != "" && regexp.MustCompile(`(^|\PL)(`+pattern+`)(\PL|$)`).MatchString(text)
}
