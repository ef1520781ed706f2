package pane

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func doubted(text string) bool {
	line := lastLine(text)
	s := shown{line, lastLine(strings.TrimSuffix(text, line)), []string{"box", "bash", "my-app", ""}}
	return s.busy() || !s.surelyPrompt() && s.followsAnotherPrompt(text, "bash")
}

func TestUsualPromptsAreNotDoubted(t *testing.T) {
	for _, prompt := range []string{
		"$", "#", "❯", "λ", "╰─$", "box%", "bash-5.2$", "me@host:/srv$", "[me@host srv]$", "~/src>", "(venv) $", "[12:01]$",
		"➜  my-app git:(main) ✗", "my-app on main ❯", "\ue0b6 srv \ue0b0", "me@host ~/s/app (main) [1]>", "$ half typed", "Name> $", "⬢ [Docker] ❯",
	} {
		assert.False(t, doubted("old$ ls\n"+prompt), prompt)
	}
}

func TestALabelIsAPromptUnlessAnotherLedToIt(t *testing.T) {
	for text, doubt := range map[string]bool{
		"work>":                                            false,
		"Welcome\nwork> ls":                                false,
		"work> cat notes\n$ make\nwork>":                   false,
		"$ export PS1='work> '\nwork>":                     false,
		"box% exec bash -l\nwork>":                         false,
		"$ . enter\n[wb-1a exit 0]\nwork>":                 false,
		"work> . activate\n(venv) work [1]>":               false,
		"$ setup\nGo on (50% done)":                        true,
		"$ printf abc\nabc$":                               false,
		"Disk: 45% of 9 GB\nwork>":                         false,
		"🚀 ls\na b\n🚀":                                     false,
		"❯ echo it's\n∙":                                   true,
		"➜ rm -r old \\\n➜":                                true,
		"$ setup\n📝 Message: fix typo":                     true,
		"$ setup\n==> Install to: /opt/x":                  true,
		"box% select x in a b; do :; done\n1) a  2) b\n?#": true,
		"me@box:~$ setup\nYour name\n❯":                    true,
		"me@box:~$ bash\nmy-app on \ue0a0 main\n❯":         false,
		"$ setup\nName>":                                   true,
		"$ setup\nHello\nName> typed /a@b":                 true,
		"$ setup\nPush to [~/box]>":                        true,
		"❯ calc\n>> 1+1\n2\n>>":                            true,
		"➜  my-app menu\nChoice →":                         true,
		"work> setup\nTicket #":                            true,
		"$ setup\nPrice $":                                 true,
		"$ setup\nGröße":                                   true,
		"$ setup\n名前：":                                     true,
		"$ . bash-helpers; setup\nName>":                   true,
		"[wb-1a exit 0]\nwork> setup\nName>":               true,
		"$ PS1='work> '\nwork> setup\nworkspace>":          true,
	} {
		assert.Equal(t, doubt, doubted(text), text)
	}
}
