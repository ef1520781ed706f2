package render

import "workbench/transcript"

// IsMarkdown reports whether a block is set as prose, with tables and rules that fill a width.
func (r *Renderer) IsMarkdown(b *transcript.Block) bool {
	_, isMarkdown := r.format(b)
	return isMarkdown
}
