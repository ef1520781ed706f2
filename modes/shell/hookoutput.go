package shell

import (
	"slices"
	"strings"

	"workbench/modes/shell/internal/protocol"
	"workbench/transcript"
)

// The methods here decide what becomes of the output of hidden phases. They run with the machine's mu held.

// rescueJobOutput keeps the lines that jobs printed while the line editor drew the command.
func (m *machine) rescueJobOutput(c *command) {
	if !m.background.hasJobs() {
		return
	}
	drawn := strings.TrimSpace(c.Text)
	if m.dialect == bash {
		drawn = strings.TrimSpace(m.dialect.trigger())
	}
	first, _, _ := strings.Cut(drawn, "\n")
	for line := range strings.Lines(c.editorOutput) {
		if _, rest, found := strings.Cut(line, first); found {
			line = rest
		}
		if !strings.Contains(drawn+c.Text, strings.TrimSpace(line)) && !strings.Contains(line, "__wb_") {
			m.background.print(line, m.size, isWithheld(c.out))
		}
	}
}

// sortHookOutput drops what the prompt hooks print every time, which is a part of the prompt.
// If a job may have printed the rest, it goes with the job's output.
func (m *machine) sortHookOutput(c *command, hadJobs bool) {
	lines := slices.Collect(strings.Lines(c.hookOutput))
	isUsual := func(line string) bool { return slices.Contains(m.usualHookOutput, line) }
	c.hookOutput = strings.Join(slices.DeleteFunc(slices.Clone(lines), isUsual), "")
	if hadJobs || m.background.hasJobs() || mayStartJob(c.Text) {
		m.background.print(c.hookOutput, m.size, false)
		c.hookOutput = ""
	} else {
		m.usualHookOutput = lines
	}
}

func mayStartJob(text string) bool {
	return strings.Contains(strings.NewReplacer("&&", "", ">&", "", "&>", "").Replace(text), "&")
}

// reportHooks shows what the startup files printed, and what hooks said of a change to the environment.
func (m *machine) reportHooks(c *command, before *protocol.State) {
	if before == nil || !slices.Equal(without(before.Environ, "PWD", "OLDPWD"), without(c.state.Environ, "PWD", "OLDPWD")) {
		m.tell(c, c.hookOutput)
	}
}

func (m *machine) tell(c *command, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		m.scopeOf(c).Add(transcript.Block{Kind: transcript.Notice, Text: text})
	}
}

func (m *machine) scopeOf(c *command) transcript.Scope {
	if c == m.startup {
		return transcript.Scope{Log: m.opts.Host.Log()}
	}
	return c.out
}
