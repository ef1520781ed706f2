package history

import "workbench/transcript/store"

// Brief is a past session in one line.
type Brief struct{ ID, LastUsed, Title string }

// Recent describes the newest of this directory's other sessions. It reads the disk.
func (h *History) Recent(most int) ([]Brief, error) {
	entries, err := h.others()
	entries = entries[:min(len(entries), most)]
	var briefs []Brief
	for i, card := range store.Cards(entries) {
		briefs = append(briefs, Brief{entries[i].ID, Ago(entries[i].Modified), card.Title})
	}
	return briefs, err
}
