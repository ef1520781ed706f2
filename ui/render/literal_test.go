package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/transcript"
)

// unmarkedCode is what replies hold without backticks.
var unmarkedCode = []string{
	"__init__.py", "pkg/__main__.py", "obj.__dict__", "__name__", "_private", "snake_case_name", "*args", "**kwargs", "f(*a, **b)",
	"2*3*4", "a*b", "x**2", "(a+b)*(c+d)", "2 * 3", "count(*)", "*.py", "src/*.go", "**/*.ts", "src/**/test", ".*foo.*", `"*"`, "SELECT *",
	"~/a", "~5", "HEAD~1", "5~10", `\\host\share`, `C:\Users\me`, `\d+\.\d+`, `a\"b`, "a|b", "a || b", "List<T>", "<div>", "a<b", "x->y",
	"table[i](x)", "grid[0][1]", "[0, 1)", "a&b", "AT&T", "?a=1&copy=2", "$5", "$6.50", "$HOME/$USER", "$PATH:$HOME", "${x}", "$(pwd)", "$$", "$1", "$?",
	"#1", "C#", "a@b.org", "https://e.org/a_b_c", "and", "漢字",
}

func TestAReplyLosesNoCharacters(t *testing.T) {
	places := []string{"so @ too", "- so @ too", "> so @ too", "## so @ too", "| a | b |\n|---|---|\n| 1 | so @ too |", "| a | b |\n|---|---|\n| `so @ too` | 2 |"}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(unmarkedCode), 1, 6).Draw(t, "words"), " ")
			source := strings.Replace(rapid.SampledFrom(places).Draw(t, "place"), "@", text, 1)
			require.Contains(t, drawn(t, transcript.Reply, source, 400), "so "+text+" too", source)
		}
	})
}

func TestMarkupThatWouldHideText(t *testing.T) {
	for source, want := range map[string]string{
		"| `a|b` | c |\n|-|-|\n| `x | y` | `p \\| q` |": "a|b    c\n─────  ─────\nx | y  p | q",
		"make \\\nall":                        "make \\\nall",
		"[note]: careful":                     "[note]: careful",
		`[a](https://e.org "its title")`:      "a (https://e.org its title)",
		"3. a\n7. b":                          "3. a\n7. b",
		"1. a\n1. b":                          "1. a\n2. b",
		"```py title=a.py\nx\n```":            "  py title=a.py\n  x",
		"Use <br> to break":                   "Use <br> to break",
		`\&amp; &amp; 1\. \*`:                 `&amp; & 1\. *`,
		`1\. no list`:                         "1. no list",
		"**a** *b* _c_ ~~d~~ ***e*** (**f**)": "a b c d e (f)",
		"**Note:** **`x`**, __two words__, **src/**, 漢**字**漢": "Note: x, two words, src/, 漢字漢",
	} {
		assert.Equal(t, want, drawn(t, transcript.Reply, source, 60))
	}
}

func TestMaths(t *testing.T) {
	for source, want := range map[string]string{
		`So $\alpha_1 + x^2$ and \(n\), or $a*b*c$.`:        "So α₁ + x² and n, or a*b*c.",
		"Pay $5 or 6$, 7$/8$.":                              "Pay $5 or 6$, 7$/8$.",
		"It costs $5 and $6, or $7-$8.":                     "It costs $5 and $6, or $7-$8.",
		`$\weird{a_1} *b* \{$ stays`:                        `$\weird{a_1} *b* \{$ stays`,
		"`$x^2$` \\$x^2\\$ \\[1\\]":                         "$x^2$ $x^2$ [1]",
		"Then\n$$\na\n- \\frac{1}{2}\n$$\nends":             "Then\n\n  a - 1/2\n\nends",
		`\[ \begin{bmatrix}1 & 2\\3 & 4\end{bmatrix} \]`:    "  ⎡1  2⎤\n  ⎣3  4⎦",
		"- a\n  $$x_1$$\n- b":                               "• a\n    x₁\n• b",
		"$$\n\\weird\n$$":                                   "  $$\n  \\weird\n  $$",
		"| a |\n|-|\n| $\\sigma^2$ |\n\n$$\nx^2\n\nstreams": "a\n──\nσ²\n\n  $$\n  x^2\n\nstreams",
	} {
		assert.Equal(t, want, drawn(t, transcript.Reply, source, 60))
	}
}

func TestAWideTableOfAKernelShowsTheColumnsThatFit(t *testing.T) {
	const table = "|  | price<br>min | price<br>max | third | … 40 columns | last |\n|-|-|-|-|-|-|\n| 0 | a  b | 2 | 3 | ... | 4 |"
	assert.Equal(t, "   price  price\n   min    max\n─  ─────  ─────\n0  a  b   2\n… 42 more columns", drawn(t, transcript.Display, table, 20))
	assert.Contains(t, drawn(t, transcript.Display, table, 60), "… 40 columns  last")
}
