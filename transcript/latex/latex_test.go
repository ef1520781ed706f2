package latex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func TestInline(t *testing.T) {
	for source, want := range map[string]string{
		`\alpha^2+\beta_{i}\le -1`:                   "α² + βᵢ ≤ -1",
		`x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}`:       "x = (-b ± √(b² - 4ac))/(2a)",
		`\frac{1}{n}\sum_{i=1}^{n}(y_i-\hat{y}_i)^2`: "(1/n) ∑ᵢ₌₁ⁿ (yᵢ - y\u0302ᵢ)²",
		`3\frac12 x`:                                  "3(1/2)x",
		`\frac{a}{b}^2`:                               "(a/b)²",
		`\frac{\frac{a}{b}}{\frac{c}{d}}`:             "(a/b)/(c/d)",
		`{a+b}^2`:                                     "(a + b)²",
		`\sqrt{2}x + e^{i\pi} y`:                      "√2 x + e^(iπ) y",
		`O(n \log n), \sin(x)`:                        "O(n log n), sin(x)",
		`x \in \mathbb{R}^{n} \text{ for all } n`:     "x ∈ ℝⁿ for all n",
		`\begin{pmatrix}1&2\\3&4\end{pmatrix}`:        "(1, 2; 3, 4)",
		`\left(\frac{a}{b}\right)^{-1} = 1{,}000\,\%`: "(a/b)⁻¹ = 1,000 %",
		`1,000 + f(1,2)`:                              "1,000 + f(1,2)",
	} {
		got, ok := Inline(source)
		assert.True(t, ok, source)
		assert.Equal(t, want, got)
	}
}

func TestAMatrixHasALineForEachRow(t *testing.T) {
	lines, ok := Display(`A = \left[\begin{matrix}1 & x^{2}\\30 & 4\\5 & 6\end{matrix}\right]`)
	require.True(t, ok)
	assert.Equal(t, []string{"    ⎡1   x²⎤", "A = ⎢30  4 ⎥", "    ⎣5   6 ⎦"}, lines)
}

func TestWhatUnicodeCannotShowIsRefused(t *testing.T) {
	for _, source := range []string{``, `\unknown x`, `\frac{a}`, `{x`, `x}`, `x^`, `\overline{AB}`, `\begin{tikzcd}x\end{tikzcd}`, strings.Repeat("{", 1000)} {
		_, ok := Inline(source)
		assert.False(t, ok, source)
	}
}

func TestNoOperandIsLost(t *testing.T) {
	pieces := []string{"q", "q", "{q}", "{", "}", "^", "_", "+", "&", `\\`, `\frac `, `\sqrt `, "[", "]", `\left(`, `\right)`, `\begin{bmatrix}`, `\end{bmatrix}`, `\text{q}`, `\hat `, `\,`, `\`}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 10).Draw(t, "pieces"), "")
		want := strings.Count(source, "q") - strings.Count(source, "sqrt")
		if text, ok := Inline(source); ok && !strings.Contains(source, `\\sqrt`) {
			lines, _ := Display(source)
			require.Equal(t, want, strings.Count(text, "q"))
			require.Equal(t, want, strings.Count(strings.Join(lines, ""), "q"))
		}
	})
}
