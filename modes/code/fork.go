package code

import "workbench/transcript"

// Disown keeps a copy of a transcript from attaching to the original's kernel. Resuming the copy then
// says that the variables are gone.
func Disown(log *transcript.Log) {
	if past := recorded(log); past.ID != "" {
		record{ID: "disowned", Name: past.Name, Gateway: past.Gateway, Ended: true}.save(log)
	}
}
