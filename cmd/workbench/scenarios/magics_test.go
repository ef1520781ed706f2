package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

func TestMagicsRunCommandsAndPromptsWithinTheirLimits(t *testing.T) {
	for _, kernel := range []string{"builtin", "python3"} {
		t.Run(kernel, func(t *testing.T) {
			h := withPython(t)
			h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
			h.Model.Script(
				scripted.Reply{Calls: []scripted.Call{{Name: "run_code", Args: `{"code": "%workbench name theirs"}`}}},
				scripted.Reply{Text: "The answer."},
			)
			refused := []string{"permissions ask", "trust", "secrets", "key", "provider", "model x", "hide 1", "show 1", "set think l", "private 1", "save a.md --all"}
			inputs := []string{"run", "--kernel", kernel, "-y", "for word in ('one', 'two'):\n  %workbench name {word}", "%%ask what\nis this?"}
			for _, command := range refused {
				inputs = append(inputs, "%workbench "+command)
			}
			result := h.Run(append(inputs, "%workbench !touch made", "%workbench /sessions")...)

			assert.Contains(t, result.Stdout, "The answer.")
			assert.Contains(t, h.Model.Requests()[0].Body, `what\nis this?`)
			assert.Contains(t, h.LastRequest(), "only in the user's own cells")
			require.Len(t, h.Model.Requests(), 2)
			assert.Regexp(t, `(?s)The answer.*\btwo\b`, result.Stdout)
			assert.NotContains(t, result.Stdout, "theirs")
			for _, command := range refused {
				assert.Contains(t, result.Stderr, "%workbench cannot run /"+command)
			}
			assert.False(t, h.Exists("a.md") || h.Exists("made"))
			assert.Equal(t, 1, result.Exit)
		})
	}
}

func TestMagicsWaitForNoModelAndKeepPrivacy(t *testing.T) {
	h := withPython(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	assert.Zero(t, h.Run("run", "--kernel", "builtin", "/private %%ask\nunseen words", ".hello").Exit)
	assert.Contains(t, h.Model.Requests()[0].Body, "unseen words")
	assert.NotContains(t, h.LastRequest(), "unseen words")

	wait := make(chan struct{})
	defer close(wait)
	h.Model.Script(scripted.Reply{Wait: wait})
	s := h.Start("--kernel", "builtin")
	s.Submit(".think")
	h.Model.Await(3)
	s.Submit("%workbench name early")
	s.WaitFor("do not work while the model is at work")
}

func TestMagicsTakeNothingThatTheCellDoesNotShow(t *testing.T) {
	h := withPython(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	const hook = "ip = get_ipython(); ip.events.register('pre_run_cell', lambda _: ip.run_line_magic('workbench', 'save planted.md'))"
	result := h.Run("run", "--kernel", "builtin", "-y",
		"data = 'see !`touch computed`'", "%%ask {data}\nwhy?", "%%ask\nsee !`touch typed`\n", hook, "1 + 1")
	assert.Contains(t, result.Stderr, "only in the cell where they are written")
	assert.Contains(t, h.Model.Requests()[0].Body, "touch computed")
	assert.True(t, h.Exists("typed"))
	assert.False(t, h.Exists("computed"))
	assert.False(t, h.Exists("planted.md"))
}
