package scenarios

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/browser"
	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

var pageAddress = regexp.MustCompile(`http://127\.0\.0\.1:(\d+)/(\w+)/`)

// curiousOutput says what an output's script can see of the page.
const curiousOutput = `from IPython.display import HTML; HTML("<p id=a></p><script>try { parent.document.title } catch (e) { a.innerText = e.name + ' at ' + document.baseURI + document.referrer }</script>")`

func TestThePageFollowsTheSessionAndKeepsOutputsInTheirFrames(t *testing.T) {
	need.Program(t, "chromium")
	h := kernelHome(t)
	s := h.StartSized(120, 40)
	run(s, 0, `print("<b>" + "first</b>")`)
	s.Submit("/view")
	address := pageAddress.FindStringSubmatch(s.WaitFor("The page is at", "http://"))
	tab := browser.Open(t, address[0])
	tab.WaitFor("<b>first</b>", "live")

	run(s, 1, curiousOutput, `import plotly.express as px; px.bar(x=["a"], y=[1], title="Ra" + "in")`, `/private "un" + "seen"`)
	shown := tab.WaitFor("SecurityError at", "Rain")
	require.NotContains(t, shown, address[2])
	require.NotContains(t, shown, "seen")
	require.Contains(t, tab.Eval(`document.querySelector(".barlayer .point") && "drawn"`), "drawn")

	s.Submit("/hide 1")
	tab.Until("the hidden cell to go", func(text string) bool { return !strings.Contains(text, "first") })
	s.Submit("/new")
	tab.Until("the new session", func(text string) bool { return !strings.Contains(text, "plotly") })
}

func TestOverSSHTheImageKeyPointsToThePage(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["SSH_CONNECTION"] = "192.0.2.1 50000 192.0.2.2 2222"
	h.Env["USER"] = "me"
	h.Write("red.png", redSquare(t))
	h.Model.Script(agentDone)
	s := h.Start("-p")
	run(s, 0, "what is @red.png")
	s.Key("ctrl-T", "g", "o")
	shown := s.WaitFor("/#block-")
	port := pageAddress.FindStringSubmatch(shown)[1]
	require.Contains(t, shown, "ssh -N -L "+port+":127.0.0.1:"+port+" -p 2222 me@192.0.2.2")
}

func TestTheImageKeyOpensHTMLInThePage(t *testing.T) {
	h := withPython(t)
	for _, name := range []string{"xdg-open", "open"} {
		require.NoError(t, os.Chmod(h.Write("bin/"+name, "#!/bin/sh\ncp \"$1\" "+h.Path("copy")+" && mv "+h.Path("copy")+" "+h.Path("opened")+"\n"), 0o700))
	}
	h.Env["PATH"] = h.Path("bin") + ":" + h.Env["PATH"]
	s := h.Start()
	run(s, 0, `type("T", (), {"_repr_html_": lambda _: "<b>bold</b>"})()`)
	s.Key("ctrl-T", "g", "o")
	s.Until("the opener", func(string) bool { return h.Exists("opened") })
	require.Regexp(t, "url="+pageAddress.String()+"#block-", h.Read("opened"))
}

