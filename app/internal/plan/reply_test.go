package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPlanIsToldFromAnAnswer(t *testing.T) {
	for reply, want := range map[string]bool{
		"I would:\n\n1. Add it\n2. Test it":         true,
		"### Step 1: add\ntext\n### Step 2: test":   true,
		"## Implementation plan\n- add it":          true,
		"Here is my **plan**: add a flag.":          true,
		"<proposed_plan>\nAdd it\n</proposed_plan>": true,
		"It is in `plan.go`, at line 2.":            false,
		"Before I plan this, which store is meant?": false,
		"The causes:\n- a race\n- a typo":           false,
	} {
		assert.Equal(t, want, looksLikeAPlan(reply), reply)
	}
}
