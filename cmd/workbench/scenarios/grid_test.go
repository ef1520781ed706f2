package scenarios

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

const tripsScript = `
import numpy as np, pandas as pd
random, n = np.random.default_rng(1), 50_000
trips = pd.DataFrame({
    "start": pd.date_range("2026-01-01", periods=n, freq="7min", tz="Europe/Oslo"),
    "city": pd.Categorical(random.choice(["Oslo", "Bergen", "Tromsø", "東京", None], n, p=[.5, .25, .1, .1, .05])),
    "riders": random.integers(1, 5, n), "km": random.gamma(3, 2, n), "fare": random.gamma(9, 20, n).round(2),
    "paid": random.random(n) > .1, "tip": np.where(random.random(n) > .7, np.nan, random.random(n).round(1) * 20),
    "note": random.choice(["", "left a bag\nin the boot", "\x1b[31mred\x07", "went the long way " * 30 + "home"], n),
    "stops": [[k % 7, k % 3] for k in range(n)], **{f"sensor_{k}": random.normal(size=n) for k in range(12)}})
trips.loc[41_000, "note"] = "a needle"
summary = trips.groupby(["city", "paid"])[["km", "fare", "tip"]].agg(["mean", "max"])
`

func withTrips(t *testing.T, columns, rows int) (*drive.Home, *drive.Screen) {
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	h.Write("trips.py", tripsScript)
	s := h.StartSized(columns, rows)
	run(s, 0, "from trips import trips, summary")
	return h, s
}

func TestGridExploresAFrameAndTellsTheModelOnlyWhatIsAttached(t *testing.T) {
	t.Parallel()
	h, s := withTrips(t, 120, 30)
	s.Type(`trips.groupby("rid` + "\t")
	s.WaitFor(`trips.groupby("riders`)
	s.Key("ctrl-U")
	s.Type("/view trips.rid\t")
	s.WaitFor("/view trips.riders")
	s.Key("ctrl-U")
	s.Submit("/view trips")
	s.WaitFor("50,000 rows × 21 columns", "2026-01-01 00:07:00+01:00", "row 1 · start")
	s.Type("G$")
	s.WaitFor("row 50,000 · sensor_11", "49999 │")
	s.Type("/NEEDLE\r")
	s.WaitFor("row 41,001 · note: a needle")
	s.Type("/long way\r")
	s.WaitFor("note: went")
	s.Key("enter")
	s.WaitFor("home", "note · row")
	s.Type("qc")
	s.WaitFor("Go to a column")
	s.Type("riders\r")
	s.WaitFor("· riders: ")
	s.Type("fmany\r")
	s.WaitFor(`riders holds numbers, and "many" is not one`)
	s.Key("ctrl-U")
	s.Type("> 3\rlssd")
	s.WaitFor("of 50,000 rows", "riders > 3 · km ↓", "distinct", "━━")
	s.Type("d-")
	s.WaitFor("1 hidden")

	s.Type("vja")
	s.WaitFor("From trips, rows 1 to 2 (riders > 3 · km ↓)")
	h.Model.Script(scripted.Reply{Text: "No."})
	run(s, 1, "are these odd?")
	require.Contains(t, h.LastRequest(), "```csv")
	require.NotContains(t, h.LastRequest(), "needle")
	require.NotContains(t, h.LastRequest(), "/view")

	s.Key("F6")
	s.Type("e")
	s.WaitFor(`trips[trips["riders"] > 3].sort_values("km", ascending=False, kind="stable")`)
}

func TestGridFollowsAVariableInTheSplit(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python39/bin") + ":" + h.Env["PATH"]
	s := h.StartSized(160, 30)
	run(s, 0, `rows = [{"n": n, "square": n * n} for n in range(500)]`)
	s.Submit("/view rowz")
	s.WaitFor("/view: NameError: name 'rowz' is not defined")
	s.Key("F3", "tab")
	s.WaitFor("list 500")
	s.Key("enter")
	s.WaitFor("500 rows × 2 columns")
	s.Type("zssi")
	s.WaitFor("249001")
	run(s, 1, `rows.append({"n": 1000, "square": "unknown"})`)
	s.WaitFor("501 rows", "unknown")

	s.Submit(`import os, time; print("bu" + "sy"); any(time.sleep(.02) for _ in iter(lambda: os.path.exists("go"), True))`)
	s.WaitFor("busy")
	s.Key("F6", "G")
	s.WaitFor("waiting for the kernel", "row 501")
	h.Write("go", "")
	s.WaitFor("row 501 · n: 0")
	s.Type("i")
	run(s, 3, "del rows")
	s.WaitFor("name 'rows' is not defined")

	run(s, 4, `[{"only": "a result"}]`)
	s.Key("ctrl-T", "v")
	s.WaitFor("Out[5]  1 row × 1 column", "s sort")
}

