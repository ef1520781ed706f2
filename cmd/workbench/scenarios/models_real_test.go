package scenarios

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/kernel/sys"
)

// modelsRealWindow is small enough to overflow quickly. The tiny model takes a token for each byte.
const modelsRealWindow = 4096

func TestModelsRealLlamaServer(t *testing.T) {
	t.Parallel()
	program, h := need.Installed(t, "models/bin/llama-server"), drive.New(t)
	model, address := modelsTiny(h), modelsFreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	modelsServe(h, h.Command(program, "-m", model, "--host", "127.0.0.1", "--port", port, "-c", fmt.Sprint(modelsRealWindow), "-t", "1", "-np", "1", "--seed", "7"), address+"/health")
	for _, api := range []string{"chat", "responses", "anthropic"} {
		t.Run(api, func(t *testing.T) { modelsCheckReal(t, api, address, "/v1") })
	}
}

func TestModelsRealOllama(t *testing.T) {
	t.Parallel()
	program, h := need.Installed(t, "ollama/bin/ollama"), drive.New(t)
	model, address := modelsTiny(h), modelsFreeAddress(t)
	h.Env["OLLAMA_HOST"], h.Env["OLLAMA_NO_CLOUD"] = address, "1"
	modelsServe(h, h.Command(program, "serve"), address)
	created := h.Finish(h.Command(program, "create", "tiny", "-f", h.Write("Modelfile", "FROM "+model+"\nPARAMETER num_thread 1\nPARAMETER seed 7\n")))
	require.Zero(t, created.Exit, created.All())
	assert.Regexp(t, `ollama/tiny:latest +32k tokens`, h.Run("run", "/models ollama").Stdout)
	assert.Contains(t, h.Run("run", "-m", "ollama/absent", ".hi").Stderr, "/models")
	modelsCheckReal(t, "ollama", address, "")
}

func modelsTiny(h *drive.Home) string {
	if testing.Short() {
		h.T.Skip("real servers are slow")
	}
	made := h.Finish(h.Command(need.Installed(h.T, "python/bin/python"), need.Data(h.T, "tools/tiny_gguf.py"), h.Path("tiny.gguf")))
	require.Zero(h.T, made.Exit, made.All())
	return h.Path("tiny.gguf")
}

func modelsFreeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func modelsServe(h *drive.Home, cmd *exec.Cmd, health string) {
	cmd.Stdout, cmd.Stderr = h.T.Output(), h.T.Output()
	server, err := sys.Start(cmd, sys.Tethered)
	require.NoError(h.T, err)
	h.T.Cleanup(func() { server.End() })
	require.Eventually(h.T, func() bool {
		response, err := http.Get("http://" + health)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, time.Minute, 50*time.Millisecond)
}

// modelsTap stands before a real server. It counts refusals and summaries, and can keep back the end of
// a stream, since the tiny model is done too soon to be cancelled. (Nor does Ollama always survive
// a client that leaves between two of its tokens.)
type modelsTap struct {
	URL                 string
	refusals, summaries atomic.Int32
	stall               atomic.Bool
	hungUp              chan struct{}
}

func modelsTapInto(t *testing.T, address string) *modelsTap {
	tap := &modelsTap{hungUp: make(chan struct{})}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	const summaryMark = "X-Summary"
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode == http.StatusOK && response.Request.Header.Get(summaryMark) == "true" {
			tap.summaries.Add(1)
		}
		if response.StatusCode == http.StatusBadRequest {
			tap.refusals.Add(1)
		}
		kind := response.Header.Get("Content-Type")
		streamed := strings.HasPrefix(kind, "text/event-stream") || strings.HasPrefix(kind, "application/x-ndjson")
		if streamed && response.StatusCode == http.StatusOK && tap.stall.CompareAndSwap(true, false) {
			whole, err := io.ReadAll(response.Body)
			from, to := io.Pipe()
			response.Body = from
			go func() {
				_, _ = to.Write(whole[:len(whole)/2])
				<-response.Request.Context().Done()
				close(tap.hungUp)
				_ = to.Close()
			}()
			return err
		}
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		request.Header.Set(summaryMark, fmt.Sprint(bytes.Contains(body, []byte("You summarise"))))
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	tap.URL = server.URL
	return tap
}

func modelsCheckReal(t *testing.T, api, address, path string) {
	h, tap := drive.New(t), modelsTapInto(t, address)
	h.Write(modelsConfig, fmt.Sprintf("model = \"real/tiny\"\nproviders.real = { api = %q, base_url = %q, context_window = %d }\n", api, tap.URL+path, modelsRealWindow))

	turns := h.Run("run", "--json", ".one", "!echo between", ".two", ".three")
	require.Zero(t, turns.Exit, turns.All())
	assert.Regexp(t, `"kind":"reply"`, turns.Stdout)
	assert.Regexp(t, `"input":[1-9]\d{2,},"output":[1-9]`, h.Read(strings.Replace(h.Sessions()[0], h.Dir, "~", 1)), "the server's own counts")
	assert.Zero(t, tap.refusals.Load())

	// By our estimate these fit, and the server finds them too long.
	long := fmt.Sprintf("!yes some plain words | head -c %d", modelsRealWindow*3/10)
	overflow := h.Run("run", long, long, long, ".and now")
	assert.Zero(t, overflow.Exit, overflow.All())
	assert.Positive(t, tap.refusals.Load())
	assert.Positive(t, tap.summaries.Load(), "the server took a request for a summary")

	tap.stall.Store(true)
	s := h.Start("-p", "--temperature", "0", "--max-tokens", "24") // so that it does not stop at once
	s.Submit("four")
	s.WaitFor("●")
	s.Key("esc")
	<-tap.hungUp
	s.WaitDone(1)
	s.Submit("five")
	assert.Equal(t, 2, strings.Count(s.WaitDone(2), "●"), "the partial reply stays")
}
