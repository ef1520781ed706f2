package transcript

import "encoding/json"

// Origin is what a block had in the file that it was loaded from, so that saving loses none of it.
// It is not redacted, and never for a model.
type Origin struct {
	Path string `json:"path,omitempty"`
	// Around is all of a cell but its content, such as its tags. It outlasts an edit.
	Around json.RawMessage `json:"around,omitempty"`
	// Exact is content as the file had it, where writing the block would give something else. Its
	// key is a digest of that something, so it no longer applies once the block is edited or redacted.
	Exact map[string]json.RawMessage `json:"exact,omitempty"`
}

// afterEdit is the origin without what the user may have edited out.
func (o *Origin) afterEdit() *Origin {
	if o == nil {
		return nil
	}
	return &Origin{Path: o.Path, Around: o.Around}
}

// RawNote is the Meta.Language of a Note that is not markdown: a notebook's raw cell.
const RawNote = "text"

// IsRawNote reports whether the block is one.
func (b *Block) IsRawNote() bool { return b.Kind == Note && b.Meta.Language == RawNote }
