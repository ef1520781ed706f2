package scenarios

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func TestAskWrongUsageExitsWith2(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	for line, message := range map[string]string{
		"":                       "needs a terminal",
		"--nope":                 "unknown flag",
		"run":                    "at least one input",
		"-r abc run 1":           "put -r after",
		"run -c -r abc 1":        "give one of them",
		"run --think hard 1":     "l, m, h or x",
		"run --temperature a 1":  "temperature",
		"run --set nonsense 1":   "KEY=VALUE",
		"run --set modle=x 1":    "modle",
		"docter":                 "did you mean doctor?",
		"confg":                  "did you mean config?",
		"session list":           "did you mean sessions?",
		"session delete 12ab":    "did you mean sessions?",
		"aks":                    "did you mean ask?",
		"hlep":                   "did you mean help?",
		"role crate x":           "did you mean create?",
		"doctor my cat":          "workbench ask doctor my cat",
		"purge the old logs":     "workbench ask purge the old logs",
		"shell is slow":          "workbench ask shell is slow",
		"setup a new project":    "workbench ask setup a new project",
		"tools for profiling go": "workbench ask tools for profiling go",
		"config for nginx":       "workbench ask config for nginx",
		"help me with git":       "workbench ask help me with git",
		"init a git repository":  "workbench ask init a git repository",
		"init csh":               "bash, zsh, fish",
		"ask --command-only":     "needs words",
	} {
		result := h.Run(strings.Fields(line)...)
		assert.Equal(t, 2, result.Exit, line)
		assert.Contains(t, result.Stderr, message, line)
	}
	assert.Empty(t, h.Model.Requests())
	for _, word := range []string{"hi", "why", "hello", "ls", "rust", "thanks"} {
		assert.Equal(t, scripted.DefaultText+"\n", h.Run(word).Stdout, word)
	}
}

func TestAskFlagsReachTheRequest(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.Zero(t, h.Run("role", "create", "pirate", "Talk", "like", "a", "pirate.").Exit)
	require.Zero(t, h.Run("-m", "other", "--temperature", "0.25", "ask", "--max-tokens", "77", "--role", "pirate", "--no-mcp", "hi").Exit)
	for _, part := range []string{`"model":"other"`, `"temperature":0.25`, `tokens":77`, "Talk like a pirate."} {
		assert.Contains(t, h.LastRequest(), part)
	}
	id := strings.TrimSuffix(filepath.Base(h.Sessions()[0]), ".jsonl")
	h.Start("-r", id[:4], "-p").WaitFor(scripted.DefaultText, "›››")
	for _, args := range [][]string{{"--version"}, {"doctor", "--version"}} {
		assert.Contains(t, h.Run(args...).Stdout, "version")
	}
}

func TestAskConfigRoleAndTools(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	for _, step := range [][2]string{
		{"config set agent.max_steps 7", ""}, {"config", "max_steps"}, {"config show agent.max_steps", "7"},
		{"config sections", "permissions"}, {"config export agent", "[agent]"},
		{"role create terse Be brief", "terse.md"}, {"role default terse", ""}, {"role", "terse"}, {"role remove terse", ""},
		{"tools deny git push -f", ""}, {"tools", "git push -f"}, {"tools list", "read_file"},
		{"completion fish", "complete -c workbench"}, {"__complete --think ", "h\nx"}, {"man-page", ".TH WORKBENCH 1"}, {"help run", "--json"},
	} {
		result := h.Run(strings.Split(step[0], " ")...)
		assert.Zero(t, result.Exit, "%s: %s", step[0], result.Stderr)
		assert.Contains(t, result.Stdout, step[1], step[0])
	}
	h.Env["EDITOR"] = "sed -i.old s/max_steps/max_stops/"
	s := h.Spawn(askCommand(h, "config", "edit"), 200, 30)
	assert.Equal(t, 1, s.Exit())
	assert.Contains(t, s.Text(), "max_stops")
}

func TestAskConfigSetChecksWhatItSaves(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.Zero(t, h.Run("config", "set", "model", "other").Exit)
	assert.Zero(t, h.Run("hello").Exit, "a bare name keeps its provider")
	assert.Contains(t, h.LastRequest(), `"model":"other"`)
	assert.Contains(t, h.Run("config", "set", "theme", "neon").Stderr, `no theme "neon"`)
	assert.NotContains(t, h.Read("~/.config/workbench/config.toml"), "neon")
	for key, value := range map[string]string{"theme": "moss", "model": "", "web.search_url": "http://localhost/?q=a"} {
		require.Zero(t, h.Run("config", "set", key, value).Exit, key)
		assert.Contains(t, h.Run("config", "show", key).Stdout, `"`+value+`"`)
	}
	assert.Contains(t, h.Run("config", "show", "agnt").Stderr, "the nearest is agent")
}

