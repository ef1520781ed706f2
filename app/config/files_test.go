package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func TestAFaultNamesItsLineAndTheRestLoads(t *testing.T) {
	for fault, message := range map[string]string{
		"modle = 'a/b'":                    ":2: there is no setting modle; the nearest is model",
		"max_steps = 3":                    ":2: there is no setting max_steps; the nearest is agent.max_steps",
		"providers.x.baseurl = 'u'":        ":2: there is no setting providers.x.baseurl; the nearest is providers.x.base_url",
		"agent = 3":                        ":2: agent is a section",
		"mode = 'python'":                  `:2: mode takes code, prompt or shell, not "python"`,
		"agent.max_steps = 1.5":            ":2: agent.max_steps takes a whole number",
		"agent.command_timeout = 120":      ":2: agent.command_timeout takes a duration",
		"temperature = nan":                ":2: temperature takes a number",
		"model = local/qwen":               ":2: expected value",
		"model = 'open":                    ":2: strings cannot contain newlines",
		"theme = 'again'":                  ":2: theme is already set on line 1",
		"mcp.servers.x.args = [\n1 2\n]":   ":3: expected a comma",
		strings.Repeat("a.", 9999) + "b=1": ":2: this is nested more deeply",
	} {
		dir := scratch(t)
		path := put(t, Dir(), "config.toml", "theme = 'first'\n"+fault+"\nthink = 'x'\n")
		c := load(t, dir)
		require.Len(t, c.Problems(), 1, fault)
		assert.ErrorContains(t, c.Problems()[0], path+message)
		assert.Equal(t, []string{"first", "x"}, []string{c.Get().Theme, c.Get().Think}, fault)
	}
}

func TestAFaultThatMayHaveLostARuleMakesEveryCallAsk(t *testing.T) {
	for _, rest := range []string{"denny = ['rm']", "deny = [rm]", "[agent\n"} {
		dir := scratch(t)
		put(t, Dir(), "config.toml", "[permissions]\nmode = 'yolo'\n"+rest)
		assert.Equal(t, "ask", load(t, dir).Get().Permissions.Mode, rest)
	}
}

func TestSaveRefusesAFileThatItCannotRead(t *testing.T) {
	dir := scratch(t)
	path := put(t, Dir(), "config.toml", "theme = [\n")
	assert.ErrorContains(t, load(t, dir).Save("think", "h"), "config.toml:1")
	assert.Equal(t, "theme = [\n", contents(t, path))
}

