package dialect

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"

	"workbench/modes/prompt/tools"
)

// rule carries one argument over to a draft.
type rule func(d *draft, name string, value any) error

// These arguments exist only between a rule and the reshaping that takes them out again.
const (
	lastLine  = "end_line"
	moreGlobs = "globs"
)

func as(ours string) rule {
	return func(d *draft, _ string, value any) error { return d.set(ours, value) }
}

func ifGiven(ours string) rule {
	return func(d *draft, _ string, value any) error {
		if value == "" {
			return nil
		}
		return d.set(ours, value)
	}
}

// exactKeys is input that has its own enter, if it needs one.
func exactKeys(d *draft, _ string, value any) error {
	if value == "" {
		return nil
	}
	return cmp.Or(d.set("input", value), d.set("no_enter", true))
}

// remark is for words to the user, which change nothing in any harness. They stay in the transcript.
func remark(*draft, string, any) error { return nil }

// unless is for an argument that has no counterpart. The model is told, unless its value is what happens anyway.
func unless(usual any, why string) rule {
	return func(d *draft, name string, value any) error {
		if fmt.Sprint(value) != fmt.Sprint(usual) {
			d.notes = append(d.notes, fmt.Sprintf("[%s was not applied: %s]", name, why))
		}
		return nil
	}
}

func opposite(ours string) rule {
	return func(d *draft, name string, value any) error {
		truth, err := strconv.ParseBool(fmt.Sprint(value))
		if err != nil {
			return fmt.Errorf("%s must be true or false", name)
		}
		return d.set(ours, !truth)
	}
}

func number(value any) (float64, bool) {
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	return n, err == nil && math.Abs(n) < 1e15
}

func milliseconds(ours string) rule {
	return func(d *draft, name string, value any) error {
		count, isNumber := number(value)
		if !isNumber {
			return fmt.Errorf("%s must be a number", name)
		}
		return d.set(ours, int(math.Ceil(count/1000)))
	}
}

// nested takes the fields of an object as arguments.
func nested(d *draft, name string, value any) error {
	fields, isObject := value.(map[string]any)
	if !isObject {
		return fmt.Errorf("%s must be an object", name)
	}
	return d.take(fields)
}

func lineRange(d *draft, name string, value any) error {
	ends := regexp.MustCompile(`^\[?(\d+)(?:-|:|,? |,)(-1|\d+)\]?$`).FindStringSubmatch(fmt.Sprint(value))
	if ends == nil {
		return fmt.Errorf("%s is no range of lines: give offset and limit", name)
	}
	return cmp.Or(d.set("offset", ends[1]), d.set(lastLine, ends[2]))
}

func endAtLastLine(d *draft) error {
	if !d.has(lastLine) {
		return nil
	}
	last, isNumber := number(d.remove(lastLine))
	first, _ := number(d.arguments["offset"]) // without one it is the start, and the tool names a bad one
	first = max(first, 1)
	switch {
	case last == -1:
		return nil
	case !isNumber || last < first:
		return fmt.Errorf("the last line must be a number, and at least the first, %d", int(first))
	}
	return d.set("limit", int(last-first)+1)
}

func list(value any) []any {
	if items, isList := value.([]any); isList || value == nil {
		return items
	}
	return []any{value}
}

// globs adds patterns to the argument glob, each with a prefix.
func globs(prefix string) rule {
	return func(d *draft, _ string, value any) error {
		for _, item := range list(value) {
			patterns := tools.SplitGlobs(fmt.Sprint(item))
			if len(patterns) > 1 {
				patterns = append(patterns, strings.Join(patterns, `\ `)) // it may be one name with a space in it
			}
			for _, pattern := range patterns {
				d.arguments[moreGlobs] = append(list(d.arguments[moreGlobs]), prefix+pattern)
			}
		}
		return nil
	}
}

func joinGlobs(d *draft) error {
	var patterns []string
	for _, pattern := range append(list(d.remove("glob")), list(d.remove(moreGlobs))...) {
		patterns = append(patterns, fmt.Sprint(pattern))
	}
	if len(patterns) == 0 {
		return nil
	}
	return d.set("glob", strings.Join(patterns, " "))
}

func fileType(d *draft, _ string, value any) error {
	var all []string
	for _, item := range list(value) {
		for _, kind := range tools.SplitGlobs(fmt.Sprint(item)) {
			kind = strings.TrimLeft(kind, "*.")
			all = append(all, strings.Split(cmp.Or(extensions[kind], kind), ",")...)
		}
	}
	return d.set("extensions", all)
}

func outputMode(d *draft, name string, value any) error {
	switch value {
	case "content":
		return nil
	case "files_with_matches":
		return d.set("files_only", true)
	case "count":
		return d.set("count", true)
	}
	return fmt.Errorf("%s must be content, files_with_matches or count", name)
}

func onlyBash(_ *draft, _ string, value any) error {
	if program := path.Base(fmt.Sprint(value)); program != "bash" && program != "sh" {
		return fmt.Errorf("commands run in bash: to use %s, start it in the command", program)
	}
	return nil
}

// spreadEdits gives each edit of a list our names, and makes the first the call's own.
func spreadEdits(d *draft) error {
	given := d.remove("more_edits")
	if text, isText := given.(string); isText {
		wrapped, _ := parse(`{"edits": `+text+`}`, "")
		given = cmp.Or(wrapped["edits"], given)
	}
	var more []any
	for _, item := range list(given) {
		edit := &draft{tool: d.tool, rules: d.rules, arguments: map[string]any{}}
		if !d.has("old_text") {
			edit = d
		}
		if err := nested(edit, "each of the edits", item); err != nil {
			return err
		}
		if edit != d {
			more = append(more, edit.arguments)
		}
	}
	if len(more) == 0 {
		return nil
	}
	return d.set("more_edits", more)
}

func oneQuestion(d *draft, _ string, value any) error {
	questions := list(value)
	if len(questions) != 1 {
		return fmt.Errorf("ask one question in each call, as %s{question, options?}", d.tool.Name)
	}
	return nested(d, "the question", questions[0])
}

// questionType gives a question of yes or no its two options.
func questionType(d *draft, _ string, value any) error {
	if value != "yesno" || d.has("options") {
		return nil
	}
	return d.set("options", []any{"Yes", "No"})
}

// labelOptions writes an option that is an object as one text.
func labelOptions(d *draft) error {
	options, isList := d.arguments["options"].([]any)
	if !isList {
		return nil
	}
	var labels []any
	for _, option := range options {
		if fields, isObject := option.(map[string]any); isObject && fields["label"] != nil {
			option = strings.TrimSuffix(fmt.Sprintf("%v: %v", fields["label"], cmp.Or(fields["description"], "")), ": ")
		}
		labels = append(labels, option)
	}
	d.arguments["options"] = labels
	return nil
}

func urlFromPrompt(d *draft) error {
	if !d.has("prompt") || d.listed("prompt") != "" {
		return nil
	}
	urls := regexp.MustCompile(`https?://[^\s<>"']*[^\s<>"'.,;:!?)]`).FindAllString(fmt.Sprint(d.remove("prompt")), -1)
	d.notes = append(d.notes, "[prompt was not applied: you get the page itself]")
	if d.has("url") || len(urls) != 1 {
		return nil
	}
	return d.set("url", urls[0])
}
