package scenarios

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

// agentCall is a reply that calls one tool, with its arguments as names and values.
func agentCall(tool string, pairs ...any) scripted.Reply {
	arguments := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	encoded, _ := json.Marshal(arguments)
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Args: string(encoded)}}}
}

func agentEdit(path, oldText, newText string) scripted.Reply {
	return agentCall("edit_file", "path", path, "old_text", oldText, "new_text", newText)
}

var agentDone = scripted.Reply{Text: "All done."}

// agentResults are the tool results in the newest request.
func agentResults(h *drive.Home) []string {
	var request struct {
		Messages []struct {
			Role    string
			Content any
		}
	}
	require.NoError(h.T, json.Unmarshal([]byte(h.LastRequest()), &request))
	var results []string
	for _, message := range request.Messages {
		if text, _ := message.Content.(string); message.Role == "tool" {
			results = append(results, text)
		}
	}
	return results
}

// agentTurn has the model make calls in a new session, unasked, and returns their results.
func agentTurn(h *drive.Home, calls ...scripted.Reply) []string {
	h.T.Helper()
	h.Model.Script(append(calls, agentDone)...)
	result := h.Run("-y", "run", ".work")
	require.Zero(h.T, result.Exit, result.All())
	return agentResults(h)
}

// agentTree is the mode and the bytes of everything in the project, .git included.
func agentTree(h *drive.Home) map[string]string {
	tree := map[string]string{}
	require.NoError(h.T, fs.WalkDir(os.DirFS(h.Project), ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(h.T, err)
		info, err := entry.Info()
		if tree[name] = info.Mode().String(); entry.Type().IsRegular() {
			tree[name] += h.Read(name)
		}
		return err
	}))
	return tree
}

func agentCommit(h *drive.Home) {
	need.Program(h.T, "git")
	result := h.Finish(h.Command("sh", "-c", "git init -q && git config user.name a && git config user.email a@example.com && git add . && git commit -qm start"))
	require.Zero(h.T, result.Exit, result.All())
}

func agentGoProject(h *drive.Home) {
	h.Env["PATH"] = filepath.Dir(need.Program(h.T, "go")) + ":" + h.Env["PATH"]
	h.Env["GOPROXY"], h.Env["GOTOOLCHAIN"], h.Env["GOFLAGS"], h.Env["CGO_ENABLED"] = "off", "local", "-trimpath -vet=off", "0"
	// A cache of its own would compile the standard library first.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(h.T, err)
	h.Env["GOCACHE"] = strings.TrimSpace(string(cache))
	h.Write("go.mod", "module example.com/sum\n\ngo 1.22\n")
	h.Write("sum.go", "package sum\r\n\r\n// Add adds.\r\nfunc Add(a, b int) int {\r\n\treturn a - b\r\n}")
	h.Write("sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n")
	agentCommit(h)
}

func TestAgentFixesAFailingTestAndIsUndone(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	agentGoProject(h)
	before := agentTree(h)
	h.Model.Script(
		agentCall("grep", "pattern", "func Add"), agentCall("read_file", "path", "sum.go"),
		agentEdit("sum.go", "return a - b", "return a + b"), agentCall("shell", "command", "go test ./..."), agentDone,
	)
	s := h.Start("-p")
	s.Submit("fix the failing test")
	s.WaitFor("edit_file", "return a - b", "return a + b", "always")
	require.Equal(t, before, agentTree(h))
	s.Key("y")
	s.WaitFor("go test ./...", "always")
	s.Key("y")
	s.WaitFor("All done.")
	s.WaitDone(1)
	results := agentResults(h)
	require.Contains(t, results[0], "sum.go:4:func Add(a, b int) int {")
	require.Regexp(t, `ok\s+example.com/sum`, results[3])

	s.Submit("/undo")
	s.WaitFor("Undid the file changes of exchange 1")
	require.Equal(t, before, agentTree(h))
}

func TestAgentToolsAreSmall(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	agentTurn(h)
	var request struct {
		Tools []struct{ Function json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(h.LastRequest()), &request))
	size := 0
	for _, tool := range request.Tools {
		size += len(tool.Function)
	}
	t.Logf("the tools take %d bytes of %d", size, len(h.LastRequest()))
	require.Less(t, size, 4500)
	require.Less(t, len(h.LastRequest()), 9000)
	require.NotContains(t, h.LastRequest(), "web_")
}

