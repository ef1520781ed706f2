package live

import (
	"os"
	"slices"

	"workbench/app/config"
	"workbench/transcript/store"
)

// Named returns the host of the session that -r PREFIX would resume in a directory, if that is live.
func Named(dir, prefix string) (Host, bool) {
	hosts := WithPrefix(prefix)
	if len(hosts) == 0 {
		return Host{}, false
	}
	sessions := store.Store{Root: config.SessionsDir()}
	if entry, err := sessions.Find(dir, prefix); err == nil {
		return among(hosts, entry.ID)
	}
	// A session has no file before its first exchange. If it has one, the prefix fits several.
	_, err := sessions.Find(dir, hosts[0].Session)
	return hosts[0], len(hosts) == 1 && err != nil
}

// Newest returns the host of the session that -c would continue in a directory, if that is live.
func Newest(dir string) (Host, bool) {
	hosts := List()
	if len(hosts) == 0 {
		return Host{}, false
	}
	entries, _ := store.Store{Root: config.SessionsDir()}.List(dir) // opening the session reports that
	for _, h := range hosts {
		// After /new a session has no file, but may have been left with its variables.
		hasFile := slices.ContainsFunc(entries, func(e store.Entry) bool { return e.ID == h.Session })
		if hasFile || !h.IsIn(dir) || len(entries) > 0 && entries[0].Modified.After(h.Since) {
			continue
		}
		if status, err := h.Status(); err == nil && status.Screens == 0 {
			return h, true
		}
	}
	if len(entries) == 0 {
		return Host{}, false
	}
	return among(hosts, entries[0].ID)
}

// IsIn reports whether the host's session began in a directory, by whichever path.
func (h Host) IsIn(dir string) bool {
	// SameFile is false for what could not be read.
	ours, _ := os.Stat(h.Dir)
	theirs, _ := os.Stat(dir)
	return os.SameFile(ours, theirs)
}

func among(hosts []Host, id string) (Host, bool) {
	if at := slices.IndexFunc(hosts, func(h Host) bool { return h.Session == id }); at >= 0 {
		return hosts[at], true
	}
	return Host{}, false
}