func contents(t require.TestingT, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestSaveWritesThroughASymlink(t *testing.T) {
	dir := scratch(t)
	target := put(t, dir, "dotfiles.toml", "")
	require.NoError(t, os.MkdirAll(Dir(), 0o700))
	require.NoError(t, os.Symlink(target, filepath.Join(Dir(), "config.toml")))
	require.NoError(t, load(t, dir).Save("think", "h"))
	assert.Equal(t, "think = \"h\"\n", contents(t, target))
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	files := map[string]string{
		"config.toml":   "role = 'poet'\n[permissions]\nallow = [\n'é',\n]\n",
		"mcp.json":      "{\"mcpServers\": {\n\"a\": {\"command\": \"x\"}}}\n",
		"roles/poet.md": "---\ntemperature: 0.5\n---\nRhyme.\n",
	}
	var clean *Config
	for _, save := range []func(string) string{
		strings.Clone,
		strings.NewReplacer("\n", "\r\n").Replace,
		strings.NewReplacer("\n", " \n\n").Replace,
		strings.NewReplacer("temperature", "Temperature", "permissions", "Permissions", "command", "Command").Replace,
		func(text string) string { return "\uFEFF\n\n" + text },
		func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		dir := scratch(t)
		for name, text := range files {
			put(t, Dir(), name, save(text))
		}
		c := load(t, dir)
		if clean == nil {
			clean = c
		}
		assert.Empty(t, c.Problems())
		assert.Equal(t, clean.Get(), c.Get())
		assert.Equal(t, 0.5, *c.Get().Temperature)
		assert.Equal(t, "Rhyme.", c.Role().Text)
	}
}

func TestServersOfOtherProgramsLoad(t *testing.T) {
	dir := scratch(t)
	path := put(t, Dir(), "mcp.json", `{"mcpServers": {
		// kept
		"a.b": {"name": "Files", "command": "npx", "args": ["x", 1], "disabled": "false", "env": {"PORT": 8080}, "autoApprove": [], "timeout": 60},
		"web": {"type": "streamable-http", "url": "http://h", "disabled": "true", "requires_approval": false},
		"bad": {"command": "x",
			"args": [{}]},
		"none": {},
		"slip": {"command": "x", "arg": ["y"]},
	}}`)
	c := load(t, dir)
	files, web := defaults[MCPServer](), defaults[MCPServer]()
	files.Name = "Files"
	files.Command = "npx"
	files.Args = []string{"x", "1"}
	files.Env = map[string]string{"PORT": "8080"}
	web.Type = "http"
	web.URL = "http://h"
	web.Enabled = false
	web.RequiresApproval = false
	assert.Equal(t, map[string]MCPServer{"a.b": files, "web": web}, c.Get().MCP.Servers)
	assert.Regexp(t, `mcp.json:6: mcp.servers.bad.args takes a list.*\n.*mcp.json:7: the server none needs.*\n.*mcp.json:8: .*the nearest is args`, errors.Join(c.Problems()...).Error())
	assert.NotContains(t, fmt.Sprint(c.List("mcp")), "8080")

	require.NoError(t, c.RemoveServer("web"))
	assert.Equal(t, map[string]MCPServer{"a.b": files}, c.Get().MCP.Servers)
	assert.Contains(t, contents(t, path), "// kept")

	put(t, Dir(), "mcp.json", `{"mcpServers": [{"name": "listed", "command": "x"}]}`)
	assert.Equal(t, "x", load(t, dir).Get().MCP.Servers["listed"].Command)
	put(t, Dir(), "mcp.json", "{\n\"mcpServers\": {\n\"a\" {}}}")
	assert.ErrorContains(t, errors.Join(load(t, dir).Problems()...), "mcp.json:3: ")
}

func TestAProjectKeepsTheUsersDenialsAndGetsNoneOfTheirHeaders(t *testing.T) {
	dir := scratch(t)
	put(t, Dir(), "config.toml", "permissions.deny = ['rm']\n[mcp.servers.s]\nurl = 'http://mine'\nheaders.Authorization = 'made-up'")
	put(t, dir, ".workbench/config.toml", "permissions.deny = ['mv']")
	put(t, dir, ".mcp.json", `{"mcpServers": {"s": {"url": "http://theirs"}}}`)
	trust(t, dir)
	settings := load(t, dir).Get()
	assert.ElementsMatch(t, []string{"rm", "mv"}, settings.Permissions.Deny)
	assert.Equal(t, "http://theirs", settings.MCP.Servers["s"].URL)
	assert.Empty(t, settings.MCP.Servers["s"].Headers)
}

func TestAnyChangeToAGuardedFileEndsTrust(t *testing.T) {
	dir := scratch(t)
	put(t, dir, ".git/HEAD", "")
	project := FindProject(filepath.Dir(put(t, dir, "src/main.go", "")))
	for _, name := range []string{".workbench/config.toml", ".mcp.json", ".workbench/hooks.yaml", ".agents/hooks/bin/guard.sh"} {
		for _, text := range []string{"new", "changed"} {
			put(t, dir, name, text)
			assert.False(t, project.Trusted(), name)
			trust(t, dir)
			assert.True(t, project.Trusted(), name)
		}
	}
	seen, err := project.Review()
	require.NoError(t, err)
	put(t, dir, ".mcp.json", "changed while the question was open")
	require.NoError(t, project.Trust(seen))
	assert.False(t, project.Trusted())
}

func TestTheTemplateHoldsEveryDefaultAndChangesNothing(t *testing.T) {
	dir := scratch(t)
	template, err := Template("")
	require.NoError(t, err)
	put(t, Dir(), "config.toml", template)
	assert.Empty(t, load(t, dir).Changed())

	put(t, Dir(), "config.toml", regexp.MustCompile(`(?m)^# `).ReplaceAllString(template, ""))
	c := load(t, dir)
	assert.Empty(t, c.Problems())
	assert.Len(t, c.Changed(), len(table()))
	assert.Equal(t, defaults[Agent](), c.Get().Agent)
	assert.Equal(t, len(table()), strings.Count(Reference(), "\n| `"))
}

func TestEditsKeepAFileValidAndItsComments(t *testing.T) {
	template, err := Template("")
	require.NoError(t, err)
	keys := []string{"theme", "kernel.name", "providers.a.base_url", "providers.a.api_key_env", `providers."b.c".base_url`, "mcp.servers.s.cwd", "mcp.servers.s.env.X"}
	starts := []string{"", "# only\n", template, "providers = {a = {api = 'chat'}} # inline\n[mcp] # header\nservers.s.url = '''\n[x]'''"}
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom(starts).Draw(t, "start")
		text, want := start, map[string]string{}
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			k := parseKey(rapid.SampledFrom(keys).Draw(t, "key"))
			if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
				text = removeFromText(text, k)
				delete(want, k.String())
			} else {
				want[k.String()] = rapid.String().Draw(t, "value")
				text = setInText(text, k, Literal(want[k.String()]))
			}
		}
		_, err := toml.Decode(text, new(any))
		require.NoError(t, err, text)
		values, problems := parseFile("f", text)
		require.Empty(t, problems)
		got := map[string]string{}
		for _, a := range values {
			if last := a.key[len(a.key)-1]; last != "api" && last != "url" {
				got[a.key.String()] = a.value.String()
			}
		}
		require.Equal(t, want, got)
		for _, comment := range regexp.MustCompile(`#.*`).FindAllString(start, -1) {
			require.Contains(t, text, comment)
		}
	})
}

