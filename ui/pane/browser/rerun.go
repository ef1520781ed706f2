package browser

import (
	"fmt"
	"strings"

	"workbench/app"
	"workbench/modes"
)

// editAndRun runs a new version of the selected cell at the end, so that all that came after it stays.
func (p *Pane) editAndRun() {
	s := p.screen
	cell := p.current()
	for cell != nil && cell.Source() == "" {
		cell = s.Log.Block(cell.Parent)
	}
	if cell == nil {
		s.Say("That is not a code cell")
		return
	}
	log := s.Log
	question := modes.Question{
		Title:   fmt.Sprintf("Edit #%d and run it again · all after it stays", cell.Exchange),
		Initial: cell.Source(), Multiline: true, Language: cell.Meta.Language,
	}
	s.Dialogs.Ask(question, func(answer modes.Answer) {
		if strings.TrimSpace(answer.Text) == "" {
			return
		}
		in := app.Input{Mode: modes.Code, Text: answer.Text, Literal: true, Private: cell.Withheld}
		if log == s.Log { // or the session has moved to another transcript
			in.Reruns = cell.ID
		}
		s.Client.Submit(in)
		p.Follow()
	})
}
