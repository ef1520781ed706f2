// Package trust has the user review a project's settings, hooks and MCP servers before they apply.
package trust

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/modes"
)

// Trust is one session's view of whether its project is trusted.
type Trust struct {
	host          slash.Host
	project       config.Project
	reload        func()
	waitingSkills func() []string
}

// New returns the trust in a project. reload is called when that changes, to read the project's files again.
// waitingSkills names the project's skills that would replace the user's own.
func New(host slash.Host, project config.Project, reload func(), waitingSkills func() []string) *Trust {
	return &Trust{host: host, project: project, reload: reload, waitingSkills: waitingSkills}
}

// Mention tells the user if the project has files that wait for trust.
func (t *Trust) Mention() {
	review, err := t.project.Review()
	switch {
	case err != nil:
		t.host.Warn(fmt.Errorf("this project's settings, hooks and MCP servers are off: %w", err))
	case review.Trusted || len(review.Files) == 0:
	case review.Known:
		t.host.Tell("This project's settings, hooks or MCP servers have changed, and are off until you /trust them again.")
	default:
		t.host.Tell("This project has settings, hooks or MCP servers. They are off until you /trust them.")
	}
}

// Command is /trust.
func (t *Trust) Command() slash.Command {
	return slash.Command{
		Name: "trust", Group: "Guidance", Usage: "[show|revoke]", Help: "See this project's settings, hooks and MCP servers, and let them apply",
		Run: t.run, Complete: slash.Offer("show", "revoke"),
	}
}

func (t *Trust) run(ctx context.Context, verb string) (string, error) {
	project := t.project
	if verb == "revoke" {
		if err := project.Distrust(); err != nil {
			return "", err
		}
		t.reload()
		return "This project's settings, hooks and MCP servers are off.", nil
	}
	review, err := project.Review()
	preview := showReview(review)
	if names := t.waitingSkills(); len(names) > 0 {
		preview = strings.TrimSpace(preview + "\n\nThese skills of the project would replace your own: " + strings.Join(names, ", "))
	}
	switch {
	case verb != "" && verb != "show":
		return "", errors.New("usage: " + t.Command().Synopsis())
	case err != nil:
		return "", err
	case preview == "" && !review.Trusted:
		return fmt.Sprintf("%s has no settings, hooks or MCP servers to trust.", project.Root), nil
	case verb == "show":
		return preview, nil
	case review.Trusted:
		t.reload() // another session may have trusted it
		return fmt.Sprintf("%s is trusted as it is. /trust revoke takes that back.", project.Root), nil
	}
	shown := ""
	answer, err := t.host.Ask(ctx, modes.Question{
		Title: "Trust " + project.Root + "?", Risky: true, Preview: preview,
		Detail:  "These files can run programs as you, and change your permissions and where your prompts go.",
		Choices: []modes.Choice{{Key: 'y', Label: "yes"}, {Key: 'n', Label: "no"}},
	})
	if errors.Is(err, modes.ErrNoOneToAsk) {
		// A script that says /trust has given its answer.
		shown = preview + "\n\n"
	} else if err != nil || answer.Key != 'y' {
		return "Not trusted.", err
	}
	if err := project.Trust(review); err != nil {
		return "", err
	}
	t.reload()
	return fmt.Sprintf("%sTrusted %s, until one of these files changes.", shown, project.Root), nil
}

// showReview prints the files whole, the changed ones first. Each line has a bar, so none can pass for a file's name.
func showReview(review config.Review) string {
	var changed, rest strings.Builder
	for _, file := range review.Files {
		text := "│ " + strings.ReplaceAll(strings.TrimSpace(file.Text), "\n", "\n│ ")
		if file.Changed {
			fmt.Fprintf(&changed, "%s (changed)\n%s\n\n", file.Path, text)
		} else {
			fmt.Fprintf(&rest, "%s\n%s\n\n", file.Path, text)
		}
	}
	return strings.TrimSpace(changed.String() + rest.String())
}
