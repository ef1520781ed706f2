package code

import (
	"time"

	"workbench/kernel"
	"workbench/modes/code/lineage"
	"workbench/transcript"
)

// Lineage knows what the cells that ran depend on.
func (m *Mode) Lineage() *lineage.Tracker { return &m.lineage }

// recordRun notes the effects of a job that has ended, if its code is a cell's or a call's.
func (m *Mode) recordRun(k *instance, j job, began time.Time, reply kernel.Reply) {
	block := j.origin.Log.Block(j.origin.Parent)
	if block == nil || block.Source() == "" {
		return
	}
	run := lineage.Run{
		Block: block.ID, Kernel: k.ID, Began: began, Ended: time.Now(), Failed: !reply.OK(),
		Replay: j.out.Log != j.origin.Log, Supersedes: block.Meta.Reruns(), Effects: reply.Effects(),
	}
	if !block.Withheld {
		run.Number = block.Exchange
	}
	m.lineage.Ran(j.origin.Log, run)
}

// folderOf is where a cell runs: where it first ran if it runs again, and else empty for the shell's.
func folderOf(cell *transcript.Block) string {
	if cell.Meta.Reruns() == 0 {
		return ""
	}
	return cell.Meta.Dir
}
