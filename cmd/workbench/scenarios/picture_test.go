package scenarios

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/transcript/vt"
)

var pictures = flag.String("pictures", "", "the folder to save the README's pictures in")

// The model's words are scripted. All else in the picture is the real program.
func TestPicture(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	h.Write("rain.csv", "month,mm\nJan,81\nFeb,59\nMar,n/a?\n")
	h.Model.Script(
		scripted.Reply{Calls: []scripted.Call{{Name: "grep", Args: `{"pattern":"n/a","path":"rain.csv"}`}}},
		scripted.Reply{Text: "March holds `n/a?`, so pandas read **the whole column as text**.\nTell it what a missing value looks like:\n\n" +
			"```python\nrain = pd.read_csv(\"rain.csv\", na_values=[\"n/a?\"])\nrain.mm.mean()  # 70.0\n```\n"})
	s := h.StartSized(112, 32)
	run(s, 0, `import pandas as pd; rain = pd.read_csv("rain.csv"); rain`, "!seq 400", "!wc -l rain.csv snow.csv", "rain.mm.sum()")
	s.Key("ctrl-T", "shift-up", "shift-up", "shift-up", "h", "esc", "alt-p")
	run(s, 4, "why is the sum so strange?")
	s.Key("F3", "i")
	s.WaitFor("5 › why is", "na_values", "hidden", "F6")
	s.Until("highlighting", func(string) bool { return s.StyleOf("# 70.0").Fg != vt.Color(0) })
	require.Contains(t, h.LastRequest(), "8159n/a?")
	if *pictures != "" {
		s.Picture(filepath.Join(*pictures, "screen-dark.png"), true)
		dark := s.StyleOf("›››")
		s.Type("\x1b]11;rgb:ffff/ffff/ffff\a")
		s.Until("the light theme", func(string) bool { return s.StyleOf("›››") != dark })
		s.Picture(filepath.Join(*pictures, "screen-light.png"), false)
	}
}
