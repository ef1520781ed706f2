package vi

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
	"workbench/transcript"
	"workbench/ui/field"
)

const escape = '\x1b'

func editing(text string, at int) *Editor {
	f := &field.Field{}
	f.Set(text, nil)
	e := New(f)
	e.Escape()
	e.place(at)
	return e
}

func press(e *Editor, keys string) {
	for _, key := range keys {
		switch {
		case key == escape:
			e.Escape()
		case e.Mode() == Insert:
			e.field.Type(string(key))
		default:
			e.Key(string(key))
		}
	}
}

// shown is the text with a bar before the caret.
func shown(e *Editor) string {
	return e.field.Text()[:e.field.Cursor()] + "|" + e.field.Text()[e.field.Cursor():]
}

func TestCommands(t *testing.T) {
	for _, test := range []struct{ before, keys, after string }{
		{"|one two three", "cwuno dos\x1bw.u", "uno dos |two three"},
		{"|one two three", "d2wuu", "|one two three"},
		{"|a\nb\nc", "Vj>j.", "    a\n        |b\n    c"},
		{"|one two", "yiwwviwp0P", "tw|oone one"},
		{"f(a, |b)", "vi(c1\x1b", "f(|1)"},
		{"a\n\n|b\nc\n\nd", "dap", "a\n\n|d"},
		{"|👩‍💻é!", "x~", "É|!"},
		{"|ab", "d\x1bvrx", "|xb"},
		{"|ab", `"ayl"ap`, "a|ab"},
		{"|", "xpddJ~daw%.{}", "|"},
	} {
		e := editing(strings.Replace(test.before, "|", "", 1), strings.Index(test.before, "|"))
		press(e, test.keys)
		if strings.HasSuffix(test.keys, "uu") {
			e.Redo()
		}
		assert.Equal(t, test.after, shown(e), "%q on %q", test.keys, test.before)
	}
}

func TestAPasteThatIsMovedIsStillAPaste(t *testing.T) {
	e := editing("a", 0)
	press(e, "o")
	e.field.Paste("!`rm x`")
	press(e, "\x1bddPgUU")
	assert.Equal(t, "!`RM X`\na", e.field.Text())
	assert.Contains(t, e.field.Pasted(), transcript.Span{Start: 0, End: 7})
}

func pick(random *rand.Rand, choices string) string {
	all := strings.Fields(choices)
	return all[random.IntN(len(all))]
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range 3 + random.IntN(14) {
		text.WriteString(pick(random, `a foo Bar x_1 naïve , -> f(x) (a,(b)) [x] "hi" 'a' {x}`))
		text.WriteString([]string{"", " ", " ", " ", "  ", "\n", "\n  ", "\n\n", " \n"}[random.IntN(9)])
	}
	return text.String() + "end"
}

func randomCommand(random *rand.Rand) string {
	count := strings.Trim(pick(random, "- - - 2 3"), "-")
	motion := count + pick(random, "h l j k w W b B e E ge gE $ ^ gg G fa Fo t( Tx ; , { } + - |")
	if random.IntN(10) == 0 {
		motion = pick(random, "0 %")
	}
	object := pick(random, `iw aw iW aW i( ab i[ a{ i" a" i'`)
	switch random.IntN(9) {
	case 0, 1, 2:
		return motion
	case 3, 4:
		return pick(random, "d d c y gU g~ > <") + motion
	case 5:
		return pick(random, "d c y") + object
	case 6:
		return pick(random, "v V") + pick(random, "h l j k w b e $ 0 2w") + pick(random, "d c y ~ U > J rz")
	}
	return count + pick(random, "x X D s S C dd cc yy Y >> << p P J ~ rz i a I A o O . . .")
}

