package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys/sandbox"
)

func TestAPatchThatMovesACredentialFileAsks(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	h.Write("deploy.pem", "made up\n")
	for _, patch := range []string{
		"*** Begin Patch\n*** Update File: deploy.pem\n*** Move to: plain.txt\n*** End Patch",
		"diff --git a/deploy.pem b/plain.txt\nrename from deploy.pem\nrename to plain.txt\n",
	} {
		assert.Contains(t, gateTry(h, agentCall("apply_patch", "input", patch), "-y"), "holds credentials")
		assert.False(t, h.Exists("plain.txt"))
	}
}

func TestACheckCannotShowTheModelAGuardedFile(t *testing.T) {
	t.Parallel()
	if !sandbox.ClosesNetwork() {
		t.Skip("without a sandbox each check asks")
	}
	h := gateRepository(t)
	h.Configure(scripted.Chat, "permissions.deny = [\"Read(*.private)\"]\nchecks = { \"*.md\" = \"cat .env src/b.private src/a.txt {file}; false\" }")
	h.Write(".env", "GREETING=guarded words\n")
	h.Write("src/b.private", "guarded words\n")
	result := gateTry(h, agentCall("write_file", "path", "new.md", "content", "a"), "-y")
	assert.Contains(t, result, "alpha")
	assert.NotContains(t, result, "guarded words")
}

func TestInputForAJobAsksWhenItsCommandDid(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Configure(scripted.Chat, `permissions.ask = ["tee"]`)
	h.Model.Script(agentCall("shell", "command", "tee", "background", true), agentCall("shell_job", "id", 1, "input", "drop table"), agentDone)
	s := h.Start("-p", "-y")
	s.Submit("work")
	s.WaitFor("Allow shell?")
	s.Key("y")
	s.WaitFor("Allow shell_job?", "drop table")
	s.Key("n")
	s.WaitDone(1)
	assert.Contains(t, agentResults(h)[1], "refused")
}

func TestOtherHarnessesInputGetsNoEnterOfItsOwn(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	results := agentTurn(h,
		agentCall("shell", "command", `read line; echo "got <$line>"`, "background", true),
		agentCall("write_stdin", "session_id", 1, "chars", "one ", "yield_time_ms", 1),
		agentCall("write_stdin", "session_id", 1, "chars", "two\n"), agentCall("shell_job", "id", 1, "wait", 60),
	)
	assert.Contains(t, results[2]+results[3], "got <one two>")
}

func TestOtherHarnessesQuestionsReachTheUser(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(
		extendCall("AskUserQuestion", `{"questions": [{"question": "Which store?", "header": "Store", "options": [{"label": "SQLite", "description": "one file"}]}]}`),
		extendCall("ask_user", `{"questions": [{"question": "Migrate now?", "type": "yesno"}]}`), agentDone,
	)
	s := h.Start("-p")
	s.Submit("work")
	s.WaitFor("SQLite: one file", "Another answer")
	s.Key("enter")
	s.WaitFor("Migrate now?", "Yes", "Another answer")
	s.Key("enter")
	s.WaitDone(1)
	assert.Equal(t, []string{"The user answers: SQLite: one file", "The user answers: Yes"}, agentResults(h))
}

func TestEveryPatternOfAnExclusionIsLeftOut(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	for _, name := range []string{"a.py", "b.py", "c.py", "old notes/d.py", "e.go"} {
		h.Write(name, "word\n")
	}
	results := agentTurn(h,
		agentCall("grep", "pattern", "word", "-l", true, "exclude", "a.py,b.py"),
		agentCall("grep", "pattern", "word", "-l", true, "exclude", []string{"old notes"}, "type", []string{"py"}),
	)
	require.Equal(t, []string{"c.py\ne.go\nold notes/d.py\n", "a.py\nb.py\nc.py\n"}, results)
}

func TestStatusAndUsageSayWhenAModelHasNoPrice(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	for _, command := range []string{"/status", "/usage"} {
		assert.Contains(t, h.Run("run", command).Stdout, "no price known")
	}
}

const patchThatMoves = "*** Begin Patch\n*** Update File: old.md\n*** Move to: docs/new.md\n@@\n-last\n+TODO later\n*** End Patch"

func TestAFileThatAPatchMovesAndChangesStaysOneFile(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	const text = "far above\n2\n3\n4\n5\nlast\n"
	h.Write("old.md", text)
	h.Model.Script(agentCall("apply_patch", "input", patchThatMoves), agentDone)
	s := h.Start("-p")
	s.Submit("work")
	assert.NotContains(t, s.WaitFor("Allow apply_diff", "TODO later"), "far above")
	s.Key("y")
	s.WaitDone(1)
	s.Submit("/diff")
	s.WaitFor("Changes in the last turn", "1 file")
	s.Key("R")
	s.Until("the revert", func(string) bool { return !h.Exists("docs/new.md") && h.Exists("old.md") && h.Read("old.md") == text })
}

func TestAMovedFileKeepsItsOldFindingsToItself(t *testing.T) {
	t.Parallel()
	if !sandbox.ClosesNetwork() {
		t.Skip("without a sandbox each check asks")
	}
	h := drive.New(t)
	h.Configure(scripted.Chat, `checks = { "*.md" = "! grep -Hn TODO {file}" }`)
	h.Write("old.md", "TODO long ago\nlast\n")
	result := agentTurn(h, agentCall("apply_patch", "input", patchThatMoves))[0]
	assert.Contains(t, result, "new.md:2:TODO later")
	assert.NotContains(t, result, "long ago")
}

func TestACheckGetsItsFileAsOneWordHoweverItIsQuoted(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Configure(scripted.Chat, `checks = { "*.md" = """printf '<%s>' "--file={file}" '{file}'; sh -c 'printf "<%s>" {file}'; false""" }`)
	h.Model.Script(agentCall("write_file", "path", "a $b *.md", "content", "a"), agentDone)
	h.Run("--permissions", "unconfined", "run", ".work")
	assert.Contains(t, agentResults(h)[0], "<--file=./a $b *.md><./a $b *.md><./a $b *.md>")
}

func TestAnImportCannotBringTheModelAGuardedFile(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./private/**)"]}}`)
	h.Write("private/notes.md", "guarded words")
	h.Write("style.md", "open words")
	h.Write("CLAUDE.md", "@private/notes.md @style.md")
	agentTurn(h)
	assert.Contains(t, h.LastRequest(), "open words")
	assert.NotContains(t, h.LastRequest(), "guarded words")
	assert.Contains(t, h.Run("doctor").All(), "a rule guards it")
}
