// Package curate is the actions on a selected block, which the browser and the Context tab share.
package curate

import (
	"fmt"
	"slices"
	"strings"

	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/page"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/grid"
	"workbench/ui/pane/split"
	"workbench/ui/pane/zoom"
	"workbench/ui/render"
)

// Table acts on the block that selected returns, unless that is nil.
func Table(s *pane.Screen, selected func() *transcript.Block) *keys.Table {
	action := func(name, bound, help string, act func(*pane.Screen, *transcript.Block)) keys.Action {
		return keys.New(name, bound, help, func() {
			if b := selected(); b != nil {
				act(s, b)
			}
		})
	}
	return &keys.Table{Title: "Browser and Context tab", Reach: func() { s.Layout.Browse(nil) }, Actions: []keys.Action{
		action("hide-exchange", "h", "Hide the exchange from the model, or show it again", hideExchange),
		action("hide-block", "H", "Hide only this block, or show it again", hideBlock),
		action("pin", "p", "Pin the exchange, so that no summary covers it", pin),
		action("edit-block", "e", "Edit what the model remembers of the block", edit),
		action("restore-block", "u", "Restore the block as it was before any edit", restore),
		action("redo-exchange", "E", "Redo from this exchange", redo),
		action("copy-block", "y", "Copy the block", copyText),
		action("split", "s", "Keep the block in the split, or close that", toggleSplit),
		action("zoom", "z", "Zoom the image to the full screen", onImage(zoomImage)),
		action("view-table", "v", "Open the cell's table in the grid", grid.OpenBlock),
		action("open-image", "o", "Open the image outside, or the chart or HTML in the page", openOutside),
	}}
}

func hideExchange(s *pane.Screen, b *transcript.Block) {
	s.Log.HideExchange(b.Root, !s.Log.Block(b.Root).Private)
}

func hideBlock(s *pane.Screen, b *transcript.Block) { s.Log.Hide(b.ID, !b.Hidden) }

func pin(s *pane.Screen, b *transcript.Block) { s.Log.Pin(b.Root, !s.Log.Block(b.Root).Pinned) }

func redo(s *pane.Screen, b *transcript.Block) { s.Composer.Redo(s.Log.Block(b.Root)) }

func copyText(s *pane.Screen, b *transcript.Block) {
	s.Desktop.Copy(strings.TrimSuffix(b.Plain(), "\n"))
}

func edit(s *pane.Screen, b *transcript.Block) {
	if b.State == transcript.Running && b.Parent != 0 {
		s.Say("It is still being written")
		return
	}
	if b.Kind == transcript.Image || b.Kind == transcript.Notice {
		s.Say("That has no text for the model")
		return
	}
	log := s.Log // the session may have another by the time of the answer
	before := strings.TrimSuffix(b.Plain(), "\n")
	question := modes.Question{
		Title:   fmt.Sprintf("Edit the model's memory of this %s · nothing runs again", strings.ReplaceAll(string(b.Kind), "_", " ")),
		Initial: before, Multiline: true, Language: render.Language(b),
	}
	s.Dialogs.Ask(question, func(answer modes.Answer) {
		if answer.Text != before {
			log.Edit(b.ID, answer.Text)
			s.Say("Edited · %s restores the original", s.Keys.Key("restore-block"))
		}
	})
}

func restore(s *pane.Screen, b *transcript.Block) {
	if b.Original == nil {
		s.Say("This block has not been edited")
		return
	}
	s.Log.Restore(b.ID)
}

func toggleSplit(s *pane.Screen, b *transcript.Block) {
	if shown, ok := s.Layout.Shown(pane.Split).(*split.Pane); ok && shown.Shows(b.ID) {
		s.Layout.Close(shown)
		return
	}
	s.Layout.Show(split.Live(s, b), pane.Split)
}

func zoomImage(s *pane.Screen, b *transcript.Block) {
	s.Layout.Show(zoom.New(s, b.ID), pane.FullScreen)
}

// openOutside uses the page for what only a browser can draw, and for a user whose desktop is elsewhere.
func openOutside(s *pane.Screen, b *transcript.Block) {
	group := s.Snapshot.Group(b.ID)
	at := slices.IndexFunc(group, func(b *transcript.Block) bool { return b.Kind == transcript.Image || page.IsRicher(b) })
	switch {
	case at < 0:
		s.Say("There is no image here")
	case !page.IsRicher(group[at]) && !s.Session.Page.IsRemote():
		s.Desktop.OpenImage(group[at])
	case group[at].Withheld:
		s.Say("The page leaves out what is hidden")
	default:
		s.Desktop.OpenPage(group[at])
	}
}

// onImage acts on the block's image, or the first one under it.
func onImage(act func(*pane.Screen, *transcript.Block)) func(*pane.Screen, *transcript.Block) {
	return func(s *pane.Screen, b *transcript.Block) {
		group := s.Snapshot.Group(b.ID)
		at := slices.IndexFunc(group, func(b *transcript.Block) bool { return b.Kind == transcript.Image })
		if at < 0 {
			s.Say("There is no image here")
			return
		}
		act(s, group[at])
	}
}
