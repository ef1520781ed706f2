package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/modes/prompt/tools"
)

func oddServer() *server.MCPServer {
	s := server.NewMCPServer("odd", "1")
	add := func(name, schema string, act func(context.Context)) {
		s.AddTool(protocol.NewToolWithRawSchema(name, "", json.RawMessage(schema)), func(ctx context.Context, _ protocol.CallToolRequest) (*protocol.CallToolResult, error) {
			act(ctx)
			return protocol.NewToolResultText("ran " + name), nil
		})
	}
	const plain = `{"type":"object"}`
	add("plain", plain, func(context.Context) {})
	add(strings.Repeat("long.", 18), `{"anyOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"properties":{"b":{"type":"array"}}}]}`, func(context.Context) {})
	add("scalar", `{"type":"string"}`, func(context.Context) {})
	add("hang", plain, func(ctx context.Context) { <-ctx.Done() })
	add("die", plain, func(context.Context) { fmt.Fprintln(os.Stderr, "out of luck"); os.Exit(7) })
	add("flood", plain, func(context.Context) { fmt.Print(strings.Repeat("x", maxMessage+1<<20)) })
	return s
}

func serveOddly() {
	fmt.Println("a banner, which is no JSON")
	_ = server.ServeStdio(oddServer())
}

func odd() Server {
	return Server{Name: "odd", Command: os.Args[0], Env: map[string]string{roleVariable: "server"}}
}

func TestOddToolsAreAdaptedOrLeftOut(t *testing.T) {
	t.Parallel()
	pool := connect(t, odd())
	assert.Equal(t, []string{"scalar is left out of its tools: it takes string, and not an object of arguments"}, pool.Statuses()[0].Warnings)
	table, err := pool.Tools()
	require.NoError(t, err)
	var long tools.Tool
	for _, tool := range table {
		assert.Regexp(t, `^mcp_odd_[\w-]{1,56}$`, tool.Name)
		if strings.Contains(tool.Name, "long") {
			long = tool
		}
	}
	assert.JSONEq(t, `{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"array","items":{}}}}`, string(long.Schema))
	assert.Equal(t, "ran plain", call(t, pool, "plain", "{}"))
}

func TestAServerThatDiesInMidCallSaysWhyAndComesBack(t *testing.T) {
	t.Parallel()
	pool := connect(t, odd())
	_, err := pool.Call(t.Context(), "odd", "die", []byte("{}"), nil)
	assert.EqualError(t, err, "MCP server odd: it ended with exit status 7: out of luck")
	assert.Equal(t, "ran plain", call(t, pool, "plain", "{}"))
}

func TestAMessagePastTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	_, err := connect(t, odd()).Call(t.Context(), "odd", "flood", []byte("{}"), nil)
	assert.ErrorContains(t, err, "limit of 32 MB")
}

func TestASilentCallTimesOutAndTheServerStays(t *testing.T) {
	t.Parallel()
	s := odd()
	s.Timeout = 50 * time.Millisecond
	pool := connect(t, s)
	_, err := pool.Call(t.Context(), "odd", "hang", []byte("{}"), nil)
	assert.ErrorContains(t, err, "timeout of 50ms")
	assert.Equal(t, Ready, pool.Statuses()[0].State)
}

func TestEachFailureToConnectNamesItsCause(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the headers went to another origin") }))
	defer elsewhere.Close()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case "/locked":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			http.NotFound(w, r)
		}
	}))
	defer web.Close()
	key := map[string]string{"authorization": "Bearer made-up"}
	for cause, s := range map[string]Server{
		"not found":                   {Command: "no-such-mcp-server"},
		"exit status 3: no luck":      {Command: "sh", Args: []string{"-c", "echo no luck >&2; exit 3"}},
		"NO_SUCH_VARIABLE is not set": {Command: "sh", Args: []string{"${NO_SUCH_VARIABLE}"}},
		"either a command or a url":   {},
		"must begin with http":        {URL: "localhost:1"},
		"check its url":               {URL: web.URL},
		"redirects to":                {URL: web.URL + "/moved", Headers: key},
		"refuses the Authorization":   {URL: web.URL + "/locked", Headers: key},
		"/mcp login":                  {URL: web.URL + "/locked"},
	} {
		pool := newPool(t.TempDir())
		pool.Use([]Server{s})
		_, err := pool.Status(t.Context(), "")
		assert.ErrorContains(t, err, cause)
		require.NoError(t, pool.Close())
	}
}

func TestHeadersAreSentAndAForgottenSessionIsRenewed(t *testing.T) {
	t.Parallel()
	var forget atomic.Bool
	handler := server.NewStreamableHTTPServer(oddServer())
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "blue", r.Header.Get("X-Team"))
		if r.Method == http.MethodPost && forget.Swap(false) {
			http.NotFound(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(web.Close)
	pool := connect(t, Server{Name: "odd", URL: web.URL, Headers: map[string]string{"X-Team": "${NO_SUCH_VARIABLE:-blue}"}})
	forget.Store(true)
	assert.Equal(t, "ran plain", call(t, pool, "plain", "{}"))
}

func TestAServerWithOnlyTheNewestProtocolConnects(t *testing.T) {
	t.Parallel()
	handler := server.NewStreamableHTTPServer(oddServer())
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if protocol.IsModernProtocol(r.Header.Get("MCP-Protocol-Version")) {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(web.Close)
	assert.Equal(t, "ran plain", call(t, connect(t, Server{Name: "odd", URL: web.URL}), "plain", "{}"))
}

func TestARefusedTokenIsRenewed(t *testing.T) {
	t.Parallel()
	handler := server.NewStreamableHTTPServer(oddServer())
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && r.FormValue("refresh_token") == "again":
			fmt.Fprint(w, `{"access_token":"new","token_type":"Bearer"}`)
		case r.Header.Get("Authorization") == "Bearer new":
			handler.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer web.Close()
	pool, s := newPool(t.TempDir()), Server{Name: "odd", URL: web.URL}
	defer pool.Close()
	saved := login{path: loginPath(pool.opts.Logins, s), Resource: web.URL, Issuer: web.URL, ClientID: "c"}
	require.NoError(t, saved.SaveToken(t.Context(), &transport.Token{AccessToken: "old", RefreshToken: "again", Issuer: web.URL}))
	pool.Use([]Server{s})
	assert.Equal(t, "ran plain", call(t, pool, "plain", "{}"))
	assert.Equal(t, "new", readLogin(saved.path).Token.AccessToken)
	assert.True(t, pool.Logout(s))
}

func FuzzAdaptSchema(f *testing.F) {
	f.Add(`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"},{"$ref":"#"}],"properties":{"x":{}},"required":["x","y"]}}}`)
	f.Add(`{"oneOf":[{"properties":{"k":{"const":1}}},{"properties":{"k":{"const":2}}}],"not":{}}`)
	f.Fuzz(func(t *testing.T, schema string) {
		data, err := adaptSchema(json.RawMessage(schema))
		if err != nil {
			return
		}
		var adapted object
		require.NoError(t, json.Unmarshal(data, &adapted))
		assert.Equal(t, "object", adapted["type"])
		for _, name := range list[string](adapted["required"]) {
			assert.Contains(t, adapted["properties"], name)
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf", "not", "enum", "$ref"} {
			assert.NotContains(t, adapted, keyword)
		}
	})
}
