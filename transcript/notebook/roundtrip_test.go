package notebook

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/transcript"
)

func anyText(t *rapid.T) any {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"x = 1", "!ls", "\n", "\r\n", "\r", " ", "\x1b[31m", "é<&>", "[exit 2]\n", backgroundSource, scriptMagic, "\n" + replyMark + "\n", "![](attachment:a.png)",
	}), 0, 4).Draw(t, "text")
	if rapid.Bool().Draw(t, "as lines") {
		return lines(strings.Join(pieces, ""))
	}
	return strings.Join(pieces, "")
}

func someOf(t *rapid.T, fields object) object {
	some := object{}
	for _, key := range []string{"image/png", "image/svg+xml", "text/plain", "text/latex", "application/x+json", "tags", "skipped", "pinned", "solveit_ai", "other"} {
		if value, has := fields[key]; has && rapid.Bool().Draw(t, key) {
			some[key] = value
		}
	}
	return some
}

func anyBundle(t *rapid.T) object {
	return someOf(t, object{
		"image/png": "AQI=\n", "image/svg+xml": anyText(t), "text/plain": anyText(t), "text/latex": anyText(t),
		"application/x+json": json.RawMessage(`{"n":[12345678901234567890,1.10,"a"]}`),
	})
}

func anyOutput(t *rapid.T) object {
	metadata := someOf(t, object{"image/png": object{"width": 3}})
	return rapid.SampledFrom([]object{
		{"output_type": "stream", "name": "stdout", "text": anyText(t)},
		{"output_type": "stream", "name": "stderr", "text": lines("[exit 2]\n")},
		{"output_type": "error", "ename": "E", "evalue": "a\nb", "traceback": []string{"\x1b[0;31mone\ntwo", "three"}},
		{"output_type": "display_data", "data": anyBundle(t), "metadata": metadata},
		{"output_type": "execute_result", "data": anyBundle(t), "metadata": metadata, "execution_count": 7},
		{"output_type": "from the future", "more": 1},
	}).Draw(t, "output")
}

func anyCell(t *rapid.T) object {
	c := object{
		"cell_type": rapid.SampledFrom([]string{"code", "markdown", "raw"}).Draw(t, "type"), "source": anyText(t),
		"metadata": someOf(t, object{"tags": []string{"parameters", skipTag}, "skipped": 1, "pinned": false, "solveit_ai": true, "other": object{"a": nil}}),
	}
	if c["cell_type"] == "code" {
		c["execution_count"] = rapid.SampledFrom([]any{nil, 7, 9}).Draw(t, "count")
		c["outputs"] = append([]object{}, rapid.SliceOfN(rapid.Custom(anyOutput), 0, 3).Draw(t, "outputs")...)
	} else if rapid.Bool().Draw(t, "attached") {
		c["attachments"] = object{"a.png": anyBundle(t)}
	}
	return c
}

// stored is the groups as a session file gives them back.
func stored(t require.TestingT, log *transcript.Log) []transcript.Group {
	groups, _ := log.Snapshot().Portable(true)
	for _, group := range groups {
		for _, b := range group {
			data, err := json.Marshal(b.Meta)
			require.NoError(t, err)
			b.Meta = transcript.Meta{}
			require.NoError(t, json.Unmarshal(data, &b.Meta))
		}
	}
	return groups
}

func TestANotebookIsSavedAsItCame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.Custom(anyCell), 1, 5).Draw(t, "cells")
		minor := rapid.SampledFrom([]int{2, 5}).Draw(t, "minor")
		for i := 0; i < len(cells) && minor == 5; i++ {
			cells[i]["id"] = fmt.Sprint("id", i)
		}
		original := string(encode(generic(object{"cells": cells, "metadata": object{"title": "T"}, "nbformat": 4, "nbformat_minor": minor}), " "))
		imported, err := Read(original, rich)
		require.NoError(t, err)
		require.Equal(t, original, string(Notebook(stored(t, imported.Log), Kernel{"python3", "python"})))
	})
}

func TestAnEditedCellKeepsItsTagsAndNoneOfItsOldText(t *testing.T) {
	imported, err := Read(`{"nbformat":4,"nbformat_minor":5,"cells":[{"cell_type":"code","id":"cell-1","metadata":{"tags":["parameters"]},"source":"old\r\n",
		"outputs":[{"output_type":"stream","name":"stdout","text":"old\rprinted"}]}]}`, rich)
	require.NoError(t, err)
	for _, b := range imported.Log.Snapshot().Blocks {
		imported.Log.Edit(b.ID, "new")
	}
	imported.Log.Add(transcript.Block{Kind: transcript.Code, Text: "added"})
	saved := string(Notebook(stored(t, imported.Log), Kernel{"python3", "python"}))
	require.NotContains(t, saved, "old")
	require.Regexp(t, `(?s)"cell-1".*"parameters".*"new".*"cell-2".*"added"`, saved)
}

func TestACellIsShellOnlyIfEveryLineIs(t *testing.T) {
	for source, want := range map[string]string{"!a\n\n  !b": "a\n\nb", "!a \\\n  b": "a \\\n  b", "!a\nimport math": "", "# why\n!a": "", "": ""} {
		command, isShell := commandOf(source)
		require.Equal(t, want, command)
		require.Equal(t, want != "", isShell)
	}
}

func TestAScriptLoadsInCellsAndIsSavedAsItCame(t *testing.T) {
	script := "import a # it's \"\"\"\n\n#%% A title\ns = '''\n# %%\n'''\n\n\n# %%\n\n# %% [markdown] tags=[]\n# # Head\n#\n# text\n# %% [raw]\n# raw\n\n# %% hidden from the model\nb\n# %%\n"
	for _, script := range []string{script, strings.ReplaceAll(script, "\n", "\r\n")} {
		var cells []string
		groups := stored(t, ReadScript(script).Log)
		for _, group := range groups {
			cells = append(cells, fmt.Sprint(group.Head().Kind, " ", group.Head().Private, " ", group.Head().Text))
		}
		require.Equal(t, []string{"code false import a # it's \"\"\"", "code false s = '''\n# %%\n'''", "note false # Head\n\ntext", "note false raw", "code true b"}, cells)
		require.Equal(t, script, string(Script(groups)))
	}
}
