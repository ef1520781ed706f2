package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Feature is something in a request that a conversation can do without.
type Feature string

// The features.
const (
	Tools     Feature = "tools"
	Images    Feature = "images"
	Reasoning Feature = "thinking"
	Sampling  Feature = "temperature"
	Replays   Feature = "replays"
)

// Without returns the facts of a model that has turned out to lack a feature.
func (f Facts) Without(feature Feature) Facts {
	f.NoTools = f.NoTools || feature == Tools
	f.NoVision = f.NoVision || feature == Images
	f.NoTemperature = f.NoTemperature || feature == Sampling
	f.Thinks = f.Thinks && feature != Reasoning
	return f
}

// Lenient is a Provider that leaves out what a model lacks. Most servers tell that only by refusing
// a request, which it then sends again without the feature. It also finds the thinking and the calls
// that a model wrote as text.
type Lenient struct {
	Provider
	// Learn is told of each feature that had to go, once the request has passed without it.
	Learn func(Feature)
}

// Stream implements Provider.
func (l Lenient) Stream(ctx context.Context, req Request, emit func(Event)) (Response, error) {
	var dropped []Feature
	for {
		began := false
		sent := req.reduced(slices.Contains(dropped, Replays))
		text := newInline(sent, emit)
		response, err := l.Provider.Stream(ctx, sent, func(event Event) {
			began = true
			text.take(event)
		})
		text.finish(err == nil && response.Stop == Finished)
		var failure *Error
		if !began && errors.As(err, &failure) && failure.Unwanted != "" && !slices.Contains(dropped, failure.Unwanted) {
			dropped = append(dropped, failure.Unwanted)
			req.Model = req.Model.Without(failure.Unwanted)
			continue
		}
		if err == nil {
			for _, feature := range dropped {
				l.Learn(feature)
			}
		}
		return response, err
	}
}

// Body implements Encoder. Where another program makes the body, it is the request itself.
func (l Lenient) Body(req Request) any {
	if encoder, encodes := l.Provider.(Encoder); encodes {
		return encoder.Body(req.reduced(false))
	}
	return req.reduced(false)
}

const imageLeftOut = "[An image was left out, because this model takes none.]"

// reduced puts into words the parts that the model cannot take.
func (r Request) reduced(noReplays bool) Request {
	if r.Model.NoTemperature {
		r.Temperature = nil
	}
	if !r.Model.NoTools && !r.Model.NoVision && !noReplays {
		return r
	}
	if r.Model.NoTools {
		r.Tools = nil
	}
	r.Messages = slices.Clone(r.Messages)
	for i, message := range r.Messages {
		var parts []Part
		for _, part := range message.Parts {
			if noReplays {
				part.Replay = nil
			}
			parts = append(parts, part.reduced(r.Model)...)
		}
		r.Messages[i].Parts = parts
	}
	return r
}

func (p Part) reduced(model Facts) []Part {
	if model.NoVision && len(p.Images) > 0 {
		p.Text, p.Images = p.Text+"\n"+imageLeftOut, nil
	}
	switch {
	case model.NoVision && p.Kind == Image:
		return []Part{{Kind: Text, Text: imageLeftOut}}
	case model.NoTools && p.Kind == Call:
		return []Part{{Kind: Text, Text: fmt.Sprintf("[Called the tool %s with %s]", p.Name, p.Text)}}
	case model.NoTools && p.Kind == Result:
		// Quoted, so that no output can pass for the user's words.
		return append([]Part{{Kind: Text, Text: fmt.Sprintf("[The tool %s returned %q]", p.Name, p.Text)}}, p.Images...)
	}
	return []Part{p}
}
