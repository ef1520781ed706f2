package plan

import (
	"context"
	"regexp"
	"slices"

	"workbench/transcript"
)

// PresentReply puts a plan before the user that the model wrote as its last reply, with no call. It
// returns why the turn goes on, or nothing.
func (p Presenter) PresentReply(ctx context.Context, out transcript.Scope) (string, error) {
	if !p.Permissions.Planning() {
		return "", nil
	}
	var reply string
	for _, b := range out.Log.Snapshot().Group(out.Parent) {
		if b.Meta.Extra[refusedMark] != "" {
			return "", nil
		}
		if b.Kind == transcript.Reply && b.Parent == out.Parent {
			reply = b.Text
		}
	}
	if !looksLikeAPlan(reply) {
		return "", nil
	}
	v, err := p.decide(ctx, reply)
	if err != nil || !v.goesOn {
		return "", err
	}
	return v.told(reply), nil
}

// looksLikeAPlan tells a plan from the answer to a question: it has numbered steps, or a line that calls it one.
func looksLikeAPlan(reply string) bool {
	return slices.ContainsFunc([]string{
		`(?ms)^[ #*]*(Step )?1[.):] .*^[ #*]*(Step )?2[.):] `,
		`(?im)^(#+ .*\bplan\b|.{0,40}\bplan\b[ *]*:|<proposed_plan>)`,
	}, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(reply) })
}