const oracleScript = `
set nocompatible encoding=utf-8 autoindent expandtab shiftwidth=4 nojoinspaces cpoptions+=% belloff=all
let results = []
for trial in json_decode(readfile('trials.json')[0])
  %delete _
  call setline(1, split(trial.Text, "\n", 1))
  call cursor(1, 1)
  execute "normal! iqq\<Esc>0fq02x"
  let states = []
  for keys in trial.Keys
    execute 'silent! normal! ' . keys
    let lines = getline(1, '$')
    let line = lines[line('.') - 1]
    let lines[line('.') - 1] = strpart(line, 0, col('.') - 1) . '|' . strpart(line, col('.') - 1)
    call add(states, join(lines, "\n"))
  endfor
  call add(results, states)
endfor
call writefile([json_encode(results)], 'results.json')
qall!
`

type trial struct {
	Text         string
	Keys, states []string
}

// newTrial makes up commands, and notes what the editor makes of each.
func newTrial(random *rand.Rand) trial {
	made := trial{Text: randomText(random)}
	e := editing(made.Text, 0)
	press(e, "iqq\x1b0fq02x")
	for range 10 {
		keys := randomCommand(random)
		if differsOnPurpose(e, keys) {
			continue
		}
		press(e, keys)
		if e.Mode() == Insert {
			press(e, "new\x1b")
			keys += "new"
		}
		made.Keys = append(made.Keys, keys+"\x1b")
		made.states = append(made.states, shown(e))
	}
	return made
}

// differsOnPurpose leaves out the corners in which vim is not copied.
func differsOnPurpose(e *Editor, keys string) bool {
	t, at := e.text(), e.field.Cursor()
	c, _ := parse(keys, false)
	if c.name == "." {
		if e.last.sized {
			return true
		}
		c = e.last.command
		if count, _ := cutCount(keys); count > 0 {
			c.count = count
		}
	}
	switch onLastLine := t.lineEnd(at) == len(t); {
	case (c.name == "i" || c.name == "a") && c.operator != "":
		// Vim's words run on into the next line, and its counts on objects have special cases.
		return t.endsLine(t.afterBlanks(at)) || c.count > 1
	case onLastLine && (c.name == "J" || c.name == "{" && t.lineStart(at) == 0):
		// Vim moves the caret for a J that joins nothing, and takes { for } in a text of one line.
		return true
	}
	trying := editing(string(t), at)
	trying.lastFind, trying.column = e.lastFind, e.wantedColumn()
	s, found := trying.operand(c)
	if found && s.start == 0 && c.count > 1 && strings.ContainsAny(c.name, "bBeE") {
		return true // some counts that run past the start fail in vim
	}
	// Vim changes the case of a character that a motion of no length did not take.
	return strings.HasPrefix(c.operator, "g") && found && s.start == s.end
}

func TestTheEditorAgreesWithVim(t *testing.T) {
	vim := need.Program(t, "vim")
	random := rand.New(rand.NewPCG(19, 1))
	trials := make([]trial, 1500)
	for i := range trials {
		trials[i] = newTrial(random)
	}
	dir := t.TempDir()
	encoded, err := json.Marshal(trials)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "trials.json"), encoded, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "oracle.vim"), []byte(oracleScript), 0o600))
	oracle := exec.CommandContext(t.Context(), vim, "-u", "NONE", "-i", "NONE", "-n", "-es", "-S", "oracle.vim")
	oracle.Dir, oracle.Env = dir, []string{"HOME=" + dir}
	said, _ := oracle.CombinedOutput() // any command that fails sets its status
	encoded, err = os.ReadFile(filepath.Join(dir, "results.json"))
	require.NoError(t, err, "%s", said)
	var results [][]string
	require.NoError(t, json.Unmarshal(encoded, &results))
	var differences []string
	for i, made := range trials {
		before := "|" + made.Text
		for step, want := range results[i] {
			if got := made.states[step]; got != want {
				differences = append(differences, fmt.Sprintf("%q after %q\n\tfrom %q\n\t got %q\n\twant %q", made.Keys[step], made.Keys[:step], before, got, want))
				break
			}
			before = want
		}
	}
	if differences != nil {
		t.Errorf("%d trials differ:\n%s", len(differences), strings.Join(differences[:min(len(differences), 10)], "\n"))
	}
}
