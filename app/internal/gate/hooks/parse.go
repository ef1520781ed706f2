package hooks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"workbench/app/config"
	"workbench/app/internal/gate/rule"
	"workbench/kernel/sys/textfile"
	"workbench/modes/prompt/tools"
)

// parser turns one file into hooks.
type parser struct {
	path, text string
	// tools are the names that a matcher can mean, but for those of MCP servers.
	tools    []string
	added    []tools.Tool
	loaded   []Hook
	problems []error
}

func parse(path, text string, added []tools.Tool) ([]Hook, []error) {
	doc, err := decode[group](path, text)
	if err != nil {
		return []Hook{standIn(path, "", err)}, []error{err}
	}
	keys, _ := decode[map[string]any](path, text) // what is a group is an object
	p := &parser{path: path, text: text, added: added, tools: slices.Clone(rule.BuiltinTools)}
	for _, tool := range added {
		p.tools = append(p.tools, tool.Name)
	}
	for _, tool := range rule.BuiltinTools {
		p.tools = append(p.tools, rule.Aliases(tool)...)
	}
	if doc.DisableAllHooks {
		p.unhonoured("disableAllHooks")
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Hooks)) {
		event, meant := eventNamed(name)
		if meant != "" {
			p.broken(Hook{Event: meant}, name, "there is no event %q; the nearest is %s", name, meant)
			continue
		}
		for i, g := range doc.Hooks[name] {
			p.group(Hook{Event: event, Matcher: g.Matcher, File: path, mayNotAllow: doc.DisableAllHooks}, g, keys.Hooks[name][i])
		}
	}
	return p.loaded, p.problems
}

// report names a problem, on the line where some text first stands.
func (p *parser) report(near, format string, args ...any) error {
	problem := textfile.Problem{Path: p.path, Line: textfile.LineAt(p.text, strings.Index(p.text, near)), Err: fmt.Errorf(format, args...)}
	p.problems = append(p.problems, problem)
	return problem
}

// broken reports a hook that cannot run. If it may have been a guard, the calls that it was meant for ask.
func (p *parser) broken(hook Hook, near, format string, args ...any) {
	problem := p.report(near, format, args...)
	if hook.Event == PreToolUse && !hook.Async {
		guard := standIn(p.path, hook.Matcher, problem)
		guard.conditions = hook.conditions
		p.loaded = append(p.loaded, guard)
	}
}

func (p *parser) unhonoured(key string) {
	_ = p.report(key, "the key %q is not honoured: the hook runs without it, and cannot allow a call", key)
}

// strangeKeys reports the keys of an object that are not among the known ones, and whether there are any.
func (p *parser) strangeKeys(object map[string]any, known string) (found bool) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(strings.Fields(known), strings.ToLower(key)) {
			p.unhonoured(key)
			found = true
		}
	}
	return found
}

func valueOf(object map[string]any, key string) any {
	for name, value := range object {
		if strings.EqualFold(name, key) {
			return value
		}
	}
	return nil
}

func (p *parser) group(hook Hook, g group, keys map[string]any) {
	if !hook.Fires() {
		for _, e := range g.Hooks {
			p.loaded = append(p.loaded, Hook{Event: hook.Event, Matcher: g.Matcher, Command: cmp.Or(e.Command, "("+e.Type+")"), File: p.path})
		}
		return
	}
	if valueOf(keys, "matchers") != nil { // a typo, which would make the hook match everything
		p.broken(hook, "matchers", `there is no key "matchers"; the nearest is "matcher"`)
		return
	}
	if len(g.Hooks) == 0 {
		p.broken(hook, string(hook.Event), `an entry of %s has no "hooks" list`, hook.Event)
		return
	}
	if !p.matcher(&hook) {
		return
	}
	if p.strangeKeys(keys, "matcher hooks description") {
		hook.mayNotAllow = true
	}
	entries, _ := valueOf(keys, "hooks").([]any)
	for i, e := range g.Hooks {
		var entryKeys map[string]any
		if i < len(entries) {
			entryKeys, _ = entries[i].(map[string]any)
		}
		p.entry(hook, e, entryKeys)
	}
}

