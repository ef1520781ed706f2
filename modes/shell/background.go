package shell

import (
	"maps"
	"slices"
	"strings"
	"time"

	"workbench/modes"
	"workbench/transcript"
)

// background takes what jobs print between commands. Its machine's lock guards it.
type background struct {
	host    modes.Host
	private func() bool
	label   func() int
	// owners maps each process group on the terminal to the command that started it.
	owners map[int]transcript.Scope
	// ended are the commands whose processes may have printed just before the last look for them.
	ended []transcript.Scope

	stream  *transcript.Stream
	log     *transcript.Log
	hidden  bool
	written time.Time
}

// adopt gives the groups that are new in the shell's session to a command, and forgets ended ones.
func (b *background) adopt(t terminal, command transcript.Scope) {
	owners := map[int]transcript.Scope{}
	// A daemon leaves the session, and may still print what is private.
	withDaemons := isWithheld(command) || b.withheld()
	for _, group := range t.jobs(withDaemons) {
		owner, known := b.owners[group]
		if !known {
			owner = command
		}
		owners[group] = owner
	}
	b.ended = append(slices.Collect(maps.Values(b.owners)), command)
	b.owners = owners
}

// withheld reports whether a command that is kept from the model may still print.
func (b *background) withheld() bool {
	for _, owner := range b.owners {
		if isWithheld(owner) {
			return true
		}
	}
	return false
}

// hasJobs reports whether a process that a command started is alive.
func (b *background) hasJobs() bool {
	for _, owner := range b.owners {
		if owner.Log != nil {
			return true
		}
	}
	return false
}

// exchanges lists those of a log that ran the commands.
func exchanges(log *transcript.Log, commands []transcript.Scope) (roots []transcript.ID) {
	for _, command := range commands {
		if command.Log == log {
			roots = append(roots, log.Block(command.Parent).Root)
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func isWithheld(command transcript.Scope) bool {
	return command.Log != nil && command.Log.Block(command.Parent).Withheld
}

// print is write for lines that have been through a screen already.
func (b *background) print(lines string, size Size, private bool) {
	if strings.TrimSpace(lines) != "" {
		b.write([]byte(strings.ReplaceAll(lines, "\n", "\r\n")), size, private)
	}
}

func (b *background) write(text []byte, size Size, private bool) {
	log := b.host.Log()
	hidden := private || b.withheld() || slices.ContainsFunc(b.ended, isWithheld) || b.private()
	if log != b.log || hidden != b.hidden || time.Since(b.written) > quiet && b.overtaken() {
		b.close()
	}
	if b.stream == nil {
		commands := slices.AppendSeq(slices.Clone(b.ended), maps.Values(b.owners))
		template := transcript.Block{Private: hidden, Meta: transcript.Meta{Name: "background", Sources: exchanges(log, commands)}}
		if b.label != nil {
			template.Meta.Shell = b.label()
		}
		b.stream = transcript.NewStream(transcript.Scope{Log: log}, template, transcript.StreamOptions{Cols: size.Cols, Rows: size.Rows})
	}
	b.log = log
	b.hidden = hidden
	b.written = time.Now()
	_, _ = b.stream.Write(text)
}

// overtaken reports whether the block is no longer the last, so that more of it would go unseen.
func (b *background) overtaken() bool {
	if b.stream == nil || b.stream.ID() == 0 {
		return false
	}
	blocks := b.log.Snapshot().Blocks
	return len(blocks) == 0 || blocks[len(blocks)-1].ID != b.stream.ID()
}

func (b *background) close() {
	if b.stream != nil {
		_ = b.stream.Close()
		b.stream = nil
	}
}
