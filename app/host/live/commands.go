package live

import (
	"fmt"
	"strings"
	"sync"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/kernel/sys"
	"workbench/transcript"
	"workbench/transcript/width"
)

const titleCells = 40

// Table lists the live sessions, one a line with the id first.
func Table() string {
	hosts := List()
	if len(hosts) == 0 {
		return "No session is live."
	}
	rows := make([][]string, len(hosts))
	var asking sync.WaitGroup
	for i, h := range hosts {
		asking.Go(func() { rows[i] = h.row() })
	}
	asking.Wait()
	return slash.Table(rows)
}

func (h Host) row() []string {
	status, err := h.Status()
	state := "detached, " + status.Work
	if err != nil {
		state = "not answering"
	} else if status.Screens > 0 {
		state = "attached, " + status.Work
	}
	memory := fmt.Sprintf("%d MB", sys.FamilyMemory(h.PID)>>20)
	return []string{h.Session, state, memory, transcript.Inert(config.WithTilde(h.Dir)), width.Truncate(transcript.Inert(status.Title), titleCells, "…")}
}

// Stop ends the one live session whose id starts with prefix, and returns what to tell the user.
func Stop(prefix string) (string, error) {
	hosts := WithPrefix(prefix)
	if len(hosts) == 0 || prefix == "" {
		return "", fmt.Errorf("no live session's id starts with %q; `workbench sessions live` lists them", prefix)
	}
	if len(hosts) > 1 {
		var ids []string
		for _, h := range hosts {
			ids = append(ids, h.Session)
		}
		return "", fmt.Errorf("%d live sessions' ids start with %q: %s", len(hosts), prefix, strings.Join(ids, ", "))
	}
	if err := hosts[0].Stop(); err != nil {
		return "", err
	}
	return "Stopped session " + hosts[0].Session + ".", nil
}

// Mention is one line on the live sessions but the one with an id, or empty if there are none.
func Mention(except string) string {
	var others []Host
	for _, h := range List() {
		if h.Session != except {
			others = append(others, h)
		}
	}
	switch len(others) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("A session is live in %s: `workbench -r %s` attaches to it.", config.WithTilde(others[0].Dir), others[0].Session)
	}
	return fmt.Sprintf("%d other sessions are live: `workbench sessions live` lists them.", len(others))
}
