package main

import (
	"fmt"
	"os"

	"workbench/app/config"
	"workbench/app/worktree"
	"workbench/transcript"
)

// enterWorktree acts on -w.
func (f *flags) enterWorktree() error {
	if f.worktree == "" {
		return nil
	}
	place, err := worktree.Enter(".", f.worktree)
	if err != nil {
		return fmt.Errorf("cannot work in a worktree: %w", err)
	}
	if place.Made {
		fmt.Fprintln(os.Stderr, transcript.Inert("Made the worktree "+config.WithTilde(place.Dir)))
	}
	f.session.Dir = place.Dir
	return nil
}
