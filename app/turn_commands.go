package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt"
	"workbench/modes/prompt/window"
	"workbench/transcript"
	"workbench/transcript/width"
)

// ContextUse is what the next request holds.
type ContextUse struct {
	// Tokens is the whole request, of which Fixed is the system prompt and the tools.
	Tokens, Fixed, Window int
	Cost                  float64
	Entries               []ContextEntry
}

// ContextEntry is an exchange, event or summary.
type ContextEntry = window.Entry

// ContextUse works out what the next request holds. It is too slow to call for each frame.
func (s *Session) ContextUse() ContextUse {
	use := s.prompt.Use()
	return ContextUse{use.Tokens, use.Fixed, use.Window, use.Ledger.Total.Cost, use.Entries}
}

func (s *Session) turnCommands() []Command {
	return []Command{
		{
			Name: "context", Group: "Transcript", Usage: "[request]", Help: "Show what the model sees, or the next request in full",
			Run: s.showContext, Complete: slash.Offer("request"),
		},
		{Name: "compact", Group: "Transcript", Usage: "[HOW]", Help: "Cover the older exchanges with a summary", Queue: modes.Prompt, Run: s.compact},
		{Name: "status", Group: "Model", Help: "Show the model, its key, the context and the permissions", Run: s.status},
		{Name: "tokens", Group: "Model", Help: "Show the tokens used and their cost", Run: s.tokens},
	}
}

func (s *Session) showContext(ctx context.Context, argument string) (string, error) {
	switch argument {
	case "":
		return contextTable(s.prompt.Use()), nil
	case "request":
		return s.prompt.NextRequest(ctx)
	}
	return "", fmt.Errorf("%q is not known: use /context or /context request", argument)
}

func contextTable(use prompt.Use) string {
	rows := [][]string{{"", "system prompt and tools", withCommas(use.Fixed)}}
	for _, entry := range use.Entries {
		b, number, size := entry.Block, "", withCommas(entry.Tokens)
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

func (s *Session) compact(ctx context.Context, how string) (string, error) {
	before := s.prompt.Use().Tokens
	summary, err := s.prompt.Compact(ctx, how)
	switch {
	case err != nil:
		return "", fmt.Errorf("nothing was changed: %w", err)
	case summary == nil:
		return "There is nothing to summarise.", nil
	}
	return fmt.Sprintf("The context went from %s to %s tokens. In the browser (ctrl-T), e edits the summary and h undoes it.",
		withCommas(before), withCommas(s.prompt.Use().Tokens)), nil
}

func (s *Session) status(context.Context, string) (string, error) {
	settings, use := s.Settings(), s.prompt.Use()
	rows := [][]string{{"Model", "not chosen yet: see /model"}}
	if settings.Model != "" {
		provider, _, _ := strings.Cut(s.ModelLabel(), "/")
		rows = [][]string{{"Model", s.ModelLabel()}, {"Provider", provider}, {"Key", s.models.KeySource(settings.Model)}, {"Think", settings.Think}}
	}
	rows = append(rows, []string{"Suggestions", settings.SuggestModel}, []string{"Fallback", settings.FallbackModel}, []string{"Role", settings.Role})
	if s.Private() {
		rows = append(rows, []string{"Private", "on: new input is hidden from the model"})
	}
	rows = append(append(rows, tokenRows(use)...), s.gateStatus()...)
	rows = append(rows, []string{"Kernel", s.KernelLabel()}, []string{"Directory", s.Dir()}, []string{"Session", s.ID()})
	return slash.Table(slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 2 && row[1] == "" })), nil
}

func (s *Session) tokens(context.Context, string) (string, error) {
	return slash.Table(tokenRows(s.prompt.Use())), nil
}

func tokenRows(use prompt.Use) [][]string {
	rows := [][]string{
		{"Context", contextLine(use)},
		{"Window", fmt.Sprintf("%s tokens; compaction at %s", withCommas(use.Window), withCommas(use.Threshold))},
	}
	ledger := use.Ledger
	if ledger.Model != "" {
		rows = append(rows, []string{"Last request", usageLine(ledger.Last)})
	}
	if ledger.Requests > 1 || ledger.Requests == 1 && ledger.Model == "" {
		rows = append(rows, []string{"In all", fmt.Sprintf("%s; requests: %d", usageLine(ledger.Total), ledger.Requests)})
	}
	return rows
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
