package app

import (
	"os"

	"workbench/transcript"
)

// succeed makes a new cell the successor of an earlier one, whose folder and privacy it takes.
func succeed(cell *transcript.Block, log *transcript.Log, earlier transcript.ID) {
	old := log.Block(earlier)
	if old == nil || cell.Kind != transcript.Code {
		return
	}
	cell.Meta.SetReruns(earlier)
	// An edit of the model's memory may have taken out what the code still holds.
	cell.Private = cell.Private || old.Withheld || old.Original != nil
	first := log.Block(old.Root).Meta
	isFromAnotherSession := first.Imported && first.Origin == nil
	if _, err := os.Stat(first.Dir); err == nil && !isFromAnotherSession {
		cell.Meta.Dir = first.Dir
	}
}
