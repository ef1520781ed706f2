package trust

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"workbench/app/config"
	"workbench/modes"
)

// OfferClaudeHome asks, once, whether to read the user's own set-up for Claude Code. Until a yes, only
// the names in that folder are looked at.
func (t *Trust) OfferClaudeHome(ctx context.Context, settings *config.Config) {
	if settings.Get().ClaudeHome != config.OfferClaudeHome {
		return
	}
	var found []string
	for _, name := range []string{"CLAUDE.md", "rules", "skills", "commands", "agents", "settings.json"} {
		if _, err := os.Stat(filepath.Join(config.ClaudeHome(), name)); err == nil {
			found = append(found, name)
		}
	}
	if found == nil {
		return
	}
	folder := config.WithTilde(config.ClaudeHome())
	answer, err := t.host.Ask(ctx, modes.Question{
		Title: "Use your Claude Code set-up in " + folder + "?", Mode: modes.Name(settings.Get().Mode), Aside: true,
		Detail:  fmt.Sprintf("It has %s. Its instructions would go to your model, and its hooks would run. Nothing there is changed.", strings.Join(found, ", ")),
		Choices: []modes.Choice{modes.Yes, modes.No},
	})
	if err != nil && !errors.Is(err, modes.ErrDismissed) {
		return
	}
	choice, outcome := config.IgnoreClaudeHome, "%s is left alone. `workbench config set claude_home read` changes that."
	if answer.Key == modes.Yes.Key {
		choice, outcome = config.ReadClaudeHome, "%s is in use. `workbench doctor` lists what has no effect here."
	}
	if err := settings.Save("claude_home", choice); err != nil {
		t.host.Warn(errors.Join(fmt.Errorf("your answer holds for this session only: %w", err), settings.Set("claude_home", choice)))
	}
	t.reload()
	t.host.Tell(outcome, folder)
}
