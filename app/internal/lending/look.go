package lending

import (
	"cmp"
	"context"
	"errors"

	"workbench/app/internal/surroundings"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/window"
	"workbench/transcript"
)

const usualExchanges = 10

// look has the tools that tell one call what the model is told unasked.
type look struct {
	*Lender
	spec window.Spec
	// seen goes to the caller and not into the transcript, where a copy would outlast the hiding of its source.
	seen string
}

func (l *look) tools() []tools.Tool {
	return []tools.Tool{
		tools.Define("variables", tools.Session, "List the kernel's variables.", l.planVariables),
		tools.Define("read_transcript", tools.Session, "Read the last exchanges.", l.planTranscript),
	}
}

// planVariables gives no values: to see one takes run_code, and so the user's consent.
func (l *look) planVariables(context.Context, struct{}) (*tools.Action, error) {
	return &tools.Action{Title: "names and types", Run: func(ctx context.Context, grant tools.Grant) error {
		variables, err := l.opts.Variables(ctx)
		if err != nil {
			return err
		}
		mayName := surroundings.MayName(grant.Out.Log.Snapshot())
		var rows [][]string
		for _, v := range variables {
			if mayName(v.Name) {
				rows = append(rows, []string{v.Name, v.Type, v.Shape})
			}
		}
		l.seen = l.opts.Window.Redactor(grant.Out.Log).Redact(slash.Table(rows))
		grant.Answer(transcript.Count(len(rows), "variable")+".", "")
		return nil
	}}, nil
}

type transcriptArguments struct {
	Last int `json:"last,omitempty"`
}

func (l *look) planTranscript(_ context.Context, a transcriptArguments) (*tools.Action, error) {
	if a.Last < 0 {
		return nil, errors.New("last cannot be negative")
	}
	count := cmp.Or(a.Last, usualExchanges)
	return &tools.Action{Title: "the last " + transcript.Count(count, "exchange"), Run: func(_ context.Context, grant tools.Grant) error {
		l.seen = l.opts.Window.Recent(grant.Out.Log, l.spec, count)
		if l.seen == "" {
			grant.Answer("The transcript is empty.", "")
		} else {
			grant.Answer("The end of the transcript, oldest first.", "")
		}
		return nil
	}}, nil
}
