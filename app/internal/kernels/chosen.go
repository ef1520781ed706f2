package kernels

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

func (k *Kernels) rerunCommand(ctx context.Context, argument string) (string, error) {
	if argument == "" {
		return k.rebuild(ctx)
	}
	if strings.EqualFold(argument, "stale") {
		cells := k.staleCells()
		if len(cells) == 0 {
			return "No cell is stale.", nil
		}
		return k.runAsNew(ctx, cells)
	}
	groups, err := slash.Exchanges(k.opts.Host.Log().Snapshot(), argument)
	if err != nil {
		return "", err
	}
	var cells []*transcript.Block
	for _, group := range groups {
		for _, b := range group {
			// Of a turn, only the code that worked and stands.
			if b.Kind == transcript.Code || b.Source() != "" && b.State == transcript.Done && b.Meta.Standing() != transcript.Undone {
				cells = append(cells, b)
			}
		}
	}
	if len(cells) == 0 {
		return "", fmt.Errorf("%s has no code cell: prompts and commands do not run again", argument)
	}
	return k.runAsNew(ctx, cells)
}

// staleCells are in the order in which their first versions ran, so each comes after what it builds on.
// Those that only look come last, and so show how things end up.
func (k *Kernels) staleCells() (cells []*transcript.Block) {
	log := k.opts.Host.Log()
	var lookers []*transcript.Block
	first := map[transcript.ID]transcript.ID{}
	for _, b := range log.Snapshot().Blocks {
		first[b.ID] = cmp.Or(first[b.Meta.Reruns()], b.ID)
		switch {
		case b.Meta.Standing() != transcript.Stale:
		case k.opts.Mode.Lineage().OnlyLooks(log, b.ID):
			lookers = append(lookers, b)
		default:
			cells = append(cells, b)
		}
	}
	slices.SortStableFunc(cells, func(a, b *transcript.Block) int { return cmp.Compare(first[a.ID], first[b.ID]) })
	return append(cells, lookers...)
}

// runAsNew runs cells again at the end of the transcript, until one fails that did not before.
func (k *Kernels) runAsNew(ctx context.Context, cells []*transcript.Block) (string, error) {
	if err := k.Start(ctx); err != nil {
		return "", err
	}
	var sources []string
	for _, cell := range cells {
		if language := cell.Meta.Language; language != "" && !strings.EqualFold(language, k.Language()) {
			return "", fmt.Errorf("#%d is in %s and the kernel runs %s: /kernel chooses another", cell.Exchange, language, k.Language())
		}
		sources = append(sources, cell.Source())
	}
	question := modes.Question{
		Title:   fmt.Sprintf("Run %s again?", transcript.Count(len(cells), "cell")),
		Detail:  "They run in this order, as new cells at the end.",
		Preview: strings.Join(sources, "\n\n"), Language: k.Language(),
	}
	if k.opts.Interactive && !modes.Confirm(ctx, k.opts.Host, question) {
		return "Nothing ran.", nil
	}
	for i, cell := range cells {
		state := k.opts.RunAgain(ctx, cell)
		if state == transcript.Done || state == transcript.Failed && cell.State == transcript.Failed {
			continue
		}
		if left := len(cells) - i - 1; left > 0 {
			return fmt.Sprintf("Stopped there, so %s did not run.", transcript.Count(left, "cell")), slash.ErrReported
		}
		return "", slash.ErrReported
	}
	return "", nil
}
