package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"workbench/app/config"
	"workbench/app/internal/tools/mcp"
	"workbench/modes/prompt/tools"
)

type mcpState struct {
	mcpPool *mcp.Pool
	// mcpStarting orders the calls of Use. mcpStarted is whether servers have been wanted yet.
	mcpStarting sync.Mutex
	mcpStarted  bool
}

// afterFirstFrame keeps starting servers from competing with the first frame for the processor.
const afterFirstFrame = 150 * time.Millisecond

// commandPatience is how long a command waits for a server that it has started.
const commandPatience = 15 * time.Second

func (s *Session) wireMCP() {
	s.mcpPool = mcp.NewPool(mcp.Options{
		Dir: s.config.Project().Root, Logins: filepath.Join(config.DataDir(), "mcp-logins"),
		Root: s.workspace, Asker: s, Changed: s.mcpChanged,
	})
	s.closers = append(s.closers, s.mcpPool.Close)
	if s.opts.Interactive {
		s.workers.Go(func() {
			select {
			case <-time.After(afterFirstFrame):
				s.startMCP()
			case <-s.ctx.Done():
			}
		})
	}
}

// mcpServers are the servers that the settings switch on.
func (s *Session) mcpServers() []mcp.Server {
	settings := s.Settings().MCP
	var servers []mcp.Server
	for _, name := range s.mcpServerNames() {
		if settings.Enabled && settings.Servers[name].Enabled {
			servers = append(servers, s.mcpServer(name))
		}
	}
	return servers
}

// mcpServerNames leaves out the switch for a server of some other project.
func (s *Session) mcpServerNames() []string {
	servers := s.Settings().MCP.Servers
	return slices.DeleteFunc(slices.Sorted(maps.Keys(servers)), func(name string) bool {
		return !servers[name].Enabled && servers[name].Command+servers[name].URL == ""
	})
}

func (s *Session) mcpServer(name string) mcp.Server {
	c := s.Settings().MCP.Servers[name]
	return mcp.Server{
		Name: name, Type: c.Type, Command: c.Command, Args: c.Args, Env: c.Env, Cwd: c.Cwd, FromProject: s.config.ProjectDefinesServer(name),
		URL: c.URL, Headers: c.Headers, ClientID: c.ClientID, ClientSecret: c.ClientSecret, CallbackPort: c.CallbackPort,
		Timeout: c.Timeout, RequiresApproval: c.RequiresApproval,
	}
}

func (s *Session) startMCP() {
	s.mcpStarting.Lock()
	defer s.mcpStarting.Unlock()
	s.mcpStarted = true
	s.mcpPool.Use(s.mcpServers())
}

// followMCPSettings applies a change of settings, if servers have been started.
func (s *Session) followMCPSettings() {
	s.mcpStarting.Lock()
	defer s.mcpStarting.Unlock()
	if s.mcpStarted {
		s.mcpPool.Use(s.mcpServers())
	}
}

func (s *Session) mcpChanged(status mcp.Status) {
	if s.ctx.Err() != nil {
		return
	}
	// A command that waits for the server tells its fault itself.
	commanded := slices.ContainsFunc(s.Activities(), func(a Activity) bool {
		return a.Command != nil && a.Command.Name == "mcp" && !a.Since.IsZero()
	})
	if !commanded {
		s.reportOnce(status.Fault())
	}
	for _, warning := range status.Warnings {
		s.reportOnce(fmt.Errorf("MCP server %s: %s", status.Name, warning))
	}
	s.Notify()
}

func (s *Session) mcpTools(ctx context.Context) []tools.Tool {
	if ctx.Err() == nil {
		s.startMCP()
		s.mcpPool.Prepare(ctx, s.Settings().MCP.Wait)
		for _, status := range s.mcpPool.Statuses() {
			if status.State != mcp.Connecting {
				continue
			}
			if s.faults.First("connecting " + status.Name) {
				s.Tell("The MCP server %s is still connecting, so the model goes on without its tools for now.", status.Name)
			}
		}
	}
	table, tooMany := s.mcpPool.Tools()
	s.reportOnce(tooMany)
	return table
}

// mcpSecrets are the credentials in the servers' settings, for redaction.
func (s *Session) mcpSecrets() []string {
	var secrets []string
	for _, name := range s.mcpServerNames() {
		secrets = append(secrets, s.mcpServer(name).Secrets()...)
	}
	return secrets
}

// checkMCP connects to every server that is on, and says how each fared.
func (s *Session) checkMCP(ctx context.Context) []mcp.Status {
	s.startMCP()
	s.mcpPool.Prepare(ctx, commandPatience)
	return s.mcpPool.Statuses()
}
