// Package browser drives a headless Chromium over its DevTools pipe.
package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/need"
	"workbench/kernel/sys"
)

const (
	patience = 2 * time.Minute
	pause    = 100 * time.Millisecond
)

// Tab is one page in a browser of its own, which can reach nothing but 127.0.0.1.
type Tab struct {
	t        testing.TB
	requests *os.File
	replies  *bufio.Reader
	lastID   int
	session  string
}

// Open starts Chromium at an address, until the test ends.
func Open(t testing.TB, address string) *Tab {
	t.Helper()
	home := t.TempDir()
	cmd := exec.Command(need.Program(t, "chromium"), "--headless", "--remote-debugging-pipe", "--user-data-dir="+home, "--window-size=1000,4000",
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		// Sandboxed frames then stay in the tab's process, where one connection reaches them.
		"--disable-site-isolation-trials", "--disable-features=IsolateSandboxedIframes")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // or it will not start
	}
	cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
	theirRequests, requests, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	process, err := sys.Start(cmd, sys.OwnGroup)
	require.NoError(t, err)
	require.NoError(t, theirRequests.Close())
	require.NoError(t, theirReplies.Close())
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(2*patience)))
	t.Cleanup(func() {
		_ = requests.Close() // which asks it to leave
		process.ExitsWithin(10 * time.Second)
		process.End()
		_ = replies.Close()
	})

	tab := &Tab{t: t, requests: requests, replies: bufio.NewReader(replies)}
	target := tab.call("Target.createTarget", fields{"url": address}).Get("targetId").Str
	tab.session = tab.call("Target.attachToTarget", fields{"targetId": target, "flatten": true}).Get("sessionId").Str
	return tab
}

type fields = map[string]any

// call returns nothing for an error, as from a frame that has just gone.
func (b *Tab) call(method string, params fields) gjson.Result {
	b.lastID++
	request := fields{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, err := json.Marshal(request)
	require.NoError(b.t, err)
	_, err = b.requests.Write(append(data, 0))
	require.NoError(b.t, err)
	for {
		reply, err := b.replies.ReadString(0)
		require.NoError(b.t, err)
		if gjson.Get(reply, "id").Int() == int64(b.lastID) {
			return gjson.Get(reply, "result")
		}
	}
}

// Eval evaluates an expression in the page and in each of its frames, and gives a line for each result that is text.
func (b *Tab) Eval(expression string) string {
	tree := b.call("Page.getFrameTree", fields{}).Get("frameTree")
	var results strings.Builder
	for _, frame := range append([]gjson.Result{tree}, tree.Get("childFrames").Array()...) {
		world := b.call("Page.createIsolatedWorld", fields{"frameId": frame.Get("frame.id").Str}).Get("executionContextId").Int()
		results.WriteString(b.call("Runtime.evaluate", fields{"expression": expression, "contextId": world}).Get("result.value").Str + "\n")
	}
	return results.String()
}

// Until waits for a condition on the text that the page and its frames show, and returns that text.
func (b *Tab) Until(what string, holds func(text string) bool) string {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		text := b.Eval("document.body.innerText")
		if holds(text) {
			return text
		}
		require.True(b.t, time.Now().Before(deadline), "waited for %s in:\n%s", what, text)
	}
}

// WaitFor waits until each of some texts shows.
func (b *Tab) WaitFor(texts ...string) (shown string) {
	b.t.Helper()
	for _, text := range texts {
		shown = b.Until(text, func(all string) bool { return strings.Contains(all, text) })
	}
	return shown
}
