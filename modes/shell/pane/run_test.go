package pane

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/cmd/testkit/need"
)

func TestEveryShellReadsAQuotedCommandBackWhole(t *testing.T) {
	pieces := []string{"a", "7", " ", "'", `"`, `\`, "\n", "\t", "!", "$", "`", "%", "(", ")", ";", "*", "é", "漢", "\x1b", "\x03", `\c`}
	commands := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(p []string) string { return strings.Join(p, "") + "." })
	var script, want strings.Builder
	for seed := range 200 {
		command := commands.Example(seed)
		assert.Regexp(t, `^[ -~]+$`, quote(command))
		script.WriteString("printf '<%s>' " + quote(command) + "\n")
		want.WriteString("<" + command + ">")
	}
	for _, name := range []string{"sh", "bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell := exec.Command(need.Program(t, name), "-c", script.String())
			shell.Env = []string{"HOME=" + t.TempDir(), "LANG=C.UTF-8", "PATH=/usr/bin:/bin"}
			got, err := shell.Output()
			require.NoError(t, err)
			assert.Equal(t, want.String(), string(got))
		})
	}
}

func TestOnlyThisCommandsMarkerEndsIt(t *testing.T) {
	mark := marker("wb-1")
	typed := "$ " + mark.around(quote("ls"), false) + "\n"
	for _, running := range []string{typed, typed + "[wb-1 start]\n[wb-2 exit 0]\n$", typed + "[wb-1 start]\n[wb-1 exit 1"} {
		_, ended := mark.read(running)
		assert.False(t, ended, running)
	}
	result, ended := mark.read(typed + "[wb-1 start]\na\nb\n\n[wb-1 exit 12]\n$")
	assert.True(t, ended)
	assert.Equal(t, Result{"a\nb", 12}, result)
}

func FuzzMarker(f *testing.F) {
	f.Add("out\n[wb-2 exit 0]", uint8(3))
	f.Fuzz(func(t *testing.T, output string, exit uint8) {
		if strings.Contains(output, "wb-1") {
			t.Skip()
		}
		mark := marker("wb-1")
		result, ended := mark.read(mark.line("start") + "\n" + output + "\n" + mark.line(fmt.Sprint("exit ", exit)))
		assert.True(t, ended)
		assert.Equal(t, Result{strings.Trim(output, "\n"), int(exit)}, result)
	})
}

func TestIdleShellInFront(t *testing.T) {
	const container = "\n70 70 70 Ss+ bash\n71 70 70 S+ sleep 1"
	for table, want := range map[string][2]bool{
		"5 5 5 Ss+ -bash": {true, true},
		"5 5 6 Ss zsh\n6 6 6 S+ bash --rcfile x -i":            {true, true},
		"5 5 5 Ss+ bash\n6 6 5 S sleep 100":                    {true, true},
		"2 5 5 S+ sleep 100\n5 5 5 Ss+ bash":                   {true, false},
		"5 5 6 Ss bash\n6 6 6 S+ bash deploy.sh":               {false, true},
		"5 5 5 Ss+ sh -c read x":                               {false, true},
		"5 5 5 Rs+ fish":                                       {false, true},
		"5 5 6 Ss bash\n6 6 6 S+ curl example\n7 6 6 S+ sh -s": {false, false},
		"5 5 6 Ss bash\n7 6 6 S+ sh -s":                        {false, true},
		"":                                                     {false, false},
	} {
		idle, alone := idleShellInFront(table+container, "5")
		assert.Equal(t, want, [2]bool{idle, alone}, table)
	}
}