func (p *parser) entry(hook Hook, e entry, keys map[string]any) {
	hook.Command, hook.Args = e.Command, e.Args
	hook.If, hook.Async = e.If, e.Async || e.AsyncRewake
	hook.Timeout = time.Duration(min(cmp.Or(e.Timeout, 600), 86400) * float64(time.Second))
	if e.If != "" {
		condition, err := rule.Parse(e.If)
		if err == nil {
			err = condition.Check(p.added)
		}
		switch {
		case !hook.aboutTools():
			p.broken(hook, e.If, `"if" is about tool calls, so this hook of %s never runs`, hook.Event)
			return
		case err != nil:
			p.broken(hook, e.If, `"if" cannot be honoured: %w`, err)
			return
		}
		hook.conditions = append(slices.Clip(hook.conditions), condition)
	}
	switch {
	case !strings.EqualFold(cmp.Or(e.Type, "command"), "command"):
		p.broken(hook, e.Type, "only hooks of type command can run, not %q", e.Type)
	case e.Args == nil && !strings.EqualFold(cmp.Or(e.Shell, "bash"), "bash"):
		p.broken(hook, e.Shell, "a hook's shell can only be bash, not %q", e.Shell)
	case strings.TrimSpace(e.Command) == "" || !(e.Timeout >= 0):
		p.broken(hook, string(hook.Event), "a hook of %s has no command, or a timeout below zero", hook.Event)
	default:
		if p.strangeKeys(keys, "type command args if async shell timeout description statusmessage") {
			hook.mayNotAllow = true
		}
		p.loaded = append(p.loaded, hook)
	}
}

func (h Hook) aboutTools() bool {
	return slices.Contains([]Event{PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure}, h.Event)
}

// foreignTools are Claude Code's that workbench lacks. Shared files list them beside those that it has.
const foreignTools = "notebookedit notebookread todowrite todoread bashoutput killshell killbash exitplanmode enterplanmode slashcommand powershell"

// matcher sets a hook's pattern, names what in it can match nothing, and reports whether the hook can run.
func (p *parser) matcher(hook *Hook) bool {
	written := hook.Matcher
	// People write a rule here, which as a regular expression would match nothing.
	if condition, err := rule.Parse(written); err == nil && hook.aboutTools() && strings.HasSuffix(condition.String(), ")") && !strings.Contains(written, "|") {
		hook.Matcher, hook.conditions = "", []rule.Rule{condition}
	}
	pattern, err := compile(hook.Matcher)
	if err != nil {
		p.broken(*hook, written, "the matcher is not valid: %w", err)
		return false
	}
	hook.pattern = pattern
	subjects := p.tools
	switch {
	case pattern.MatchString(""):
		hook.Matcher = written
		return true
	case hook.Event == SessionStart:
		subjects = []string{"startup", "resume", "clear"}
	case !hook.aboutTools():
		_ = p.report(written, "%s has nothing for the matcher %q to match, so the hook always runs", hook.Event, written)
		return true
	}
	matchesAny := slices.ContainsFunc(subjects, pattern.MatchString)
	if !isList(written) {
		// Any other pattern may be meant for an MCP server's tools.
		startsAsTool := func(tool string) bool {
			return strings.HasPrefix(strings.ToLower(strings.TrimLeft(written, "^(")), strings.ToLower(tool))
		}
		if !matchesAny && (strings.ContainsFunc(written, unicode.IsSpace) || slices.ContainsFunc(subjects, startsAsTool)) {
			p.broken(Hook{Event: hook.Event}, written, `the matcher %q matches nothing: it sees only a name, and "if" sees the rest of a call`, written)
			return false
		}
		return true
	}
	for _, name := range listed(strings.ToLower(written)) {
		known := strings.HasPrefix(name, "mcp_") || slices.ContainsFunc(subjects, func(subject string) bool { return strings.EqualFold(subject, name) })
		foreign := slices.Contains(strings.Fields(foreignTools+" compact"), name)
		if !known && (!foreign || !matchesAny) {
			_ = p.report(written, "%q in the matcher %q matches nothing here, and the hook cannot allow a call", name, written)
			hook.mayNotAllow = true
		}
	}
	return true
}

// eventNamed reads an event's name in any spelling. One that workbench lacks is no fault, since the list
// in shared files keeps growing, unless it is a typo for another, which is then returned as meant.
func eventNamed(name string) (event, meant Event) {
	plain := strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	for _, known := range events {
		if lower := strings.ToLower(string(known)); plain == lower {
			return known, ""
		} else if known != Stop && config.IsTypo(plain, lower) {
			meant = known
		}
	}
	return Event(name), meant
}

func isList(matcher string) bool { return !strings.ContainsAny(matcher, `.*+?^$[](){}\`) }

func listed(matcher string) []string {
	return strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' || unicode.IsSpace(r) })
}

// compile takes a matcher of names and bars as those exact names, and any other as a regular expression.
func compile(matcher string) (*regexp.Regexp, error) {
	matcher = strings.TrimSpace(matcher)
	switch {
	case matcher == "" || matcher == "*":
		return regexp.Compile("")
	case isList(matcher):
		names := listed(matcher)
		for i, name := range names {
			if strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1 { // a whole server
				names[i] += "__.*"
			}
		}
		return regexp.Compile("(?i)^(" + strings.Join(names, "|") + ")$")
	}
	return regexp.Compile(matcher)
}
