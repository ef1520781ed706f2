package printout

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"workbench/themes"
	"workbench/transcript"
)

func TestCodeAndOutputCopyAsTheyAre(t *testing.T) {
	const cell, table = "if x:\n\tprint(x)", "name\tsize\n\t7\n"
	diff := "--- a\n+++ a\n@@ -1 +1 @@\n-old\n+" + strings.Repeat("new ", 30) + "end\n"
	log := transcript.NewLog()
	out := transcript.Scope{Log: log, Parent: log.Add(transcript.Block{Kind: transcript.Code, Text: cell, Meta: transcript.Meta{Language: "python"}})}
	out.Add(transcript.Block{Kind: transcript.Output, Text: table})
	out.Add(transcript.Block{Kind: transcript.Notice, Text: diff, Meta: transcript.Meta{Language: "diff"}})
	out.Add(transcript.Block{Kind: transcript.Output, Text: "unseen", Hidden: true})
	out.Add(transcript.Block{Kind: transcript.Reply, Text: "a \x1b]52;c;aGk=\a b"})

	printed := Text(slices.Collect(log.Snapshot().Groups()), themes.Monochrome(), 40)
	assert.Contains(t, ansi.Strip(printed), "#1\n"+cell+"\n"+table)
	assert.Contains(t, ansi.Strip(printed), strings.Repeat("new ", 30)+"end\n")
	assert.Less(t, len(printed), 2000)
	assert.NotContains(t, printed, "unseen")
	assert.NotContains(t, printed, "\x1b]52")
}
