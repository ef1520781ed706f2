package scenarios

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

// foreignCall is a row of testdata/foreign_calls.txt, which explains the fields.
type foreignCall struct{ tool, arguments, result, file, content string }

func (c foreignCall) isRefused() bool { return strings.HasPrefix(c.result, "refused ") }

func foreignCalls(t *testing.T) map[string][]foreignCall {
	data, err := os.ReadFile("testdata/foreign_calls.txt")
	require.NoError(t, err)
	table, harness := map[string][]foreignCall{}, ""
	for line := range strings.SplitSeq(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '[' {
			harness = strings.Trim(line, "[]")
			continue
		}
		var call foreignCall
		fields := append(strings.Split(line, " => "), "")
		call.tool, call.arguments, _ = strings.Cut(fields[0], " ")
		call.result = fields[1]
		call.file, call.content, _ = strings.Cut(strings.ReplaceAll(fields[2], `\n`, "\n"), " ")
		table[harness] = append(table[harness], call)
	}
	return table
}

func foreignProject(t *testing.T) *drive.Home {
	h := drive.New(t)
	var long strings.Builder
	for number := 1; number <= 2100; number++ {
		fmt.Fprintf(&long, "line %d of an ordinary source file, more or less\n", number)
	}
	for name, text := range map[string]string{
		".gitignore": "build/\n", "build/out.txt": "Total built\n", "long.txt": long.String(), "README.md": "# Shop\n",
		"src/cart.py":      "import os\n\ndef total(items):\n    return sum(items)\n\ndef tax(total):\n    return total * 0.2\n",
		"src/cart_test.py": "assert total([]) == 0\n", "src/ui/view.ts": "const Total = 1;\n",
		"book.ipynb": `{"nbformat": 4, "cells": [{"cell_type": "code", "id": "a", "source": ["x = 1\n", "y = \"b\""], "outputs": []}]}`,
	} {
		h.Write(name, text)
	}
	for number := 1; number <= 9; number++ {
		h.Write(fmt.Sprintf("e/%d", number), "one\ntwo\none\n")
	}
	agentCommit(h)
	return h
}

func TestCallsInOtherHarnessesDialectsWork(t *testing.T) {
	t.Parallel()
	total, refused, noted := 0, 0, 0
	for harness, calls := range foreignCalls(t) {
		for _, call := range calls {
			total++
			if call.isRefused() {
				refused++
			} else if strings.Contains(call.result, "not applied") {
				noted++
			}
		}
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			foreignTurn(t, calls)
		})
	}
	t.Logf("%d calls: %d are refused, and %d run with a note on an argument", total, refused, noted)
	assert.GreaterOrEqual(t, total, 100)
	assert.LessOrEqual(t, refused*20, total)
}

func foreignTurn(t *testing.T, calls []foreignCall) {
	h := foreignProject(t)
	var script []scripted.Reply
	for _, call := range calls {
		script = append(script, scripted.Reply{Calls: []scripted.Call{{Name: call.tool, Args: strings.ReplaceAll(call.arguments, "ROOT", h.Project)}}})
		if strings.Contains(call.result, "Its report") {
			script = append(script, scripted.Reply{Text: "Its report"})
		}
	}
	results := agentTurn(h, script...)
	require.Len(t, results, len(calls))
	for i, call := range calls {
		label := call.tool + " " + call.arguments
		want := regexp.MustCompile("(?s)" + strings.TrimPrefix(call.result, "refused "))
		assert.Regexp(t, want, strings.TrimSpace(results[i]), label)
		if !call.isRefused() {
			assert.NotContains(t, results[i], "Nothing was done", label)
		}
		if call.content == "gone" {
			assert.False(t, h.Exists(call.file), label)
		} else if call.file != "" {
			assert.Equal(t, call.content, h.Read(call.file), label)
		}
	}
}
