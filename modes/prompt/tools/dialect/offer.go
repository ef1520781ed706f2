package dialect

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
)

const (
	diffTool   = "apply_diff"
	patchTool  = "apply_patch"
	patchStart = "*** Begin Patch"
)

const patchDescription = `Add, update, move or delete files, all or nothing:
*** Begin Patch
*** Update File: PATH
*** Move to: NEW_PATH (optional)
@@ an earlier line, such as the function's first (optional)
 context
-old
+new
*** Add File: PATH
+line
*** Delete File: PATH
*** End Patch`

// Offer returns the tools as a model is told of them. GPT and Codex models were trained on apply_patch,
// so they know apply_diff by that name. Other families do badly with it.
func Offer(table []llm.Tool, model string) []llm.Tool {
	model = strings.ToLower(model)
	at := slices.IndexFunc(table, func(tool llm.Tool) bool {
		return tool.Name == diffTool && gjson.GetBytes(tool.Schema, "properties.diff").Exists()
	})
	isTaken := slices.ContainsFunc(table, func(tool llm.Tool) bool { return tool.Name == patchTool })
	if at < 0 || isTaken || !strings.Contains(model, "gpt") && !strings.Contains(model, "codex") {
		return table
	}
	offered := slices.Clone(table)
	offered[at] = llm.Tool{
		Name: patchTool, Description: patchDescription,
		Schema: []byte(`{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`),
	}
	return offered
}