func TestAgentEditsKeepEveryOtherByte(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("mixed", "one\r\ntwo\r\nthree\nend")
	h.Write("bom", "\uFEFFx = 1\n")
	h.Write("latin", "caf\xe9 = 1\n")
	h.Write("Makefile", "all:\n\tcc a.c\n")
	h.Write("bin/run.sh", "#!/bin/sh\necho 1\n")
	require.NoError(t, os.Symlink("bin/run.sh", h.Path("run")))
	before := agentTree(h)
	results := agentTurn(h,
		agentEdit("Makefile", "all:\n    cc a.c", "all:\n    cc b.c"), agentEdit("mixed", "two", "2\nII"),
		agentEdit("bom", "1", "2"), agentEdit("latin", "1", "2"), agentEdit("run", "1", "2"),
	)
	require.Contains(t, results[0], "tabs and spaces differ")
	after := maps.Clone(before)
	for _, name := range []string{"bom", "latin", "bin/run.sh"} {
		after[name] = strings.Replace(before[name], "1", "2", 1)
	}
	after["mixed"] = strings.Replace(before["mixed"], "two", "2\r\nII", 1)
	require.Equal(t, after, agentTree(h))

	require.Zero(t, h.Run("run", "-c", "/undo").Exit)
	require.Equal(t, before, agentTree(h))
	require.Zero(t, h.Run("run", "-c", "/redo").Exit)
	require.Equal(t, after, agentTree(h))
}

func TestAgentCannotEditThroughALinkOutOfTheWorkspace(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.NoError(t, os.Symlink(h.Write("~/outside", "1"), h.Path("link")))
	agentTurn(h, agentEdit("link", "1", "2"))
	require.Equal(t, "1", h.Read("~/outside"))
}

func TestAgentDoesNotOverwriteASaveDuringTheApproval(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("notes", "first\n")
	h.Model.Script(agentEdit("notes", "first", "second"), agentDone)
	s := h.Start("-p")
	s.Submit("edit it")
	s.WaitFor("second", "always")
	h.Write("notes", "first\nmine\n")
	s.Key("y")
	s.WaitFor("All done.")
	require.Contains(t, agentResults(h)[0], "read it again")
	require.Equal(t, "first\nmine\n", h.Read("notes"))
}

func TestAgentKeepsTheSecretsThatItCannotSee(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	const secret, keyLine = "q7Zp2LmX9vB4nR8tK3wY", "MIIEowIBAAKCAQEAmadeUpmadeUpmadeUpmadeUpmadeUpmadeUpmadeUpmadeUp"
	h.Write("app.conf", "DEMO_API_KEY="+secret+"\nPORT=1\n")
	h.Write("notes", "-----BEGIN RSA PRIVATE KEY-----\n"+keyLine+"\n"+keyLine+"\n-----END RSA PRIVATE KEY-----\n")
	results := agentTurn(h,
		agentCall("read_file", "path", "app.conf"),
		agentCall("write_file", "path", "app.conf", "content", "DEMO_API_KEY=your-key\nPORT=2\n"),
		agentCall("write_file", "path", "app.conf", "content", "PORT=2\nDEMO_API_KEY=[REDACTED-1]\n"),
		agentCall("grep", "pattern", "KEY=q7|^MII"), agentCall("read_file", "path", "notes", "offset", 2, "limit", 1),
		agentCall("shell", "command", "cut -d= -f2 app.conf"),
	)
	require.Contains(t, results[0], "DEMO_API_KEY=[REDACTED-1]")
	require.Contains(t, results[1], "would destroy it")
	require.Equal(t, "PORT=2\nDEMO_API_KEY="+secret+"\n", h.Read("app.conf"))
	require.Equal(t, "[no matches]", results[3])
	require.NotContains(t, h.LastRequest(), secret)
	require.NotContains(t, h.LastRequest(), keyLine)
}

func TestAgentLooksAtAnImage(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	var picture strings.Builder
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 20, 20))))
	h.Write("shot.png", picture.String())
	agentTurn(h, agentCall("read_file", "path", "shot.png"))
	require.Contains(t, h.LastRequest(), "data:image/png;base64,")
}

func TestAgentWebTools(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	var paths sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths.Store(r.URL.Path, r.Header.Get("x-api-key"))
		_, _ = io.WriteString(w, `{"results":[{"title":"A page","url":"https://docs.example","text":"All about it"}]}`)
	}))
	defer server.Close()
	h.Env["EXA_API_KEY"] = "made-up-key"
	h.Configure("chat", fmt.Sprintf("[web]\nenabled = true\nsearch = 'exa'\nsearch_url = '%s/search'", server.URL))
	results := agentTurn(h, agentCall("web_search", "query", "it"), agentCall("web_fetch", "url", server.URL+"/page"))
	require.Equal(t, "A page\nhttps://docs.example\nAll about it", results[0])
	require.Contains(t, results[1], "reaches only public ones")
	key, _ := paths.Load("/search")
	require.Equal(t, "made-up-key", key)
	_, fetched := paths.Load("/page")
	require.False(t, fetched)
}
