package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"workbench/app/internal/guidance"
	"workbench/kernel/sys/textfile"
)

// The values of the setting claude_home.
const (
	OfferClaudeHome  = "ask"
	ReadClaudeHome   = "read"
	IgnoreClaudeHome = "ignore"
)

// claudeSettingFiles are a project's, of which only the hooks need trust.
var claudeSettingFiles = []string{".claude/settings.json", ".claude/settings.local.json"}

// ClaudeHome is the folder of the user's own set-up for Claude Code.
func ClaudeHome() string {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); filepath.IsAbs(dir) {
		return dir
	}
	home, _ := os.UserHomeDir() // Load refuses to start without one
	return filepath.Join(home, ".claude")
}

// ClaudeSettings is one of Claude Code's files of settings.
type ClaudeSettings struct {
	Path      string
	Deny, Ask []string
	// Hooks is the file's hooks as a JSON document of their own, or empty.
	Hooks string
	// HooksOff is its disableAllHooks.
	HooksOff bool
	// Ignored names the settings that have no effect here.
	Ignored []string
	// Fault is why the file could not be read.
	Fault error
}

// Claude is the set-up for Claude Code that a session reads.
type Claude struct {
	// Home is ClaudeHome, or empty unless the user has agreed to it.
	Home string
	// Folders are the project's .claude folders, from the repository's root down to where the session began.
	Folders []string
	// Settings are the files in all of those, the weakest first.
	Settings []ClaudeSettings
}

// Claude is the set-up as it was when the settings were last read or changed.
func (c *Config) Claude() Claude { return c.state.Load().claude }

func (c *Config) readClaude(settings *Settings) Claude {
	var found Claude
	var paths []string
	if settings.ClaudeHome == ReadClaudeHome {
		found.Home = ClaudeHome()
		paths = []string{filepath.Join(found.Home, "settings.json")}
	}
	for _, dir := range guidance.InstructionFolders(c.project.Repository, c.dir) {
		if HasProjectClaude(dir) {
			found.Folders = append(found.Folders, filepath.Join(dir, ".claude"))
			for _, name := range claudeSettingFiles {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err == nil {
			found.Settings = append(found.Settings, parseClaudeSettings(path, text))
		} else if !textfile.Missing(err) {
			found.Settings = append(found.Settings, ClaudeSettings{Path: path, Fault: err})
		}
	}
	return found
}

// HasProjectClaude reports whether a folder has a .claude that is not the user's own, by whatever path.
func HasProjectClaude(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".claude"))
	home, _ := os.UserHomeDir() // Load refuses to start without one
	return err == nil && info.IsDir() && !slices.ContainsFunc([]string{ClaudeHome(), filepath.Join(home, ".claude")}, func(path string) bool {
		own, err := os.Stat(path)
		return err == nil && os.SameFile(info, own)
	})
}

func parseClaudeSettings(path, text string) ClaudeSettings {
	file := ClaudeSettings{Path: path}
	if strings.TrimSpace(text) == "" {
		return file
	}
	standard, err := textfile.StandardJSON(path, text)
	if err != nil {
		file.Fault = err
		return file
	}
	var values struct {
		Permissions     struct{ Deny, Ask []string }
		Hooks           json.RawMessage
		DisableAllHooks bool
	}
	if mismatch, wrong := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(standard, &values)); wrong {
		err := fmt.Errorf("%s cannot be of type %s", cmp.Or(strings.ToLower(mismatch.Field), "the file"), mismatch.Value)
		file.Fault = textfile.Problem{Path: path, Line: textfile.LineAt(text, int(mismatch.Offset)-1), Err: err}
	}
	file.Deny, file.Ask = values.Permissions.Deny, values.Permissions.Ask
	file.HooksOff = values.DisableAllHooks
	if bytes.Contains(values.Hooks, []byte("[")) {
		var hooks bytes.Buffer
		_ = json.Indent(&hooks, fmt.Appendf(nil, `{"hooks": %s}`, values.Hooks), "", "  ") // it has just been decoded
		file.Hooks = hooks.String()
	}
	file.Ignored = ignoredKeys(standard)
	return file
}

func ignoredKeys(document []byte) (ignored []string) {
	var top map[string]any
	_ = json.Unmarshal(document, &top) // what is no object has been reported
	for _, name := range slices.Sorted(maps.Keys(top)) {
		switch strings.ToLower(name) {
		case "$schema", "hooks", "disableallhooks":
		case "permissions":
			permissions, _ := top[name].(map[string]any)
			for _, inner := range slices.Sorted(maps.Keys(permissions)) {
				if !strings.EqualFold(inner, "deny") && !strings.EqualFold(inner, "ask") {
					ignored = append(ignored, name+"."+inner)
				}
			}
		default:
			ignored = append(ignored, name)
		}
	}
	return ignored
}

// claudeHooks lists what must be trusted in .claude: the hooks, and the scripts there that they name.
// The rest of the settings and of the folder is left out, since Claude Code and the hooks keep writing to it.
func (p Project) claudeHooks() (files []GuardedFile, scripts []string) {
	if !HasProjectClaude(p.Root) {
		return nil, nil
	}
	for _, name := range claudeSettingFiles {
		path := filepath.Join(p.Root, name)
		text, _ := textfile.Read(path) // what cannot be read has no hooks, and readClaude reports it
		hooks := parseClaudeSettings(path, text).Hooks
		if hooks == "" {
			continue
		}
		files = append(files, GuardedFile{Path: name, Text: hooks})
		for _, named := range regexp.MustCompile(`\.claude(/[\w-][\w.-]*)+`).FindAllString(hooks, maxGuardedFiles) {
			if isScript(filepath.Join(p.Root, named)) && !slices.Contains(scripts, named) {
				scripts = append(scripts, named)
			}
		}
	}
	return files, scripts
}

func isScript(path string) bool {
	info, err := os.Stat(path)
	named := slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}, filepath.Ext(path))
	return err == nil && info.Mode().IsRegular() && named
}

// TrustedClaudeHooks are the hooks of the project's files, by their paths, if they are as the user trusted them.
func (p Project) TrustedClaudeHooks() map[string]string {
	hooks := map[string]string{}
	for _, file := range p.trustedReview().Files {
		if slices.Contains(claudeSettingFiles, file.Path) {
			hooks[filepath.Join(p.Root, file.Path)] = file.Text
		}
	}
	return hooks
}
