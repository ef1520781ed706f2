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
