// Package usage shows what the model sees and what that costs, and shortens it on request.
package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/models"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt"
	"workbench/modes/prompt/llm/registry"
	"workbench/transcript"
	"workbench/transcript/width"
)

// Session is the session, as /status describes it.
type Session interface {
	ID() string
	Dir() string
	Private() bool
	KernelLabel() string
	Settings() *config.Settings
}

// Options is what Usage needs.
type Options struct {
	Session Session
	Mode    *prompt.Mode
	Models  *models.Models
	// Permissions are the rows of /status on permissions and the sandbox.
	Permissions func() [][]string
}

// Usage is the commands that report on the context. Any goroutine may use it.
type Usage struct{ opts Options }

// New returns a Usage.
func New(opts Options) *Usage { return &Usage{opts} }

// Commands returns /context, /compact, /status and /tokens.
func (u *Usage) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "context", Group: "Transcript", Usage: "[request]", Help: "Show what the model sees, or the next request in full",
			Run: u.showContext, Complete: slash.Offer("request"),
		},
		{Name: "compact", Group: "Transcript", Usage: "[HOW]", Help: "Cover the older exchanges with a summary", Queue: modes.Prompt, Run: u.Compact},
		{Name: "status", Group: "Model", Help: "Show the model, its key, the context and the permissions", Run: u.status},
		{Name: "tokens", Aliases: []string{"usage"}, Group: "Model", Help: "Show the tokens used and their cost", Run: u.tokens},
	}
}

func (u *Usage) showContext(ctx context.Context, argument string) (string, error) {
	switch argument {
	case "":
		return contextTable(u.opts.Mode.Use()), nil
	case "request":
		return u.opts.Mode.NextRequest(ctx)
	}
	return "", fmt.Errorf("%q is not known: use /context or /context request", argument)
}

func contextTable(use prompt.Use) string {
	rows := [][]string{{"", "system prompt and tools", withCommas(use.Fixed)}}
	for _, entry := range use.Entries {
		b := entry.Block
		number := ""
		size := withCommas(entry.Tokens)
		label := cmp.Or(b.Meta.Title, b.Headline())
		if b.Kind.IsInput() {
			number, label = strconv.Itoa(b.Exchange), modes.Name(b.Kind).Mark()+b.Headline()
		}
		switch {
		case b.Private:
			size = "hidden"
		case entry.Covered:
			size = "summarised"
		case entry.Tokens == 0:
			size = "not sent"
		case b.Pinned:
			size += ", pinned"
		}
		rows = append(rows, []string{number, width.Truncate(label, 50, "…"), size})
	}
	text := slash.Table(rows) + contextLine(use) + ". /context request shows it in full."
	if use.Stale {
		text += "\nThe summary covers something that was hidden or edited since. The next prompt makes it again."
	}
	return text
}

func contextLine(use prompt.Use) string {
	basis := "estimated"
	if use.Measured {
		basis = "measured at the last request, estimated since"
	}
	return fmt.Sprintf("%s of %s tokens (%d%%), %s", withCommas(use.Tokens), withCommas(use.Window), 100*use.Tokens/max(use.Window, 1), basis)
}

// Compact is /compact.
func (u *Usage) Compact(ctx context.Context, how string) (string, error) {
	before := u.opts.Mode.Use().Tokens
	summary, err := u.opts.Mode.Compact(ctx, how)
	switch {
	case err != nil:
		return "", fmt.Errorf("nothing was changed: %w", err)
	case summary == nil:
		return "There is nothing to summarise.", nil
	}
	return fmt.Sprintf("The context went from %s to %s tokens. In the browser, you can edit the summary, or hide it to undo this.",
		withCommas(before), withCommas(u.opts.Mode.Use().Tokens)), nil
}

func (u *Usage) status(context.Context, string) (string, error) {
	session := u.opts.Session
	settings, use := session.Settings(), u.opts.Mode.Use()
	rows := [][]string{{"Model", "not chosen yet: see /model"}}
	if settings.Model != "" {
		provider, _, _ := strings.Cut(u.opts.Models.Label(), "/")
		rows = [][]string{{"Model", u.opts.Models.Label()}, {"Provider", provider}, {"Key", u.opts.Models.KeySource(settings.Model)}, {"Think", settings.Think}}
	}
	rows = append(rows, []string{"Suggestions", settings.SuggestModel}, []string{"Fallback", settings.FallbackModel}, []string{"Role", settings.Role})
	if session.Private() {
		rows = append(rows, []string{"Private", "on: new input is hidden from the model"})
	}
	rows = slices.Concat(rows, tokenRows(use), u.opts.Permissions())
	rows = append(rows, []string{"Kernel", session.KernelLabel()}, []string{"Directory", session.Dir()}, []string{"Session", session.ID()})
	return slash.Table(slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 2 && row[1] == "" })), nil
}

func (u *Usage) tokens(context.Context, string) (string, error) {
	return slash.Table(tokenRows(u.opts.Mode.Use())), nil
}

func tokenRows(use prompt.Use) [][]string {
	rows := [][]string{
		{"Context", contextLine(use)},
		{"Window", fmt.Sprintf("%s tokens; compaction at %s", withCommas(use.Window), withCommas(use.Threshold))},
	}
	ledger := use.Ledger
	if use.Model.ID != "" {
		rows = append(rows, []string{"Price", priceLine(use)})
	}
	if ledger.Model != "" {
		rows = append(rows, []string{"Last request", usageLine(ledger.Last)})
	}
	if ledger.Requests > 1 || ledger.Requests == 1 && ledger.Model == "" {
		total := fmt.Sprintf("%s; requests: %d", usageLine(ledger.Total), ledger.Requests)
		if ledger.Unpriced > 0 && ledger.Total.Cost > 0 {
			total += fmt.Sprintf(", of which %d had no price", ledger.Unpriced)
		}
		rows = append(rows, []string{"In all", total})
	}
	return rows
}

func priceLine(use prompt.Use) string {
	_, price := registry.Summary(use.Model.Facts)
	if use.Ledger.Model == use.Model.ID && use.Ledger.Last.Cost > 0 {
		return cmp.Or(price, "as the server reports it")
	}
	return cmp.Or(price, "no price known, so no cost is counted")
}

func usageLine(u transcript.Usage) string {
	line := fmt.Sprintf("%s in (%s cached), %s out", withCommas(u.Input), withCommas(u.CacheRead), withCommas(u.Output))
	if u.Cost > 0 {
		line += fmt.Sprintf(", $%.4f", u.Cost)
	}
	return line
}

// withCommas writes a number with commas between its thousands.
func withCommas(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", withCommas(n/1000), n%1000)
}
