package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/internal/undo/checkpoint"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// A consent answers, ahead of time, the question that a restore would ask.
const (
	consentAll   = "all"   // every file that can be restored
	consentEdits = "edits" // but not those that changed while a command ran
)

var (
	consents      = []string{consentAll, consentEdits}
	rewindTargets = []string{"transcript", "files", "both"}
)

func (s *Session) undoFiles(ctx context.Context, argument string) (string, error) {
	path, consent := strings.TrimSpace(argument), ""
	if last := strings.LastIndexByte(path, ' ') + 1; slices.Contains(consents, path[last:]) {
		path, consent = strings.TrimSpace(path[:last]), path[last:]
	}
	if path != "" {
		return s.undoFile(ctx, path, consent)
	}
	plan := s.journal().PlanUndo()
	if plan == nil {
		return "There is nothing to undo on record. What the model's code and commands change is recorded only " +
			"for files that git tracks, or that a command names.", nil
	}
	return s.restoreFiles(ctx, plan, "/undo", "Undid the file changes of "+s.exchangeName(plan.Exchange), consent)
}

// undoFile takes a path from the shell's directory, or from the workspace as Changes lists it.
func (s *Session) undoFile(ctx context.Context, path, consent string) (string, error) {
	for _, dir := range []string{s.Dir(), s.workspace()} {
		if plan := s.journal().PlanUndoFile(tools.Resolve(dir, path)); plan != nil {
			return s.restoreFiles(ctx, plan, "/undo "+path, "Undid the changes to "+path+" of "+s.exchangeName(plan.Exchange), consent, plan.Exchange)
		}
	}
	return "", fmt.Errorf("no change by the model to %q is on record", path)
}

func (s *Session) completeUndo(before []string) []string {
	words := slices.Clone(consents)
	for _, change := range s.Changes() {
		words = append(words, change.Path)
	}
	return slash.Offer(words...)(before)
}

func (s *Session) redoFiles(ctx context.Context, consent string) (string, error) {
	plan := s.journal().PlanRedo()
	if plan == nil {
		return "There is nothing to redo.", nil
	}
	return s.restoreFiles(ctx, plan, "/redo", "Redid the file changes that were last undone", consent)
}

func (s *Session) exchangeName(id transcript.ID) string {
	if b := s.Log().Block(id); b != nil && s.Log().Snapshot().Index(id) >= 0 {
		return fmt.Sprintf("exchange %d", b.Exchange)
	}
	return "an exchange on another branch"
}

// restoreFiles is applyRestore, after which the model is told. If that names a file, it is withheld
// with the exchange that it is about.
func (s *Session) restoreFiles(ctx context.Context, plan *checkpoint.Restore, command, done, consent string, about ...transcript.ID) (string, error) {
	table, err := s.applyRestore(ctx, plan, command, consent)
	if err != nil {
		return "", err
	}
	done += ", at the user's request."
	if plan.Partial() {
		done += " Some files were left as they are."
	}
	s.Log().Add(transcript.Block{Kind: transcript.Event, Text: done, Meta: transcript.Meta{Sources: about}})
	return table, nil
}

// applyRestore carries out a plan, asking first unless it is all the model's own edits and can be done
// in full. It returns the table of files.
func (s *Session) applyRestore(ctx context.Context, plan *checkpoint.Restore, command, consent string) (string, error) {
	if consent != "" && !slices.Contains(consents, consent) {
		return "", fmt.Errorf("%q is neither %s nor %s", consent, consentAll, consentEdits)
	}
	if consent == "" && (len(plan.Conflicts) > 0 || plan.HasCommandChanges()) {
		var err error
		if consent, err = s.askConsent(ctx, plan, command); err != nil {
			return "", err
		}
	}
	if consent == consentEdits {
		if plan.HasCommandChanges() && !plan.HasEdits() {
			return "", fmt.Errorf("nothing was restored: every file changed while a command ran, so it takes %s %s", command, consentAll)
		}
		plan.KeepCommandChanges()
	}
	if err := plan.Apply(); err != nil {
		return "", fmt.Errorf("nothing was restored: %w", err)
	}
	table, _ := s.describeRestore(plan)
	return table, nil
}