func TestASavedPageDrawsEverythingWithoutANetwork(t *testing.T) {
	need.Program(t, "chromium")
	h := kernelHome(t)
	h.Model.Script(agentCall("run_code", "code", `print("by the " + "model")`), agentCall("shell", "command", "echo folded"),
		scripted.Reply{Text: "So $\\frac{a}{b}$ of List<int>."})
	saved := h.Run("run", "-y", curiousOutput,
		`import plotly.express as px; px.bar(x=["a"], y=[1], title="Ra" + "in")`,
		`import altair as alt; alt.Chart(alt.Data(values=[{"a": 1}])).mark_bar().encode(x="a:Q")`,
		`import pandas as pd; pd.DataFrame({"n": [7]}).style.map(lambda _: "color: rgb(1, 2, 3)")`,
		`pd.DataFrame({"password": ["made-up-" + "4f9a8b7c6d5e"]})`, ".explain", "/save report.html", "/save a.ipynb", "/save a.md")
	require.Zero(t, saved.Exit, saved.All())
	for _, name := range []string{"report.html", "a.ipynb", "a.md"} {
		require.False(t, strings.Contains(h.Read(name), "made-up-4f9a"), name)
	}
	require.Contains(t, h.Read("a.md"), "```python\nprint(\"by the \" + \"model\")\n```\n\n```text\nby the model\n```")
	require.Regexp(t, `"text": \[\s+"by the model`, h.Read("a.ipynb"))

	tab := browser.Open(t, "file://"+h.Path("report.html"))
	tab.WaitFor("SecurityError at", "Rain", "by the model", "List<int>", "[REDACTED")
	tab.Until("the charts", func(text string) bool { return !strings.Contains(text, "Loading the chart") })
	require.Equal(t, []string{"math", "folded", "plotly", "vega", "styled"}, strings.Fields(tab.Eval(`Object.entries({
		math: "math mfrac", folded: "details:not([open])", plotly: ".barlayer .point", vega: ".vega-embed .marks",
	}).filter(([, selector]) => document.querySelector(selector)).map(([name]) => name).join(" ") +
		([...document.querySelectorAll("td")].some((cell) => getComputedStyle(cell).color == "rgb(1, 2, 3)") ? "styled" : "")`)))
}

func TestALoadedNotebookRunsInItsFolderAndIsSavedOverAsItCame(t *testing.T) {
	h := withPython(t)
	original := `{"nbformat":4,"nbformat_minor":4,"metadata":{"title":"T"},"cells":[
		{"cell_type":"code","execution_count":5,"metadata":{"tags":["parameters"],"api_key":"made-up-0a1b2c3d4e5f"},"source":["!echo hi\n","import math"],"outputs":[]},
		{"cell_type":"code","execution_count":null,"metadata":{},"source":["!echo a\n","!echo b"],"outputs":[]},
		{"cell_type":"code","execution_count":6,"metadata":{},"source":"api_key = 'made-up-4f9a8b7c6d5e'; text = open('d.txt').read()","outputs":[
			{"output_type":"display_data","metadata":{},"data":{"application/vnd.plotly.v1+json":{"data":[{"name":"made-up-4f9a8b7c6d5e"}]},"text/latex":"$x$"}}]},
		{"cell_type":"raw","metadata":{"skipped":1},"source":"raw"}]}`
	h.Write("nbs/a.ipynb", original)
	h.Write("nbs/d.txt", "beside it")
	result := h.Run("run", "/load nbs/a.ipynb", "/save other.ipynb", "/save --force nbs/a.ipynb", "text, math.e")
	require.Contains(t, result.Stdout, "('beside it', 2.7", result.All())
	require.JSONEq(t, original, h.Read("nbs/a.ipynb"))
	require.NotContains(t, h.Read("other.ipynb"), "made-up")

	h.Run("run", "/load nbs/a.ipynb", "print(api_key); password = 'new-9z8y7x6w5v4u'", "/save --force nbs/a.ipynb")
	require.Equal(t, 3, strings.Count(h.Read("nbs/a.ipynb"), "made-up-4f9a"))
	require.NotContains(t, h.Read("nbs/a.ipynb"), "new-9z")

	h.Write("nbs/s.py", "# %% [markdown]\n# A note\n\n# %%\nsize = len(open('d.txt').read())\n")
	require.Contains(t, h.Run("run", "/load nbs/s.py", "size * 111").Stdout, "999")
}

func TestPublicNotebooksAreSavedAsTheyCame(t *testing.T) {
	h := withPython(t)
	paths, err := filepath.Glob(filepath.Join(need.Data(t, "notebooks/nbformat"), "test4*.ipynb"))
	require.NoError(t, err)
	for _, path := range append(paths, need.Data(t, "notebooks/ipyai-dialog.ipynb")) {
		original, err := os.ReadFile(path)
		require.NoError(t, err)
		h.Write("n.ipynb", string(original))
		result := h.Run("run", "/load --no-run n.ipynb", "/save --force n.ipynb")
		require.Zero(t, result.Exit, result.All())
		var before, after any
		require.NoError(t, json.Unmarshal(original, &before))
		require.NoError(t, json.Unmarshal([]byte(h.Read("n.ipynb")), &after))
		require.Equal(t, before, after, path)
	}
}
