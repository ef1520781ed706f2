package main

import (
	"math"
	"slices"
	"strings"

	"workbench/app/config"

	"github.com/spf13/cobra"
)

const anyNumber = math.MaxInt

// takes accepts from least to most arguments. More are likely a question that begins with the command's name.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > most:
			return extraWords(cmd, args)
		case len(args) < least:
			return misuse("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func extraWords(cmd *cobra.Command, args []string) error {
	name := strings.TrimPrefix(cmd.CommandPath(), "workbench ")
	words := strings.Join(args, " ")
	if near := nearCommands(cmd, args[0]); near != "" {
		return misuse("%s has no %q: did you mean %s? If that was a question:\n  workbench ask %[1]s %[4]s", name, args[0], near, words)
	}
	return misuse("%s does not take %q. If that was a question:\n  workbench ask %s %s", name, words, name, words)
}

// nearMiss refuses a word that is nearly a command's name, alone or before a verb of that command,
// in place of sending it to a model.
func nearMiss(root *cobra.Command, words []string) error {
	if len(words) == 0 {
		return nil
	}
	near := nearCommands(root, words[0])
	if near == "" {
		return nil
	}
	if len(words) > 1 {
		if meant, _, _ := root.Find([]string{near, words[1]}); meant.Name() != words[1] {
			return nil
		}
	}
	return misuse("there is no command %q: did you mean %s? If that was a question:\n  workbench ask %s", words[0], near, strings.Join(words, " "))
}

// nearCommands names the subcommands that word may have been meant for, or is empty.
func nearCommands(parent *cobra.Command, word string) string {
	word = strings.ToLower(word)
	var near []string
	for _, cmd := range parent.Commands() {
		// Cobra also allows two edits or a prefix, which suits only long names: by it, hello is like shell.
		name := cmd.Name()
		if config.IsTypo(word, name) || len(name) > 5 && len(word) > 2 && slices.Contains(parent.SuggestionsFor(word), name) {
			near = append(near, name)
		}
	}
	return strings.Join(near, " or ")
}