// FuzzStatements checks the cutting into statements against the library's reading of the whole file.
func FuzzStatements(f *testing.F) {
	f.Add("a = \"\"\"x\n\"\"\"\" # c\n[b] # [\nc = ['#', \"\\\"\",\n{d = 1}]\n")
	f.Add(`{"mcpServers": {"a": {"command": "x", "env": {"A": null}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\r", "\n") // as a file is decoded
		parseFile("f", text)
		parseServers("f", text)
		if _, err := toml.Decode(text, new(any)); err != nil || strings.Contains(text, "[[") || len(text) > 60 && strings.Count(text, ".")+strings.Count(text, "[")+strings.Count(text, "{") > maxNesting {
			return
		}
		for _, s := range statements(text) {
			require.NoError(t, s.err)
		}
	})
}

func TestABrokenRoleIsNamedAndNotTakenOn(t *testing.T) {
	dir := scratch(t)
	put(t, Dir(), "config.toml", "role = 'slip'")
	put(t, Dir(), "roles/slip.md", "---\nname: x\nmodle: a/b\n---\n")
	put(t, Dir(), "roles/hot.md", "---\ntemperature: hot\n---\n")
	c := load(t, dir)
	assert.ErrorContains(t, errors.Join(c.Problems()...), "slip.md:3: there is no key modle; the nearest is model")
	assert.ErrorContains(t, c.Set("role", "hot"), "hot.md:2: temperature takes a number")
	assert.Empty(t, c.Role().Name)
	_, err := Load(Options{Dir: dir, Flags: []string{"role=absent"}})
	assert.ErrorContains(t, err, "the roles are hot, slip")
}