func TestGridOpensFromATablesBlock(t *testing.T) {
	t.Parallel()
	_, s := withTrips(t, 120, 30)
	run(s, 1, "trips")
	s.Key("ctrl-T", "v")
	s.WaitFor("trips  50,000 rows × 21 columns")
}

func TestGridTakesTheMouseCopiesWholeCellsAndStopsASlowSort(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python39/bin") + ":" + h.Env["PATH"]
	h.Write("data.py", `
import threading
class Endless(int):
    def __lt__(self, other): threading.Event().wait()
rows = [{"name": name, "share": 1 / n, "slow": Endless(n), "long": "x" * 300} for n, name in enumerate(["pear", "fig", "apple"], 1)]
`)
	s := h.Start()
	run(s, 0, "from data import rows")
	s.Submit("/view rows")
	s.WaitFor("0.3333")
	s.Click(s.Find("name "))
	s.WaitFor("row 1 · name: apple")
	fromX, fromY := s.Find(" apple  ")
	toX, toY := s.Find("0.5000")
	s.Drag(fromX, fromY, toX, toY)
	copies := func(text string) {
		s.Type("y")
		s.Until("the copy", func(string) bool { return strings.Contains(s.Raw(), base64.StdEncoding.EncodeToString([]byte(text))) })
	}
	copies("name\tshare\napple\t0.3333333333333333\nfig\t0.5\n")
	s.Type("$")
	copies(strings.Repeat("x", 300))
	s.Type("hs")
	s.WaitFor("arranging…")
	s.Key("ctrl-C")
	s.WaitFor("The rows stay as they were: stopped", "name ↑")
}

func TestGridOutlastsAnyKeysAtAnySize(t *testing.T) {
	t.Parallel()
	_, s := withTrips(t, 100, 30)
	s.Submit("/view summary")
	s.WaitFor("8 rows")
	random := rand.New(rand.NewPCG(1, 2))
	const keys = "hjklHLgG0$ sS=udp-+wvVyrzn"
	for range 40 {
		s.Resize(1+random.IntN(140), 1+random.IntN(40))
		for range 10 {
			s.Type(string(keys[random.IntN(len(keys))]))
		}
	}
	s.Resize(100, 30)
	s.Type("q")
	run(s, 1, "summary.shape")
	s.WaitFor("(8, 6)")
}

func TestGridWithoutAScreenPrintsTheFirstRows(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python39/bin") + ":" + h.Env["PATH"]
	h.Write("rain.csv", "month,mm\n"+strings.Repeat("Jan,81\n", 30))
	result := h.Run("run", "/view rain.csv")
	require.Regexp(t, `Jan +81`, result.All())
	require.Contains(t, result.All(), "30 rows × 2 columns")
}

func TestGridPictures(t *testing.T) {
	t.Parallel()
	_, s := withTrips(t, 160, 30)
	picture := func(name string, texts ...string) {
		for _, columns := range []int{80, 160} {
			s.Resize(columns, 30)
			s.Until("the new width", func(text string) bool {
				title, _, _ := strings.Cut(text, "\n")
				return len([]rune(strings.TrimRight(title, " "))) == columns-1
			})
			s.WaitFor(texts...)
			s.WaitGone("⋯")
			if *pictures != "" {
				s.Picture(filepath.Join(*pictures, fmt.Sprintf("grid-%s-%d.png", name, columns)), true)
			}
		}
	}
	s.Submit("/view trips")
	s.WaitFor("Bergen")
	s.Type("jjl")
	picture("rows", "row 3 · city")
	s.Type("pllfnot null\rlssd")
	picture("profile", "distinct", "↓")
	s.Type("q/view summary\r")
	picture("levels", "mean", "Tromsø")
}
