// Package acp makes workbench the agent of an editor, through version 1 of the Agent Client Protocol.
// The editor is the user's screen: each of its threads is a session in this process.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/app"
	"workbench/app/serve/lines"
)

// maxMessage is just under the longest line that the SDK reads without hanging up.
const maxMessage = 10<<20 - 1<<10

// Options is what Serve needs.
type Options struct {
	// Session is the start of every session's options. The editor gives the directory.
	Session app.Options
	Version string
	In      io.Reader
	// Out must keep concurrent writes whole, as a file does.
	Out io.Writer
}

// Serve answers the editor until it hangs up or ctx ends, and then closes its sessions.
func Serve(ctx context.Context, opts Options) error {
	a := &agent{opts: opts, threads: map[sdk.SessionId]*thread{}}
	a.mu.Lock() // the connection starts to call at once
	a.conn = sdk.NewAgentSideConnection(a, opts.Out, lines.WellFormed(lines.Limit(opts.In, opts.Out, maxMessage), opts.Out))
	a.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would log what messages hold
	a.mu.Unlock()
	select {
	case <-a.conn.Done():
	case <-ctx.Done():
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.ended = true
	var errs []error
	for _, t := range a.threads {
		errs = append(errs, t.session.Close())
	}
	return errors.Join(errs...)
}

type agent struct {
	opts Options

	mu      sync.Mutex
	conn    *sdk.AgentSideConnection
	threads map[sdk.SessionId]*thread
	// hasForms is whether the editor can ask the user for text.
	hasForms bool
	ended    bool
}

func (a *agent) Initialize(_ context.Context, request sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	elicitation := request.ClientCapabilities.Elicitation
	a.hasForms = elicitation != nil && elicitation.Form != nil
	return sdk.InitializeResponse{
		ProtocolVersion: 1,
		AgentInfo:       &sdk.Implementation{Name: "workbench", Version: a.opts.Version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
				AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{},
			},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	t, err := a.open("", request.Cwd, request.AdditionalDirectories, request.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	// The editor knows the session only from the response, after which ctx ends.
	context.AfterFunc(ctx, t.announce)
	return sdk.NewSessionResponse{SessionId: t.id, Modes: t.modes(), ConfigOptions: t.options()}, nil
}

func (a *agent) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	if request.SessionId == "" {
		return sdk.LoadSessionResponse{}, invalid("the session's id is empty")
	}
	t, err := a.open(request.SessionId, request.Cwd, request.AdditionalDirectories, request.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	t.feed.replay(t.session.Secrets.RedactGroups)
	context.AfterFunc(ctx, t.announce)
	return sdk.LoadSessionResponse{Modes: t.modes(), ConfigOptions: t.options()}, nil
}

// open starts a session, or with an id resumes one. One that is open already keeps its kernel.
func (a *agent) open(id sdk.SessionId, dir string, more []string, servers []sdk.McpServer) (*thread, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended {
		return nil, context.Canceled
	}
	if t := a.threads[id]; t != nil {
		return t, nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return nil, invalid("cwd must be the absolute path of a folder, and %q is not", dir)
	}
	opts := a.opts.Session
	opts.Dir, opts.Resume = dir, string(id)
	opts.AddDirs = slices.Concat(opts.AddDirs, more)
	if id != "" {
		if _, err := sessions().Find(dir, opts.Resume); err != nil {
			return nil, sdk.NewRequestError(notFound, err.Error(), nil)
		}
	}
	settings, err := serverSettings(opts, servers)
	if err != nil {
		return nil, failed(err)
	}
	opts.Settings = slices.Concat(settings, opts.Settings)
	t, err := openThread(a.conn, opts, a.hasForms)
	if err != nil {
		return nil, failed(err)
	}
	a.threads[t.id] = t
	return t, nil
}

func (a *agent) thread(id sdk.SessionId) (*thread, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.threads[id]; t != nil {
		return t, nil
	}
	return nil, sdk.NewRequestError(notFound, fmt.Sprintf("no session with the id %q is open", id), nil)
}

func (a *agent) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	t, err := a.thread(request.SessionId)
	if err != nil {
		return sdk.CloseSessionResponse{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.threads, t.id)
	return sdk.CloseSessionResponse{}, failed(t.session.Close())
}

func (a *agent) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	t, err := a.thread(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	reason, err := t.run(ctx, request.Prompt)
	return sdk.PromptResponse{StopReason: reason}, err
}

// Cancel comes after the SDK has ended the prompt's context. Repeated, it insists, as ctrl-C does.
func (a *agent) Cancel(_ context.Context, notice sdk.CancelNotification) error {
	t, err := a.thread(notice.SessionId)
	if err == nil {
		t.session.Interrupt(t.currentMode())
	}
	return err
}

func (a *agent) SetSessionMode(ctx context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	t, err := a.thread(request.SessionId)
	if err == nil {
		err = t.choose(ctx, modeOption, string(request.ModeId))
	}
	return sdk.SetSessionModeResponse{}, err
}

func (a *agent) SetSessionConfigOption(ctx context.Context, request sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	var response sdk.SetSessionConfigOptionResponse
	choice := request.ValueId
	if choice == nil {
		return response, invalid("no option is a switch")
	}
	t, err := a.thread(choice.SessionId)
	if err != nil {
		return response, err
	}
	err = t.choose(ctx, choice.ConfigId, string(choice.Value))
	response.ConfigOptions = t.options()
	return response, err
}

// The SDK wants the methods below, which Initialize does not offer.

func (*agent) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, invalid("there is no login here: run `workbench setup` in a terminal")
}

func (*agent) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*agent) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (*agent) ResumeSession(context.Context, sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	return sdk.ResumeSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionResume)
}

// The protocol's error codes. The cause goes in the message, which is what editors show.
const (
	invalidParams = -32602
	internalError = -32603
	notFound      = -32002
)

func invalid(format string, args ...any) error {
	return sdk.NewRequestError(invalidParams, fmt.Sprintf(format, args...), nil)
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return sdk.NewRequestError(internalError, err.Error(), nil)
}
