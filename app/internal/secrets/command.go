package secrets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/redact"
	"workbench/transcript/redact/ledger"
)

// No message of this file quotes its argument, which may be a secret.
var errUsage = errors.New("usage: /secrets, /secrets add [VALUE], or /secrets release N|VALUE [project]")

// Commands returns /secrets.
func (k *Keeper) Commands() []slash.Command {
	return []slash.Command{{
		Name: "secrets", Group: "Agent", Usage: "[add [VALUE]|release N [project]]", Confidential: true,
		Help: "List what is withheld from the model and why, add a value, or release one",
		Run:  k.run, Complete: slash.Offer("add", "release"),
	}}
}

func (k *Keeper) run(ctx context.Context, argument string) (string, error) {
	defer modes.Poke(k.finished) // the blocks' counts may have changed
	switch verb, rest := slash.CutWord(argument); verb {
	case "":
		return k.list(), nil
	case "add":
		return k.add(ctx, unquote(rest))
	case "release":
		return k.release(rest)
	}
	return "", errUsage
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

func (k *Keeper) entries() []ledger.Entry {
	log := k.opts.Host.Log()
	k.Window.MarkSecrets(log) // so that what only a rule finds has its mask
	return k.ledger.List(log)
}

func (k *Keeper) list() string {
	const mostRows = 200
	var rows [][]string
	for _, entry := range k.entries() {
		size, why := transcript.Count(utf8.RuneCountInString(entry.Value), "character"), entry.Why
		if entry.Value == "" {
			size, why = "", "from before this session was resumed"
		}
		if entry.Passes {
			why = "released; it was " + why
		}
		rows = append(rows, []string{redact.Mask(entry.Number), size, why})
	}
	if len(rows) == 0 {
		return "Nothing is withheld so far. /secrets add withholds a value."
	}
	table := slash.Table(rows[:min(len(rows), mostRows)])
	if len(rows) > mostRows {
		table += fmt.Sprintf("and %d more\n", len(rows)-mostRows)
	}
	return table + "/secrets release N lets the model see one."
}

func (k *Keeper) add(ctx context.Context, value string) (string, error) {
	if value == "" {
		answer, err := k.opts.Host.Ask(ctx, modes.Question{Title: "The value to withhold", Masked: true})
		if err != nil {
			return "", err
		}
		value = strings.TrimSpace(answer.Text)
	}
	if len(value) < redact.Shortest {
		return "", fmt.Errorf("a value needs at least %d characters: a shorter one occurs in ordinary text", redact.Shortest)
	}
	mask := k.ledger.Add(k.opts.Host.Log(), value)
	if err := k.released.set(redact.FingerprintOf(value), false); err != nil {
		return "", fmt.Errorf("it may still be released for this project: %w", err)
	}
	return fmt.Sprintf("From now on the model gets %s in its place.", mask), nil
}

func (k *Keeper) release(argument string) (string, error) {
	which, forProject := strings.CutSuffix(argument, " project")
	which = unquote(strings.TrimSpace(strings.TrimSuffix(which, " session")))
	if which == "" {
		return "", errUsage
	}
	entries := k.entries()
	at := slices.IndexFunc(entries, func(e ledger.Entry) bool {
		mask := redact.Mask(e.Number)
		return which == strconv.Itoa(e.Number) || which == mask || "["+which+"]" == mask || redact.FingerprintOf(which) == e.Fingerprint
	})
	name, fingerprint := "That value", redact.FingerprintOf(which)
	if at >= 0 {
		name, fingerprint = redact.Mask(entries[at].Number), entries[at].Fingerprint
	} else if len(which) < redact.Shortest || strings.Contains(which, "REDACTED") {
		return "", errors.New("no value has that number: /secrets lists them")
	}
	scope := "session"
	if forProject {
		scope = "project"
		if err := k.released.set(fingerprint, true); err != nil {
			return "", err
		}
	}
	k.ledger.Release(k.opts.Host.Log(), fingerprint)
	return fmt.Sprintf("%s is released for this %s. The model sees it in a file when it reads that again.", name, scope), nil
}
