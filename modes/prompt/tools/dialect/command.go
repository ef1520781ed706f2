package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func reshapeCommand(d *draft) error {
	// Some harnesses count in milliseconds. No command may run for more than an hour.
	timeout, isNumber := number(d.arguments["timeout"])
	if isNumber && d.listed("workdir") != "" && (timeout > 3600 || timeout >= 1000 && d.calledAs == "Bash") {
		timeout /= 1000
	}
	if given := fmt.Sprint(d.arguments["timeout"]); isNumber && fmt.Sprint(math.Ceil(timeout)) != given {
		d.arguments["timeout"] = int(math.Ceil(timeout))
	}
	if words := wordsOf(d.arguments["command"]); len(words) > 0 && gjson.GetBytes(d.tool.Schema, "properties.command.type").Str == "string" {
		command, err := commandOf(words)
		if err != nil {
			return err
		}
		d.arguments["command"] = command
	}
	return redirectPatch(d)
}

// wordsOf reads a command that is a list of words, or such a list written as text.
func wordsOf(value any) (words []string) {
	if text, isText := value.(string); isText {
		if json.Unmarshal([]byte(text), &words) != nil {
			return nil
		}
		return words
	}
	items, _ := value.([]any)
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	return words
}

func commandOf(words []string) (string, error) {
	switch {
	case len(words) == 1:
		return words[0], nil
	case len(words) == 3 && slices.Contains([]string{"bash", "sh"}, path.Base(words[0])) && slices.Contains([]string{"-c", "-lc"}, words[1]):
		return words[2], nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		quoted[i], err = syntax.Quote(word, syntax.LangBash)
		if err != nil {
			return "", fmt.Errorf("word %d of the command: %w", i+1, err)
		}
	}
	return strings.Join(quoted, " "), nil
}

var patchPrograms = []string{"apply_patch", "applypatch", diffTool}

// redirectPatch makes an edit of a command that hands a patch to apply_patch, which is no real program.
func redirectPatch(d *draft) error {
	source, _ := d.arguments["command"].(string)
	editor, canEdit := find(d.table, diffTool)
	// A shell without workdir is on another machine, where the editor cannot reach.
	if !canEdit || d.listed("workdir") == "" || !strings.Contains(source, "apply") {
		return nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || !callsPatchProgram(script) {
		return nil //nolint:nilerr // bash names a fault of syntax
	}
	folder, patch, found := patchIn(script, source)
	if !found {
		return errors.New("apply_patch is no program: give it the patch in a call of its own, with no other command")
	}
	workdir, _ := d.arguments["workdir"].(string)
	if !path.IsAbs(folder) && !strings.HasPrefix(folder, "~") {
		folder = path.Join(workdir, folder)
	}
	d.tool = editor
	// An edit ends at once. Any argument that the shell would refuse stays, for the editor to refuse.
	for _, name := range []string{"command", "workdir", "timeout", "background"} {
		d.remove(name)
	}
	d.arguments["diff"] = patch
	if folder != "" {
		d.arguments["workdir"] = folder
	}
	return nil
}

func callsPatchProgram(script *syntax.File) (found bool) {
	syntax.Walk(script, func(node syntax.Node) bool {
		if statement, is := node.(*syntax.Stmt); is && slices.Contains(patchPrograms, programOf(statement)) {
			found = true
		}
		return !found
	})
	return found
}

func programOf(statement *syntax.Stmt) string {
	if call, is := statement.Cmd.(*syntax.CallExpr); is && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// patchIn reads "apply_patch TEXT", "apply_patch <<END" and "cat <<END | apply_patch", after "cd FOLDER" or not.
func patchIn(script *syntax.File, source string) (folder, patch string, found bool) {
	steps := script.Stmts
	if pair, is := steps[0].Cmd.(*syntax.BinaryCmd); is && pair.Op == syntax.AndStmt && len(steps) == 1 {
		steps = []*syntax.Stmt{pair.X, pair.Y}
	}
	if len(steps) == 2 && programOf(steps[0]) == "cd" {
		folder, found = onlyText(steps[0], source)
		if found {
			steps = steps[1:]
		}
	}
	if len(steps) != 1 {
		return "", "", false
	}
	statement := steps[0]
	if pair, is := statement.Cmd.(*syntax.BinaryCmd); is && pair.Op == syntax.Pipe && programOf(pair.X) == "cat" && len(pair.X.Redirs) == 1 {
		if !slices.Contains(patchPrograms, programOf(pair.Y)) {
			return "", "", false
		}
		patch, found = onlyText(pair.X, source)
		return folder, patch, found
	}
	patch, found = onlyText(statement, source)
	return folder, patch, found && slices.Contains(patchPrograms, programOf(statement))
}

// onlyText is the one argument or here-document of a simple command. Nothing in it is expanded.
func onlyText(statement *syntax.Stmt, source string) (string, bool) {
	call, isSimple := statement.Cmd.(*syntax.CallExpr)
	switch {
	case !isSimple || len(call.Args)+len(statement.Redirs) != 2 || len(call.Args) == 0:
		return "", false
	case len(call.Args) == 2:
		if strings.HasPrefix(call.Args[1].Lit(), "~") {
			return call.Args[1].Lit(), true
		}
		text, err := expand.Literal(&expand.Config{NoUnset: true}, call.Args[1])
		return text, err == nil
	}
	redirect := statement.Redirs[0]
	if redirect.Op != syntax.Hdoc || redirect.Hdoc == nil {
		return "", false
	}
	end, err := expand.Literal(nil, redirect.Word)
	body, _, _ := strings.Cut(source[redirect.Hdoc.Pos().Offset():]+"\n", "\n"+end+"\n")
	return body + "\n", err == nil
}
