package scenarios

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func turnPNG(t *testing.T, width, height int) string {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))))
	return data.String()
}

// turnImage matches a PNG in base64.
func turnImage() *regexp.Regexp { return regexp.MustCompile(`iVBOR[A-Za-z0-9+/=]+`) }

func TestTurnContextShowsTheExactRequest(t *testing.T) {
	t.Parallel()
	for _, api := range scripted.APIs {
		h := drive.New(t)
		h.Configure(api, "")
		h.Write("a.png", turnPNG(t, 8, 8))
		shown := turnRun(t, h, `!echo '\u003c <&>'`, ".see @a.png", "/context request", ".next").Stdout
		shown = shown[strings.Index(shown, "{\n") : strings.LastIndex(shown, "\n}")+2]
		assert.Contains(t, shown, `\\u003c <&>`, api)

		// The prompt that follows adds one message, and moves the cache marks along.
		marks := regexp.MustCompile(`,\s*"cache_control":\s*\{[^}]*\}`)
		decode := func(body string, images *regexp.Regexp) (fields map[string]any) {
			require.NoError(t, json.Unmarshal([]byte(marks.ReplaceAllString(images.ReplaceAllString(body, "image"), "")), &fields))
			return fields
		}
		want, got := decode(h.LastRequest(), turnImage()), decode(shown, regexp.MustCompile(`\[\d+ bytes\]`))
		for _, key := range []string{"messages", "input", "contents"} {
			if history, ok := want[key].([]any); ok {
				want[key] = history[:len(history)-1]
			}
		}
		assert.Equal(t, want, got, api)
	}
}

func TestTurnHugeAndManyImagesThenATextOnlyModel(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("huge.png", turnPNG(t, 9000, 3000))
	h.Write("small.png", turnPNG(t, 20, 20))
	turnRun(t, h, ".see @huge.png")
	data, err := base64.StdEncoding.DecodeString(turnImage().FindString(h.LastRequest()))
	require.NoError(t, err)
	size, err := png.DecodeConfig(bytes.NewReader(data))
	require.NoError(t, err)
	assert.InDelta(t, 768*768-2000, size.Width*size.Height, 2000)

	turnRun(t, h, append([]string{"-c"}, slices.Repeat([]string{".and @small.png"}, 40)...)...)
	assert.InDelta(t, 15, len(turnImage().FindAllString(h.LastRequest(), -1)), 5)

	h.Model.Script(scripted.Reply{Status: http.StatusBadRequest, Error: "this model does not support image input"})
	turnRun(t, h, "-c", ".go on")
	assert.NotRegexp(t, turnImage(), h.LastRequest())
}

func TestTurnRefusedTemperatureIsLeftOut(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(scripted.Reply{Status: http.StatusBadRequest, Error: "Unsupported parameter: 'temperature' is not supported with this model."})
	assert.Contains(t, turnRun(t, h, "--temperature", "0.2", ".one", ".two").All(), "takes no temperature")
	assert.Len(t, h.Model.Requests(), 3)
	assert.NotContains(t, h.LastRequest(), "temperature")
}

func TestTurnCompactWaitsForTheRunningTurn(t *testing.T) {
	t.Parallel()
	h, hold := drive.New(t), make(chan struct{})
	h.Model.Script(scripted.Reply{Text: "Looking.", Hold: hold, Calls: []scripted.Call{turnShellCall("ls")}}, scripted.Reply{Text: "Seen."}, scripted.Reply{Text: "The gist."})
	s := h.Start("-p")
	s.Submit("look")
	s.WaitFor("Looking.")
	s.Submit("/compact")
	close(hold)
	s.WaitFor("The context went")
	assert.Regexp(t, `You summarise.*Looking.*Seen`, h.LastRequest())
}
