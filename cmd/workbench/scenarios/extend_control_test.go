package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func extendControl(h *drive.Home, commands ...string) {
	for _, command := range commands {
		h.Model.Script(extendCall("workbench", fmt.Sprintf(`{"command":%q}`, command)))
	}
	h.Model.Script(scripted.Reply{Text: "Done."})
}

func TestExtendTheModelChangesWhatItMay(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	extendControl(h, "/set temperature 0.3")
	assert.Contains(t, h.Run("run", ".go", "/set temperature").Stdout, `temperature = ""`, "with no one to approve")

	extendControl(h, "/set temperature 0.3", "/model second", "/settings")
	extendRun(h, "-y", ".go", ".again")
	assert.Contains(t, h.LastRequest(), `"temperature":0.3`)
	assert.Contains(t, h.LastRequest(), `"model":"second"`)
	assert.NotContains(t, h.LastRequest(), "base_url")
	assert.NotContains(t, h.Read(extendDir+"config.toml"), "second")
}

func TestExtendTheRestIsTheUsersAloneEvenInYolo(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(extendDir+"memory.md", "- old\n")
	refused := []string{
		"/set permissions.deny []", "/set providers.local.base_url x", "/set mcp.servers.x.command=touch", "/model ollama/other", "/set model ollama/",
		"/trust", "/key", "/hooks reload", "/mcp add x touch", "/show 1", "/load x", "/delete x", "/config save", "/permissions yolo",
	}
	extendControl(h, append(refused, "/memory remove 1", "/memory add planted")...)
	h.Run("run", "-y", ".go")
	assert.Equal(t, len(refused), strings.Count(h.LastRequest(), "only the user may"))
	assert.Equal(t, "- old\n", h.Read(extendDir+"memory.md"))
}

func TestExtendTheModelRemembersWithApproval(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	extendControl(h, "/memory add prefers tabs")
	s := h.Start("-p")
	s.Submit("remember that")
	s.WaitFor("/memory add prefers tabs", "y yes")
	s.Key("y")
	s.WaitFor("Done.")
	assert.Equal(t, "- prefers tabs\n", h.Read(extendDir+"memory.md"))
}

func TestExtendTheModelSearchesPastSessions(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	extendRun(h, ".the walrus is blue", "/private .the walrus is hidden")
	extendControl(h, "/search walrus")
	extendRun(h, "-y", ".look it up")
	assert.Contains(t, h.LastRequest(), "walrus is blue")
	assert.NotContains(t, h.LastRequest(), "walrus is hidden")
}

func TestExtendTheModelCompacts(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(scripted.Reply{Text: strings.Repeat("A long first answer. ", 200)}, extendCall("workbench", `{"command":"/compact"}`), scripted.Reply{Text: "The gist."})
	extendRun(h, "-y", ".first", ".shorten")
	assert.Contains(t, h.LastRequest(), "The gist.")
	assert.NotContains(t, h.LastRequest(), "A long first answer")
}
