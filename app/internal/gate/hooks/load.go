// Package hooks runs the user's commands at fixed points of a session, with Claude Code's contract.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"workbench/kernel/sys/textfile"
)

// Event is a point at which hooks run.
type Event string

// The events.
const (
	SessionStart       Event = "SessionStart"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PreToolUse         Event = "PreToolUse"
	PermissionRequest  Event = "PermissionRequest"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
	Stop               Event = "Stop"
)

var events = []Event{SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure, Stop}

// foreignEvents are Claude Code's others. A shared file may have them, so they are no fault.
const foreignEvents = `Setup SessionEnd Notification SubagentStart SubagentStop PreCompact PostCompact PermissionDenied StopFailure
	TeammateIdle TaskCreated TaskCompleted InstructionsLoaded ConfigChange CwdChanged FileChanged WorktreeCreate WorktreeRemove
	Elicitation ElicitationResult`

// Hook is one command for one event.
type Hook struct {
	Event   Event
	Matcher string
	Command string
	Timeout time.Duration
	File    string
	// Withheld, if set, is why the hook may not run now. It counts as one that cannot start.
	Withheld error
	pattern  *regexp.Regexp
}

// Fires reports whether the hook's event is one that workbench has.
func (h Hook) Fires() bool { return slices.Contains(events, h.Event) }

// Files are the names that a folder's hooks may have.
func Files(dir string) []string {
	return []string{filepath.Join(dir, "hooks.json"), filepath.Join(dir, "hooks.yaml"), filepath.Join(dir, "hooks.yml")}
}

// standIn takes the place of what may have been a guard, so that the calls it was meant for ask.
func standIn(path, matcher string, problem error) Hook {
	pattern, err := compile(matcher)
	if err != nil {
		return standIn(path, "", problem)
	}
	return Hook{Event: PreToolUse, Matcher: matcher, Command: "(broken)", File: path, Withheld: fmt.Errorf("cannot be read: %w", problem), pattern: pattern}
}

// Load reads the hooks in folders. What is broken is reported, and the rest still load.
func Load(dirs ...string) (loaded []Hook, problems []error) {
	for _, dir := range dirs {
		for _, path := range Files(dir) {
			text, err := textfile.Read(path)
			if err != nil && !textfile.Missing(err) {
				loaded, problems = append(loaded, standIn(path, "", err)), append(problems, err)
			} else if strings.TrimSpace(text) != "" {
				found, faults := parse(path, text)
				loaded, problems = append(loaded, found...), append(problems, faults...)
			}
		}
	}
	return loaded, problems
}

type document struct {
	Hooks map[string][]struct {
		Matcher  string
		Matchers any // a slip, which would make the hook match everything
		Hooks    []struct {
			Type, Command string
			Timeout       float64
		}
	}
}

// parse reads the text of a hooks file, whose name says whether it is JSON or YAML.
func parse(path, text string) (loaded []Hook, problems []error) {
	doc, err := decode(path, text)
	if err != nil {
		return []Hook{standIn(path, "", err)}, []error{err}
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Hooks)) {
		event, known := eventNamed(name)
		matcher := ""
		fault := func(near, format string, args ...any) {
			problem := textfile.Problem{Path: path, Line: textfile.LineAt(text, strings.Index(text, near)), Err: fmt.Errorf(format, args...)}
			if problems = append(problems, problem); event == PreToolUse || !known && strings.Contains(strings.ToLower(name), "tool") {
				loaded = append(loaded, standIn(path, matcher, problem))
			}
		}
		if !known {
			fault(name, "there is no event %q; the events are %s", name, strings.Trim(fmt.Sprint(events), "[]"))
			continue
		}
		for _, group := range doc.Hooks[name] {
			matcher = group.Matcher
			pattern, err := compile(matcher)
			if err != nil {
				fault(matcher, "the matcher is not valid: %w", err)
				continue
			} else if group.Matchers != nil {
				fault("matchers", `there is no key "matchers"; the nearest is "matcher"`)
				continue
			}
			if len(group.Hooks) == 0 {
				fault(name, `an entry of %s has no "hooks" list`, name)
			}
			for _, entry := range group.Hooks {
				switch {
				case !strings.EqualFold(cmp.Or(entry.Type, "command"), "command"):
					fault(entry.Type, "only hooks of type command can run, not %q", entry.Type)
				case strings.TrimSpace(entry.Command) == "" || !(entry.Timeout >= 0):
					fault(name, "a hook of %s has no command, or a timeout below zero", name)
				default:
					timeout := time.Duration(min(cmp.Or(entry.Timeout, 600), 86400) * float64(time.Second))
					loaded = append(loaded, Hook{event, group.Matcher, entry.Command, timeout, path, nil, pattern})
				}
			}
		}
	}
	return loaded, problems
}

