package slash

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"workbench/transcript"
)

// Exchange finds the exchange that an argument numbers.
func Exchange(snapshot *transcript.Snapshot, argument string) (transcript.Group, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(argument, "#"))
	if argument == "last" {
		number, err = snapshot.Exchanges(), nil
	}
	switch group := snapshot.Exchange(number); {
	case err != nil:
		return nil, fmt.Errorf("%q is not the number of an exchange", argument)
	case group != nil:
		return group, nil
	case snapshot.Exchanges() == 0:
		return nil, errors.New("there are no exchanges yet")
	}
	return nil, fmt.Errorf("there is no exchange %d: they run from 1 to %d", number, snapshot.Exchanges())
}

// Exchanges finds those that a list of numbers and ranges names, such as "2 4-6".
func Exchanges(snapshot *transcript.Snapshot, argument string) ([]transcript.Group, error) {
	var groups []transcript.Group
	for word := range strings.FieldsSeq(strings.ReplaceAll(argument, ",", " ")) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange || from == "" {
			from, to = word, word
		}
		first, err := Exchange(snapshot, from)
		if err != nil {
			return nil, err
		}
		last, err := Exchange(snapshot, to)
		if err != nil {
			return nil, err
		}
		low, high := first.Head().Exchange, last.Head().Exchange
		for group := range snapshot.Groups() {
			if n := group.Head().Exchange; n >= min(low, high) && n <= max(low, high) {
				groups = append(groups, group)
			}
		}
	}
	return groups, nil
}
