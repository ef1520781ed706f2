package review

import (
	"encoding/json"

	"workbench/transcript"
)

// commentsFact keeps the unsent comments in the session's file.
const commentsFact = "comments"

type savedComment struct {
	Scope   string `json:"scope"`
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Removed bool   `json:"removed,omitempty"`
	Text    string `json:"text"`
	Code    string `json:"code,omitempty"`
}

func (rs *Reviews) saveComments(r *Review) {
	mayRead := rs.opts.MayRead()
	saved := []savedComment{}
	for _, c := range commentsIn(rs.Notes()) {
		if !mayRead(r.Locate(c.Path)) {
			c.code = "" // a line of a credential file stays out of the session's
		}
		saved = append(saved, savedComment{r.Scope, c.Path, c.Line, c.Removed, c.Text, c.code})
	}
	encoded, _ := json.Marshal(saved) // it holds only text and numbers
	rs.opts.Host.Log().Set(commentsFact, string(encoded))
}

// Follow takes up the unsent comments of a transcript, in place of the notes on the last one.
func (rs *Reviews) Follow(log *transcript.Log) {
	var saved []savedComment
	_ = json.Unmarshal([]byte(log.Fact(commentsFact)), &saved) // most sessions have none
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.notes = nil
	for _, c := range saved {
		rs.notes = append(rs.notes, Note{Place: Place{c.Path, c.Line, c.Removed}, Text: c.Text, code: c.Code})
		rs.notedScope = c.Scope
	}
}