func TestAskSetupOffersTheIntegrationOnce(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	askInstall(h, "workbench")
	// Setup looks for local servers: these must be the test's own.
	h.Configure("chat", "providers.ollama.base_url = '"+h.Model.URL+"'\nproviders.lmstudio.base_url = '"+h.Model.URL+"'")
	h.Write("~/.bashrc", "alias mine=ls")
	s := h.Spawn(askCommand(h, "setup"), 120, 60)
	s.WaitFor("Type a number")
	s.Submit("local")
	s.WaitFor(".bashrc?", "[y]")
	s.Type("y")
	assert.Zero(t, s.Exit())
	assert.Len(t, h.Model.Requests(), 1)

	s = h.Spawn(askCommand(h, "setup"), 120, 60)
	s.WaitFor("Type a number")
	s.Type("\x1b")
	assert.Zero(t, s.Exit())
	assert.True(t, strings.HasPrefix(h.Read("~/.bashrc"), "alias mine=ls\n"))
	assert.Equal(t, 1, strings.Count(h.Read("~/.bashrc"), `eval "$(workbench init bash)"`))
}

func TestAskDoctorPassesAHealthyHome(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	result := h.Run("doctor")
	assert.Zero(t, result.Exit, result.All())
	for _, topic := range []string{"settings", "sessions", "model", "kernel", "python", "shell", "mcp", "colour", "alt"} {
		assert.Regexp(t, `(?m)^ok +`+topic+` +\S`, result.Stdout)
	}
	assert.Regexp(t, `(?s) sandbox .* images .* clipboard `, result.Stdout)
	assert.Empty(t, h.Sessions())
	assert.Empty(t, h.Model.Requests())

	pane := askTmux(t, h).open("bash")
	pane.submit("tmux set -s escape-time 500; workbench doctor")
	pane.waitFor("set -s escape-time 10")
}

func TestAskDoctorGivesAFixForEachFault(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer locked.Close()
	settings := "model = 'locked/m'\nthme = 'x'\nkernel.name = 'absent'\nmcp.servers.gone.command = 'no-such-server'\n" +
		"providers.locked = { api = 'chat', base_url = '" + locked.URL + "', api_key_env = 'DEMO_KEY' }\n"
	h.Write("~/.config/workbench/config.toml", settings)
	h.Write("~/.bashrc", "exit 1\n")
	h.Env["DEMO_KEY"] = "made-up-0123456789"
	result := h.Run("doctor")
	assert.Equal(t, 1, result.Exit)
	for topic, cause := range map[string]string{"settings": "thme", "model": "DEMO_KEY", "kernel": "absent", "mcp": "no-such-server", "shell": ""} {
		assert.Regexp(t, `(?m)^FAIL +`+topic+` .*`+cause+`.*(\n +.*)*\n +fix: `, result.Stdout)
	}
	assert.NotContains(t, result.All(), h.Env["DEMO_KEY"])

	result = h.Run("doctor", "--reset")
	assert.Regexp(t, `ok +settings`, result.Stdout)
	backups, _ := filepath.Glob(h.Path("~/.config/workbench/config.toml.*.bak"))
	require.Len(t, backups, 1)
	assert.Contains(t, result.Stdout, backups[0])
	assert.Equal(t, settings, h.Read("~/.config/workbench/"+filepath.Base(backups[0])))
}

func TestAskPurgeListsAndAsks(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Run("ask", "hi")
	result := askPiped(h, "y\n", "purge")
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stdout, h.Path("~/.local/share/workbench/sessions"))
	for _, key := range []string{"n", "y"} {
		require.Len(t, h.Sessions(), 1)
		s := h.Spawn(askCommand(h, "purge"), 120, 30)
		s.WaitFor("sessions", "[y]")
		s.Type(key)
		assert.Equal(t, key == "y", s.Exit() == 0)
	}
	assert.Empty(t, h.Sessions())
	assert.True(t, h.Exists("~/.config/workbench/config.toml"))
	assert.Zero(t, h.Run("purge", "--all", "--yes").Exit)
	assert.False(t, h.Exists("~/.config/workbench/config.toml"))
}
