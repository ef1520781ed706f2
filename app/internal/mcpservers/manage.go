package mcpservers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/modes"
)

func (s *Servers) addServer(ctx context.Context, _, argument string) (string, error) {
	words := slash.SplitWords(argument)
	name := words[0]
	pairs, err := config.ServerSettings(name, words[1:])
	if err != nil {
		return "", err
	}
	return s.saveServer(ctx, name, pairs)
}

func (s *Servers) saveServer(ctx context.Context, name string, pairs [][2]string) (string, error) {
	if slices.Contains(s.names(), name) {
		return "", fmt.Errorf("there is a server named %s already; /mcp remove %[1]s makes room", name)
	}
	if err := s.opts.Config.SaveAll(pairs); err != nil {
		return "", err
	}
	s.opts.Host.Tell("Saved %s in %s.", name, config.WithTilde(s.opts.Config.Path()))
	return s.awaitServer(ctx, name)
}

func (s *Servers) awaitServer(ctx context.Context, name string) (string, error) {
	s.start()
	if !s.opts.Config.Get().MCP.Enabled {
		return "MCP is off, so " + name + " does not start.", nil
	}
	ctx, cancel := context.WithTimeout(ctx, commandPatience)
	defer cancel()
	status, err := s.pool.Status(ctx, name)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return name + " is still connecting; /mcp shows how that ends.", nil
	}
	return describeServer(status, err)
}

func (s *Servers) installServer(ctx context.Context, _, argument string) (string, error) {
	words := slash.SplitWords(argument)
	registries := []string{"npx", "uvx"}
	if slices.Contains(registries, words[0]) {
		registries, words = words[:1], words[1:]
	}
	if len(words) == 0 || words[0] == "" || words[0][0] == '-' {
		return "", errors.New("usage: /mcp install [npx|uvx] PACKAGE [ARGUMENTS]")
	}
	command := slices.Concat([]string{"npx", "-y"}, words)
	useUV := registries[0] == "uvx"
	// One name may belong to different people in the two registries, so there is no guessing.
	if len(registries) > 1 && words[0][0] != '@' {
		answer, err := s.opts.Host.Ask(ctx, modes.Question{
			Title: "Where is " + words[0] + " from?",
			Items: []modes.Item{{Label: "npm", Detail: strings.Join(command, " ")}, {Label: "PyPI", Detail: "uvx " + argument}},
		})
		if err != nil {
			return "", fmt.Errorf("%w; say /mcp install npx %s for npm, or /mcp install uvx %[2]s for PyPI", err, argument)
		}
		useUV = answer.Index == 1
	}
	if useUV {
		command = slices.Concat([]string{"uvx"}, words)
	}
	name := config.ServerName(words[0])
	shown := strings.Join(command, " ")
	if !modes.Confirm(ctx, s.opts.Host, modes.Question{
		Title: "Install the MCP server " + name + "?", Preview: shown, Language: "bash", Risky: true,
		Detail: "This downloads a package and runs it as you, outside the sandbox, now and in every session.",
	}) {
		return "", fmt.Errorf("not confirmed, so nothing was installed; /mcp add %s %s does it unasked", name, shown)
	}
	pairs, err := config.ServerSettings(name, command)
	if err != nil {
		return "", err
	}
	return s.saveServer(ctx, name, pairs)
}

func (s *Servers) enableServer(ctx context.Context, name, _ string) (string, error) {
	key := config.ServerKey(name, "enabled")
	err := s.opts.Config.Remove(key)
	if err == nil && !s.opts.Config.Get().MCP.Servers[name].Enabled { // an mcp.json says so
		err = s.opts.Config.Save(key, "true")
	}
	if err != nil {
		return "", err
	}
	return s.awaitServer(ctx, name)
}

func (s *Servers) disableServer(_ context.Context, name, _ string) (string, error) {
	if err := s.opts.Config.Save(config.ServerKey(name, "enabled"), "false"); err != nil {
		return "", err
	}
	s.FollowSettings()
	return fmt.Sprintf("%s is disabled, until /mcp enable %[1]s.", name), nil
}

func (s *Servers) removeServer(_ context.Context, name, _ string) (string, error) {
	server := s.server(name)
	if server.FromProject {
		return "", fmt.Errorf("%s comes from this project's files; /mcp disable %[1]s switches it off for you", name)
	}
	if err := s.opts.Config.RemoveServer(name); err != nil {
		return "", err
	}
	s.FollowSettings()
	s.pool.Logout(server)
	return "Removed " + name + ".", nil
}
