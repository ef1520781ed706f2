package latex

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func TestMathMLHasTheShapeOfItsSource(t *testing.T) {
	plumbing := regexp.MustCompile(`</?(math|mrow|mi|mn|mo)\b[^>]*>| \w+="[^"]*"`)
	for source, want := range map[string]string{
		`\frac12 - 3.5`:       "<mfrac>12</mfrac>−3.5",
		`\text{5\%$x$}`:       "<mtext>5%</mtext>x<mtext></mtext>",
		`x^23`:                "<msup>x2</msup>3",
		`\sum_{i=1}^n a_i'`:   "<munderover>∑i=1n</munderover><msubsup>ai′</msubsup>",
		`\sqrt[3]{\mathbb R}`: "<mroot>ℝ3</mroot>",
		`\text{<b>} < 1`:      "<mtext>&lt;b&gt;</mtext>&lt;1",
		`\begin{bmatrix}a & b \\ c & d\\\end{bmatrix}`: "[<mtable><mtr><mtd>a</mtd><mtd>b</mtd></mtr><mtr><mtd>c</mtd><mtd>d</mtd></mtr></mtable>]",
	} {
		markup, ok := MathML(source, true)
		assert.True(t, ok, source)
		assert.Equal(t, want, plumbing.ReplaceAllString(markup, ""))
	}
	for _, source := range []string{`\unknown`, `{x`, `x^`, "", strings.Repeat("{", 5000), strings.Repeat(`a\over `, 1000)} {
		_, ok := MathML(source, false)
		assert.False(t, ok, source)
	}
}

func TestMathMLIsWellFormedAndLetsNoTagThrough(t *testing.T) {
	token := rapid.SampledFrom(strings.Fields(`x 1 { } ^ _ & \\ ' " <img> \text{<img>} \frac \left \right \big \not \sqrt [ ] \over \begin{array}{"<img>} \end{array}`))
	rapid.Check(t, func(t *rapid.T) {
		markup, _ := MathML(strings.Join(rapid.SliceOf(token).Draw(t, "tokens"), " "), false)
		require.NoError(t, xml.Unmarshal([]byte(markup), new(struct{})))
		require.NotContains(t, markup, "<img")
	})
}
