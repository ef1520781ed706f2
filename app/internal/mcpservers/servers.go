// Package mcpservers keeps the MCP servers of a session in step with its settings, and has /mcp and the servers' prompts.
package mcpservers

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"workbench/app/config"
	"workbench/app/internal/tools/mcp"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Options is what Servers needs.
type Options struct {
	Host   slash.Host
	Config *config.Config
	// Interactive is set when there is a screen, on which a server may be seen to connect.
	Interactive bool
	// Workspace is the folder that servers are told to work in, or empty.
	Workspace func() string
	Faults    *slash.Faults
	// Reload reads the settings again.
	Reload func()
	// Prompt sends the model a prompt that a server made.
	Prompt func(ctx context.Context, text string, images []transcript.Block) error
}

// Servers is the MCP servers of one session. Any goroutine may use it.
type Servers struct {
	opts Options
	pool *mcp.Pool
	// starting orders the calls of Use. started is whether servers have been wanted yet.
	starting sync.Mutex
	started  bool
	closed   atomic.Bool
	// commands counts the /mcp commands that are running.
	commands atomic.Int32
}

// New starts no server until one is needed.
func New(opts Options) *Servers {
	s := &Servers{opts: opts}
	s.pool = mcp.NewPool(mcp.Options{
		Dir: opts.Config.Project().Root, Logins: filepath.Join(config.DataDir(), "mcp-logins"),
		Root: opts.Workspace, Asker: opts.Host, Changed: s.changed,
	})
	return s
}

// Warm starts the servers after a moment, unless ctx ends first.
func (s *Servers) Warm(ctx context.Context) {
	select {
	case <-time.After(afterFirstFrame):
		s.start()
	case <-ctx.Done():
	}
}

// Close ends the servers.
func (s *Servers) Close() error {
	s.closed.Store(true)
	return s.pool.Close()
}

// afterFirstFrame keeps starting servers from competing with the first frame for the processor.
const afterFirstFrame = 150 * time.Millisecond

// commandPatience is how long a command waits for a server that it has started.
const commandPatience = 15 * time.Second

// enabled are the servers that the settings switch on.
func (s *Servers) enabled() []mcp.Server {
	settings := s.opts.Config.Get().MCP
	var servers []mcp.Server
	for _, name := range s.names() {
		if settings.Enabled && settings.Servers[name].Enabled {
			servers = append(servers, s.server(name))
		}
	}
	return servers
}

// names leaves out the switch for a server of some other project.
func (s *Servers) names() []string {
	servers := s.opts.Config.Get().MCP.Servers
	return slices.DeleteFunc(slices.Sorted(maps.Keys(servers)), func(name string) bool {
		return !servers[name].Enabled && servers[name].Command+servers[name].URL == ""
	})
}

func (s *Servers) server(name string) mcp.Server {
	c := s.opts.Config.Get().MCP.Servers[name]
	return mcp.Server{
		Name: name, Type: c.Type, Command: c.Command, Args: c.Args, Env: c.Env, Cwd: c.Cwd, FromProject: s.opts.Config.ProjectDefinesServer(name),
		URL: c.URL, Headers: c.Headers, ClientID: c.ClientID, ClientSecret: c.ClientSecret, CallbackPort: c.CallbackPort,
		Timeout: c.Timeout, RequiresApproval: c.RequiresApproval,
	}
}

func (s *Servers) start() {
	s.starting.Lock()
	defer s.starting.Unlock()
	s.started = true
	s.pool.Use(s.enabled())
}

// FollowSettings applies a change of settings, if servers have been started.
func (s *Servers) FollowSettings() {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.started {
		s.pool.Use(s.enabled())
	}
}

func (s *Servers) changed(status mcp.Status) {
	slog.Debug("MCP server changed", "server", status.Name, "state", status.State, "transport", status.Transport, "tools", len(status.Tools))
	if s.closed.Load() {
		return
	}
	// A command that waits for the server tells its fault itself.
	if s.commands.Load() == 0 {
		s.opts.Faults.Report(status.Fault())
	}
	for _, warning := range status.Warnings {
		s.opts.Faults.Report(fmt.Errorf("MCP server %s: %s", status.Name, warning))
	}
	s.opts.Host.Notify()
}

// Tools are the tools of the servers. It waits briefly for those that are connecting, unless ctx is done.
func (s *Servers) Tools(ctx context.Context) []tools.Tool {
	if ctx.Err() == nil {
		s.start()
		s.pool.Prepare(ctx, s.opts.Config.Get().MCP.Wait)
		for _, status := range s.pool.Statuses() {
			if status.State != mcp.Connecting {
				continue
			}
			if s.opts.Faults.First("connecting " + status.Name) {
				s.opts.Host.Tell("The MCP server %s is still connecting, so the model goes on without its tools for now.", status.Name)
			}
		}
	}
	table, tooMany := s.pool.Tools()
	s.opts.Faults.Report(tooMany)
	return table
}

// Instructions is what the connected servers add to the system prompt.
func (s *Servers) Instructions() string { return s.pool.Instructions() }

// Secrets are the credentials in the servers' settings, for redaction.
func (s *Servers) Secrets() []string {
	var secrets []string
	for _, name := range s.names() {
		secrets = append(secrets, s.server(name).Secrets()...)
	}
	return secrets
}

// Check connects to every server that is on, and says how each fared.
func (s *Servers) Check(ctx context.Context) []mcp.Status {
	s.start()
	s.pool.Prepare(ctx, commandPatience)
	return s.pool.Statuses()
}