func decode(path, text string) (doc document, err error) {
	offset := int64(0)
	if filepath.Ext(path) != ".json" {
		var tree any
		if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
			return doc, fmt.Errorf("%s: %w", path, err)
		}
		// The first pass finds wrong types with their lines. The second takes keys in any case, as JSON does.
		if err := yaml.Unmarshal([]byte(text), new(document)); err != nil {
			return doc, fmt.Errorf("%s: %s: a value is of the wrong kind", path, yamlLine(err))
		}
		if tree == nil {
			return doc, nil
		}
		var encoded []byte
		if encoded, err = json.Marshal(tree); err == nil {
			err = json.Unmarshal(encoded, &doc)
		}
	} else if standard, fault := standardJSON(path, text); fault != nil {
		return doc, fault
	} else if err = json.Unmarshal(standard, &doc); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = mismatch.Offset-1, fmt.Errorf("%s cannot be of type %s", cmp.Or(strings.ToLower(mismatch.Field), "the file"), mismatch.Value)
		}
	}
	if err == nil && doc.Hooks == nil && strings.Trim(text, "{} \n\t") != "" {
		err = errors.New(`the events must be under a "hooks" key`)
	}
	if err != nil {
		return doc, textfile.Problem{Path: path, Line: textfile.LineAt(text, int(offset)), Err: err}
	}
	return doc, nil
}

// standardJSON blanks out comments and trailing commas. It refuses a key that stands twice, since
// decoding would keep only the second.
func standardJSON(path, text string) ([]byte, error) {
	root, err := textfile.ParseJSON(path, text)
	if err != nil {
		return nil, err
	}
	for value := range root.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			seen := map[string]bool{}
			for _, member := range object.Members {
				name := member.Name.Value.(hujson.Literal).String()
				if seen[name] {
					return nil, textfile.Problem{Path: path, Line: textfile.LineAt(text, member.Name.StartOffset), Err: fmt.Errorf("%q stands twice; join the two", name)}
				}
				seen[name] = true
			}
		}
	}
	root.Standardize()
	return root.Pack(), nil
}

func yamlLine(err error) string {
	_, rest, _ := strings.Cut(err.Error(), "line ")
	number, _, _ := strings.Cut(rest, ":")
	return "line " + number
}

func eventNamed(name string) (Event, bool) {
	for known := range strings.FieldsSeq(strings.Trim(fmt.Sprint(events), "[]") + " " + foreignEvents) {
		if strings.EqualFold(known, strings.TrimSpace(name)) {
			return Event(known), true
		}
	}
	return "", false
}

// compile takes a matcher of names and bars as those exact names, and any other as a regular expression.
func compile(matcher string) (*regexp.Regexp, error) {
	switch matcher = strings.TrimSpace(matcher); {
	case matcher == "" || matcher == "*":
		return regexp.Compile("")
	case !strings.ContainsAny(matcher, `.*+?^$[](){}\`):
		return regexp.Compile("(?i)^(" + strings.Join(strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) }), "|") + ")$")
	}
	return regexp.Compile(matcher)
}
