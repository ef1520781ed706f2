package acp

import (
	"errors"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/app"
	"workbench/app/config"
)

// serverSettings words the editor's MCP servers as settings of the command line. It leaves out one whose
// name the user's settings have, since a mix of the two could send one's credentials to the other.
func serverSettings(opts app.Options, servers []sdk.McpServer) (settings []string, err error) {
	if len(servers) == 0 {
		return nil, nil
	}
	own, err := config.Load(config.Options{Path: opts.ConfigPath, Dir: opts.Dir, Flags: opts.Settings})
	if err != nil {
		return nil, err
	}
	set := func(server string, value any, key ...string) {
		if _, taken := own.Get().MCP.Servers[server]; !taken {
			settings = append(settings, config.ServerKey(server, key...)+"="+config.Literal(value))
		}
	}
	setRemote := func(server, transport, url string, headers []sdk.HttpHeader) {
		set(server, transport, "type")
		set(server, url, "url")
		for _, header := range headers {
			set(server, header.Value, "headers", header.Name)
		}
	}
	for _, server := range servers {
		switch {
		case server.Stdio != nil:
			set(server.Stdio.Name, server.Stdio.Command, "command")
			set(server.Stdio.Name, server.Stdio.Args, "args")
			for _, variable := range server.Stdio.Env {
				set(server.Stdio.Name, variable.Value, "env", variable.Name)
			}
		case server.Http != nil:
			setRemote(server.Http.Name, "http", server.Http.Url, server.Http.Headers)
		case server.Sse != nil:
			setRemote(server.Sse.Name, "sse", server.Sse.Url, server.Sse.Headers)
		default:
			return nil, errors.New("an MCP server must use stdio, http or sse")
		}
	}
	return settings, nil
}
