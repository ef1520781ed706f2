package kernels

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"workbench/kernel"
	"workbench/modes"
	"workbench/transcript"
)

// rebuild rebuilds the variables from all that the user and the model ran in a kernel of this language.
func (k *Kernels) rebuild(ctx context.Context) (string, error) {
	if err := k.Start(ctx); err != nil {
		return "", err
	}
	var cells []*transcript.Block
	snapshot := k.opts.Host.Log().Snapshot()
	for i, b := range snapshot.Blocks {
		if b.Source() != "" && b.Meta.Standing() != transcript.Undone && strings.EqualFold(b.Meta.Language, k.Language()) && !k.opts.Host.Log().Block(b.Root).Meta.Imported && !snapshot.GroupAt(i).Unfit() {
			cells = append(cells, b)
		}
	}
	switch {
	case len(cells) == 0:
		return "This session has no cells in " + k.Language() + " to run again.", nil
	case !k.MayRerun(ctx, cells, k.Language()):
		return "Nothing ran.", nil
	}
	ran, err := k.Rerun(ctx, cells)
	if err == nil {
		k.opts.Host.Log().Add(transcript.Block{Kind: transcript.Event, Private: k.opts.AddsPrivately(ctx), Text: "The variables were rebuilt by running " + ran + "."})
	}
	return "", err
}

// MayRerun asks the user before cells run, where there is a screen.
func (k *Kernels) MayRerun(ctx context.Context, cells []*transcript.Block, language string) bool {
	var sources []string
	for _, cell := range cells {
		sources = append(sources, cell.Source())
	}
	return !k.opts.Interactive || modes.Confirm(ctx, k.opts.Host, modes.Question{
		Title:   fmt.Sprintf("Run %s?", transcript.Count(len(cells), "code cell")),
		Detail:  "That rebuilds the variables. They can do whatever you can. Prompts and the commands of shell mode do not run.",
		Preview: strings.Join(sources, "\n\n"), Language: language,
	})
}

// Rerun runs cells for their effects, shows only the errors that are new, and counts what ran in words.
func (k *Kernels) Rerun(ctx context.Context, cells []*transcript.Block) (ran string, err error) {
	if err := k.opts.Mode.UndoChdir(ctx); err != nil {
		return "", err
	}
	log := k.opts.Host.Log()
	var failedAgain, failedAnew int
	progress := log.Add(transcript.Block{Kind: transcript.Notice, Outcome: transcript.Outcome{State: transcript.Running}})
	defer func() {
		log.Advance(progress, "", "")
		log.Finish(progress, transcript.Outcome{})
	}()
	for i, cell := range cells {
		log.Advance(progress, "", fmt.Sprintf("Running cell %d of %d: %s", i+1, len(cells), transcript.Brief(cell.Source())))
		switch err := k.runAgain(ctx, cell); {
		case err == nil:
		case !errors.As(err, new(kernel.Exception)):
			return "", err
		case cell.State == transcript.Failed:
			failedAgain++
		default:
			failedAnew++
			// The error may quote what is hidden, and is under no exchange that could be.
			log.Add(transcript.Block{Kind: transcript.Event, Private: k.opts.AddsPrivately(ctx), Text: fmt.Sprintf("Exchange %d failed when it ran again.", cell.Exchange)})
			k.opts.Host.Warn(err)
		}
	}
	ran = transcript.Count(len(cells), "cell")
	switch {
	case failedAnew > 0:
		ran += fmt.Sprintf(", of which %d failed", failedAgain+failedAnew)
	case failedAgain > 0:
		ran += fmt.Sprintf(", of which %d failed as before", failedAgain)
	}
	return ran, nil
}

// runAgain runs a cell where it first ran, since it may read and write files there.
func (k *Kernels) runAgain(ctx context.Context, cell *transcript.Block) error {
	log := k.opts.Host.Log()
	if cell.Meta.Imported {
		dir := k.opts.Host.Dir()
		if cell.Meta.Origin != nil {
			dir = cell.Meta.Dir // the notebook's folder
		}
		log.Describe(cell.ID, func(meta *transcript.Meta) { meta.Imported, meta.Dir = false, dir })
	}
	dir := log.Block(cell.Root).Meta.Dir
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("stopped before exchange %d, which ran in %s: %w", cell.Exchange, dir, errors.Unwrap(err))
	}
	return k.opts.Mode.Replay(ctx, dir, cell.Source(), transcript.Scope{Log: log, Parent: cell.ID})
}
