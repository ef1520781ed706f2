package page

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/browser"
	"workbench/transcript"
)

// Over a slow link, the first chart asks for its library before the end of the page has come.
func TestAChartGetsItsLibraryWhileThePageStillLoads(t *testing.T) {
	chart := &transcript.Block{Kind: transcript.Output, Text: "a figure", Depth: 1}
	chart.KeepBundle(transcript.Bundle{Data: map[string]json.RawMessage{"application/vnd.plotly.v1+json": json.RawMessage(`{"data": []}`)}})
	start, end, _ := bytes.Cut(Live("slow", []Piece{Render(transcript.Group{chart})}, "1"), []byte("</main>"))
	release := make(chan struct{})
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(start)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = w.Write(end)
		case <-r.Context().Done():
		}
	})
	routes.HandleFunc("/library/plotly", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `Plotly = { newPlot: () => document.body.append("it is drawn") }`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)

	tab := browser.Open(t, server.URL)
	tab.Until("the frame's first message", func(string) bool {
		return strings.Contains(tab.Eval(`document.querySelector("iframe")?.style.height`), "px")
	})
	close(release)
	shown := tab.Until("the chart", func(text string) bool { return strings.Contains(text, "drawn") })
	require.Contains(t, shown, "it is drawn")
}
