package livepage

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"

	"workbench/transcript"
	"workbench/transcript/page"
	"workbench/transcript/redact"
)

// pieces draws a transcript as an export does, but each part only when its blocks have changed.
type pieces struct {
	secrets Secrets

	mu       sync.Mutex
	redactor *redact.Redactor
	drawn    map[*transcript.Block]drawnPart
}

type drawnPart struct {
	blocks transcript.Group
	// piece has no Key for what the page leaves out.
	piece page.Piece
}

func (p *pieces) of(log *transcript.Log) (all []page.Piece) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Taken first, so that the redactor knows the secrets in it.
	snapshot := log.Snapshot()
	before := p.drawn
	if redactor := p.secrets.Redactor(); redactor != p.redactor {
		p.redactor = redactor
		before = nil
	}
	p.drawn = make(map[*transcript.Block]drawnPart, len(before))
	for group := range snapshot.Groups() {
		copies := sync.OnceValue(func() map[transcript.ID]transcript.Group { return portableParts(group) })
		for _, part := range page.Parts(group) {
			drawn := before[part.Head()]
			if !slices.Equal(drawn.blocks, part) {
				drawn = drawnPart{slices.Clone(part), p.draw(log, part.Head(), copies()[part.Head().ID])}
			}
			p.drawn[part.Head()] = drawn
			if drawn.piece.Key != "" {
				all = append(all, drawn.piece)
			}
		}
	}
	return all
}

// portableParts is what may be shown of an exchange, by the id of each part's first block.
func portableParts(group transcript.Group) map[transcript.ID]transcript.Group {
	parts := map[transcript.ID]transcript.Group{}
	shown, _ := (&transcript.Snapshot{Blocks: group}).Portable(false)
	for _, copied := range shown {
		for _, part := range page.Parts(copied) {
			parts[part.Head().ID] = part
		}
	}
	return parts
}

func (p *pieces) draw(log *transcript.Log, head *transcript.Block, copied transcript.Group) page.Piece {
	if copied == nil {
		return page.Piece{}
	}
	p.secrets.RedactGroups(log, []transcript.Group{copied})
	copied.Head().State = head.State // a portable copy never says that it runs
	return page.Render(copied)
}

func versionOf(pieces []page.Piece) string {
	sum := sha256.New()
	for _, piece := range pieces {
		sum.Write([]byte(piece.Key + " "))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
