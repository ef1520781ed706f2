package apis_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
)

// afterAPlot is a request in which a call has returned a picture, and the user has typed on.
func afterAPlot(t *testing.T, server *scripted.Server, provider llm.Provider, model string) llm.Request {
	req := hello()
	req.Model = llm.Facts{Name: model, Thinks: true}
	req.Tools = tools("plot")
	req.Think = "h"
	req.MaxTokens = 100
	req.Temperature = new(0.5)
	server.Script(scripted.Reply{Thinking: "hm", Text: "Plotting.", Calls: []scripted.Call{{Name: "plot", Args: `{"a":1}`}}})
	req = ask(t, provider, req).followUp(req, "drawn")
	last := &req.Messages[len(req.Messages)-1]
	last.Parts[0].Images = []llm.Part{picture()}
	last.Parts = append(last.Parts, llm.Part{Kind: llm.Text, Text: "and now?"}, picture())
	return req
}

func TestGeminiRequestsMatchTheTypesOfGooglesSDK(t *testing.T) {
	t.Parallel()
	for _, model := range []string{"gemini-2.5-pro", "gemini-3.8-flash"} {
		server, provider := serve(t, scripted.Gemini)
		ask(t, provider, afterAPlot(t, server, provider, model))
		sent := server.Await(2).Body
		var typed struct {
			System   genai.Content          `json:"systemInstruction"`
			Tools    []genai.Tool           `json:"tools"`
			Contents []genai.Content        `json:"contents"`
			Config   genai.GenerationConfig `json:"generationConfig"`
		}
		require.NoError(t, json.NewDecoder(strings.NewReader(sent)).Decode(&typed))
		again, err := json.Marshal(typed)
		require.NoError(t, err)
		assert.JSONEq(t, string(again), sent, "a field that the SDK lacks is lost on the way")
	}
}

func TestNothingFollowsAResultInAGeminiContent(t *testing.T) {
	t.Parallel()
	server, provider := serve(t, scripted.Gemini)
	ask(t, provider, afterAPlot(t, server, provider, "gemini-3.8-flash"))
	contents := gjson.Get(server.Await(2).Body, "contents").Array()
	require.Len(t, contents, 4)
	assert.Equal(t, `[["image/png"]]`, contents[2].Get("parts.#.functionResponse.parts.#.inlineData.mimeType").Raw)
	assert.Equal(t, "and now?", contents[3].Get("parts.0.text").Str)
}

func TestOnlyVertexV1GetsNoCallIDs(t *testing.T) {
	t.Parallel()
	for version, wantsIDs := range map[string]bool{"v1": false, "v1beta1": true} {
		server := scripted.Start(t)
		address := server.URL + "/" + version + "/projects/p/locations/global/publishers/google"
		provider := connect(t, llm.Endpoint{API: scripted.Gemini, BaseURL: address})
		ask(t, provider, afterAPlot(t, server, provider, "gemini-3.8-flash"))
		assert.Equal(t, wantsIDs, strings.Contains(server.Await(2).Body, `"id"`), version)
	}
}
