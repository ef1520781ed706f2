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

const taxiScript = `
import numpy as np, pandas as pd
random, n = np.random.default_rng(1), 1_000_000
km, night = random.gamma(4, 2, n).round(1), random.random(n) < .3
fare = ((3 + 2 * km) * np.where(night, 1.5, 1) + random.normal(size=n)).round(2)
trips = pd.DataFrame({
    "city": pd.Categorical.from_codes(random.integers(0, 3, n), ["Oslo", "Bergen", "Tromsø"]),
    "night": night, "km": km, "fare": fare, "tip": (fare * random.random(n) / 5).round(1)})
`

// The model's words are scripted. All else in the picture is the real program.
func TestPicture(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	h.Write("taxi.py", taxiScript)
	h.Write("matplotlibrc", "figure.figsize: 6.2, 2.9\nfigure.dpi: 126\nfigure.constrained_layout.use: True\n")
	h.Model.Script(scripted.Reply{Text: "The upper band is the **night tariff**: about $1.5 \\times$ the day's fare for the same distance. To check:\n\n" +
		"```python\n(trips.fare / trips.km).groupby(trips.night).median()  # per km\n```\n"})
	s := h.StartSized(140, 36)
	run(s, 0, "from taxi import trips", "!wc -l taxi.py", `trips[:900].plot.scatter("km", "fare", c="tip", s=9);`)
	s.OfferSixel()
	s.Key("alt-p")
	run(s, 3, "why are there two bands?")
	s.Submit("/view trips")
	s.WaitFor("1,000,000 rows")
	s.Type("zlllssd")
	s.WaitFor("fare ↓", "distinct", "━━")
	s.WaitGone("⋯")
	s.Until("highlighting", func(string) bool { return s.StyleOf("# per km").Fg != vt.Color(0) })
	s.Until("the plot above its caption", func(string) bool {
		_, caption := s.Find("png ")
		sent := s.Sixels()
		return len(sent) == 1 && sent[0].Cell.Y+(sent[0].Bounds().Dy()+19)/20 == caption
	})
	require.Contains(t, h.LastRequest(), "image/png")
	if *pictures != "" {
		s.Picture(filepath.Join(*pictures, "screen-dark.png"), true)
		dark := s.StyleOf("›››")
		s.Type("\x1b]11;rgb:ffff/ffff/ffff\a")
		s.Until("the light theme", func(string) bool { return s.StyleOf("›››") != dark })
		s.Picture(filepath.Join(*pictures, "screen-light.png"), false)
	}
}
