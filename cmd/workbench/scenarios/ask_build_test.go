package scenarios

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/cmd/testkit/term"
)

func askCheckoutFile(t *testing.T, name string) (root, content string) {
	root, err := term.Root()
	require.NoError(t, err)
	data, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	return root, string(data)
}

// askBuild runs a build tool in a scratch home, offline, with the user's Go toolchain and caches.
func askBuild(h *drive.Home, dir, program string, args ...string) string {
	h.T.Helper()
	tool := exec.CommandContext(h.T.Context(), program, args...)
	tool.Dir, tool.Env = dir, []string{"HOME=" + h.Dir, "PATH=" + os.Getenv("PATH"), "GOPROXY=off", "GOBIN=" + h.Path("~/go-bin")}
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	require.NoError(h.T, err)
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		tool.Env = append(tool.Env, names[i]+"="+value)
	}
	output, err := tool.CombinedOutput()
	require.NoError(h.T, err, "%s", output)
	return string(output)
}

func askHeavy(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the whole program again")
	}
	t.Parallel()
}

func TestAskAPIProgramOfTheDocsRunsAsASeparateModule(t *testing.T) {
	askHeavy(t)
	need.Program(t, "python3")
	h := drive.New(t)
	root, page := askCheckoutFile(t, "docs/api.md")
	_, program, _ := strings.Cut(page, "```go\n")
	program, _, _ = strings.Cut(program, "```")
	h.Write("~/caller/main.go", program)
	// The project's own lists stand in for `go mod tidy`, which needs the network.
	for _, name := range []string{"go.mod", "go.sum"} {
		_, content := askCheckoutFile(t, name)
		h.Write("~/caller/"+name, content)
	}
	caller := h.Path("~/caller")
	askBuild(h, caller, "go", "mod", "edit", "-module", "caller", "-require", "workbench@v0.0.0", "-replace", "workbench="+root)
	askBuild(h, caller, "go", "build", "-ldflags=-s -w")

	h.Model.Script(
		scripted.Reply{Calls: []scripted.Call{{Name: "order", Args: `{"item":"paper"}`}, {Name: "order", Args: `{"item":"gold"}`}}},
		scripted.Reply{Text: "Paper is on its way."},
	)
	want := "sheets left: 42\nprinter is ready\nasked about \"order paper\"\nasked about \"order gold\"\nPaper is on its way."
	assert.Equal(t, drive.Result{Stdout: want}, h.Finish(h.Command(filepath.Join(caller, "caller"))))
	assert.Contains(t, h.LastRequest(), "ordered paper")
	assert.NotContains(t, h.LastRequest(), "ordered gold")
}

func TestAskReleaseRunsOutsideTheCheckout(t *testing.T) {
	askHeavy(t)
	goreleaser := need.Installed(t, "tools/bin/goreleaser")
	need.Program(t, "python3")
	h := drive.New(t)
	root, config := askCheckoutFile(t, ".goreleaser.yaml")
	clone := h.Path("~/clone")
	require.NoError(t, os.Mkdir(clone, 0o700))
	askBuild(h, root, "sh", "-c", `git ls-files -z --cached --others --exclude-standard | tar -c --null -T - -f - | tar -x -C "$0" -f -`, clone)
	askBuild(h, clone, "sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -q -m test")

	askBuild(h, clone, "go", "install", "./cmd/workbench")
	assert.Contains(t, h.Finish(h.Command(h.Path("~/go-bin/workbench"), "--version")).Stdout, "workbench version")

	// Each further target would take minutes to compile.
	host := fmt.Sprintf("targets: [%s_%s]", runtime.GOOS, runtime.GOARCH)
	hostConfig := h.Write("~/host.yaml", regexp.MustCompile(`targets: \[.*\]`).ReplaceAllString(config, host))
	askBuild(h, clone, goreleaser, "release", "--snapshot", "--config", hostConfig)
	listing := askBuild(h, h.Project, "sh", "-c", `tar -xvf "$0"/dist/*.tar.gz`, clone)
	for _, name := range []string{"completions/_workbench", "completions/workbench.bash", "completions/workbench.fish", "man/workbench.1.gz", "LICENSE"} {
		assert.Contains(t, listing, name)
	}
	if _, err := exec.LookPath("dpkg-deb"); err == nil && runtime.GOOS == "linux" {
		listing := askBuild(h, clone, "sh", "-c", "dpkg-deb --contents dist/*.deb")
		for _, name := range []string{"usr/bin/workbench", "man1/workbench.1.gz", "bash-completion/completions/workbench", "_workbench", "workbench.fish"} {
			assert.Contains(t, listing, name)
		}
	}

	require.NoError(t, os.RemoveAll(clone))
	result := h.Finish(h.Command(h.Path("workbench"), "run", "6 * 7", "!echo from the shell", ".hello"))
	assert.Equal(t, drive.Result{Stdout: "42\nfrom the shell\n" + scripted.DefaultText + "\n"}, result)
	assert.Contains(t, h.Finish(h.Command(h.Path("workbench"), "--version")).Stdout, "SNAPSHOT")
}
