package doctor

import (
	"fmt"
	"os"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/gate/rule"
)

// diagnoseClaude says what is read of a set-up for Claude Code, and what of that has no effect here.
func (d *Doctor) diagnoseClaude() (found []Finding) {
	const topic = "claude"
	claude := d.opts.Config.Claude()
	for _, folder := range append([]string{claude.Home}, claude.Folders...) {
		if folder != "" {
			found = append(found, Finding{Healthy, topic, config.WithTilde(folder) + " is read", ""})
		}
	}
	if _, err := os.Stat(config.ClaudeHome()); err == nil && d.opts.Config.Get().ClaudeHome == config.OfferClaudeHome {
		found = append(found, Finding{Limited, topic, config.WithTilde(config.ClaudeHome()) + " is not read", "run `workbench config set claude_home read`, or ignore"})
	}
	var notes []string
	for _, file := range claude.Settings {
		if file.Fault != nil {
			found = append(found, Finding{Broken, topic, file.Fault.Error(), "mend that file; until then every call of the model asks"})
		}
		if file.Ignored != nil {
			notes = append(notes, fmt.Sprintf("%s: these have no effect: %s", config.WithTilde(file.Path), strings.Join(file.Ignored, ", ")))
		}
	}
	notes = append(notes, rule.Import(claude.Settings).Unhonoured...)
	notes = append(notes, d.opts.Unhonoured()...)
	if notes != nil {
		found = append(found, Finding{Limited, topic, strings.Join(notes, "\n"), `see "Moving in from Claude Code" in the manual's extending.md`})
	}
	return found
}