func (s *Session) askConsent(ctx context.Context, plan *checkpoint.Restore, command string) (string, error) {
	table, diff := s.describeRestore(plan)
	if len(plan.Steps) == 0 {
		return "", fmt.Errorf("nothing was restored, so as not to overwrite a later edit:\n%s\n%s %s leaves these as they are, and moves past them", table, command, consentAll)
	}
	q := modes.Question{Title: "Restore these files?", Detail: table, Preview: diff, Language: "diff", Choices: []modes.Choice{{Key: 'y', Label: "yes"}}}
	hint := command + " " + consentAll + " restores the others"
	if plan.HasCommandChanges() {
		q.Detail += "\nWhat changed while a command ran may include a save of your own."
		hint = command + " " + consentAll + " confirms it"
	}
	if plan.HasCommandChanges() && plan.HasEdits() {
		q.Choices = append(q.Choices, modes.Choice{Key: 'e', Label: "only the model's direct edits"})
		hint = fmt.Sprintf("%s %s confirms it; %[1]s %[3]s leaves out what changed while a command ran", command, consentAll, consentEdits)
	}
	q.Choices = append(q.Choices, modes.Choice{Key: 'n', Label: "no"})
	answer, err := s.Ask(ctx, q)
	if errors.Is(err, modes.ErrNoOneToAsk) {
		return "", fmt.Errorf("nothing was restored, because this list needs a look:\n%s\n%s", table, hint)
	}
	return chosen(answer, err, map[rune]string{'y': consentAll, 'e': consentEdits})
}

// chosen is what an answer's key means. Any other key dismisses.
func chosen(answer modes.Answer, err error, meanings map[rune]string) (string, error) {
	if err == nil && meanings[answer.Key] == "" {
		err = modes.ErrDismissed
	}
	return meanings[answer.Key], err
}

func (s *Session) rewindCommand(ctx context.Context, argument string) (string, error) {
	words := append(strings.Fields(argument), "", "")
	target, consent := words[1], words[2]
	group, err := s.exchange(words[0])
	if err != nil {
		return "", err
	}
	root := group.Head()
	plan := s.journal().PlanUndoFrom(root.ID)
	if target == "" && s.opts.Interactive {
		if target, err = s.askRewind(ctx, root, plan); err != nil {
			return "", err
		}
		consent = consentAll // the question listed the files
	}
	command := fmt.Sprintf("/rewind %d %s", root.Exchange, target)
	switch {
	case target != "" && !slices.Contains(rewindTargets, target):
		return "", fmt.Errorf("%q is not one of %s", target, strings.Join(rewindTargets, ", "))
	case plan == nil && target == "files":
		return fmt.Sprintf("The model has changed no files since exchange %d.", root.Exchange), nil
	case plan == nil:
		return s.rewindOpenly(root), nil
	case target == "files":
		return s.restoreFiles(ctx, plan, command, fmt.Sprintf("Undid all file changes since exchange %d began", root.Exchange), consent)
	case target == "both":
		table, err := s.applyRestore(ctx, plan, command, consent)
		if err != nil {
			return "", err
		}
		return s.rewindOpenly(root) + " The files:\n" + table, nil
	}
	return s.rewindOpenly(root) + " Nor did the files: /undo restores them.", nil
}

// rewindOpenly is rewind, after which the model is told if it can no longer account for the variables.
func (s *Session) rewindOpenly(root *transcript.Block) string {
	snapshot := s.Log().Snapshot()
	ran := slices.ContainsFunc(snapshot.Blocks[max(snapshot.Index(root.ID), 0):], func(b *transcript.Block) bool { return codeOf(b) != "" && !b.Withheld })
	report := s.rewind(root)
	if ran {
		s.Log().Add(transcript.Block{Kind: transcript.Event, Text: "Code that is no longer in the transcript has run, and may have changed the variables."})
	}
	return report
}

func (s *Session) askRewind(ctx context.Context, root *transcript.Block, plan *checkpoint.Restore) (string, error) {
	const most = 6
	lines, last := []string{"Leaves the transcript:"}, s.Log().Snapshot().Exchanges()
	for number := root.Exchange; number <= min(last, root.Exchange+most-1); number++ {
		if group := s.Log().Snapshot().Exchange(number); group != nil {
			lines = append(lines, fmt.Sprintf("  %d %s%.60s", number, modes.Name(group.Head().Kind).Mark(), group.Head().Headline()))
		}
	}
	if more := last - root.Exchange + 1 - most; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	q := modes.Question{Title: fmt.Sprintf("Go back to before exchange %d?", root.Exchange), Choices: []modes.Choice{{Key: 't', Label: "transcript"}}}
	if plan != nil {
		table, diff := s.describeRestore(plan)
		lines, q.Preview, q.Language = append(lines, "Files:", table), diff, "diff"
		q.Choices = append(q.Choices, modes.Choice{Key: 'f', Label: "files"}, modes.Choice{Key: 'b', Label: "both"})
	}
	q.Detail, q.Choices = strings.Join(lines, "\n"), append(q.Choices, modes.Choice{Key: 'n', Label: "cancel"})
	answer, err := s.Ask(ctx, q)
	return chosen(answer, err, map[rune]string{'t': "transcript", 'f': "files", 'b': "both"})
}
