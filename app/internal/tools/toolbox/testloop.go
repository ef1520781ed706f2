package toolbox

import (
	"context"
	"errors"
	"fmt"

	"workbench/app/internal/tools/testrun"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// maxFixRounds is how often /test hands failures to the model.
const maxFixRounds = 5

// testAndFix is /test. The tests run as a command in the user's shell, so the model reads their
// output as it does any other.
func (t *Toolbox) testAndFix(ctx context.Context, command string) (string, error) {
	if command == "" {
		var err error
		if command, err = testrun.Detect(t.opts.Host.Dir(), t.opts.Workspace(), t.opts.Shell.Exported("PATH")); err != nil {
			return "", err
		}
	}
	for round := 1; ; round++ {
		run, block := t.opts.Run(ctx, modes.Shell, command)
		const cannotExecute, notFound, interrupted = 126, 127, 130
		switch {
		case run.State == transcript.Done:
			return "The tests pass.", nil
		case run.State == transcript.Interrupted || run.Exit == interrupted || ctx.Err() != nil:
			return "", slash.ErrReported
		case block == 0 || run.Exit == cannotExecute || run.Exit == notFound:
			return "", fmt.Errorf("could not run %s", command)
		case round > maxFixRounds:
			return "", fmt.Errorf("the tests still fail after %d rounds of fixes", maxFixRounds)
		case t.opts.Host.Log().Block(block).Withheld:
			return "", errors.New("the tests fail, and their output is hidden from the model")
		}
		prompt := fmt.Sprintf("The tests above fail (round %d of %d). Fix the cause; do not weaken the tests. They run again when you finish.", round, maxFixRounds)
		fix, _ := t.opts.Run(ctx, modes.Prompt, prompt)
		if fix.State != transcript.Done {
			return "", slash.ErrReported
		}
	}
}
