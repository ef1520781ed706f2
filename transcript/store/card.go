package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"workbench/transcript"
)

const (
	// cardFact is the last record of a file that was closed, so a listing reads only its end.
	cardFact   = "card"
	digestFact = "digest"
	nameFact   = "name"
	// previewInputs is how many of the latest inputs a card shows.
	previewInputs = 8
)

// Card is a session in brief. Its title and preview hold nothing hidden.
type Card struct {
	Title     string `json:"title"`
	Dir       string `json:"dir"`
	Exchanges int    `json:"exchanges"`
	Preview   string `json:"preview"`
	Digest    Digest `json:"digest,omitzero"`
}

// Digest is what a model has said of a session.
type Digest struct {
	Summary string   `json:"summary"`
	Tags    []string `json:"tags"`
	// Type is work, or meta for a session about workbench itself.
	Type string `json:"type"`
}

// Record keeps the digest with its session.
func (d Digest) Record(log *transcript.Log) { log.Set(digestFact, encode(d)) }

// Name is the title that the user gave a session, or empty.
func Name(log *transcript.Log) string { return log.Fact(nameFact) }

// SetName gives a session its title.
func SetName(log *transcript.Log, name string) { log.Set(nameFact, name) }

func encode(value any) string {
	text, _ := json.Marshal(value) // only strings and numbers
	return string(text)
}

// CardOf describes a session. The title is its name, or its first prompt, which best says what it was for,
// or else its first input. For a stock prompt it is the answer.
func CardOf(dir string, log *transcript.Log) Card {
	snapshot := log.Snapshot()
	card := Card{Title: "(hidden)", Dir: dir, Exchanges: snapshot.Exchanges()}
	_ = json.Unmarshal([]byte(log.Fact(digestFact)), &card.Digest) // most have none
	var titled *transcript.Block
	var inputs []*transcript.Block
	for _, b := range snapshot.Blocks {
		if b.Kind.IsInput() && !b.Withheld {
			inputs = append(inputs, b)
			if titled == nil || !tellsPurpose(titled) && tellsPurpose(b) {
				titled, card.Title = b, b.Headline()
			}
		} else if b.Kind == transcript.Reply && !b.Withheld && titled != nil && titled.Meta.Stock && b.Parent == titled.ID {
			card.Title = cmp.Or(firstWords(b.Text), card.Title)
		}
	}
	card.Title = cmp.Or(Name(log), card.Title)
	var preview strings.Builder
	for _, b := range inputs[max(len(inputs)-previewInputs, 0):] {
		preview.WriteString(strconv.Itoa(b.Exchange) + " " + b.Headline() + "\n")
	}
	card.Preview = preview.String()
	return card
}

// tellsPurpose is true of a prompt, but not of the standard words that stand over another agent's call.
func tellsPurpose(input *transcript.Block) bool {
	return input.Kind == transcript.Prompt && (!input.Meta.Stock || input.Meta.Author == "")
}

// firstWords is the headline of markdown, past any fence or mark of a heading.
func firstWords(markdown string) string {
	for line := range strings.Lines(markdown) {
		if words := strings.TrimLeft(transcript.Headline(line), "# "); words != "" && !strings.HasPrefix(words, "```") {
			return words
		}
	}
	return ""
}

// Cards describes sessions. One that cannot be read has the reason as its title.
func Cards(entries []Entry) []Card {
	cards := make([]Card, len(entries))
	inParallel(len(entries), func(i int, r *reader) {
		if lastCard(entries[i], r, &cards[i]) {
			return
		}
		if session, err := Read(entries[i].Path); err != nil {
			cards[i].Title = err.Error()
		} else {
			cards[i] = CardOf(session.Header.Dir, session.Log)
		}
	})
	return cards
}

// lastCard reads the card that ends a file, if one does. Most fit in the first, short try.
func lastCard(entry Entry, r *reader, card *Card) bool {
	for _, size := range []int64{2 << 10, 16 << 10} {
		end := bytes.TrimSpace(r.tail(entry, size))
		if start := bytes.LastIndexByte(end, '\n'); start >= 0 {
			var op struct{ Key, Text string }
			return json.Unmarshal(end[start+1:], &op) == nil && op.Key == cardFact && json.Unmarshal([]byte(op.Text), card) == nil
		}
	}
	return false
}
