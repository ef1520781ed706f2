package ui

import (
	"workbench/app"
	"workbench/ui/pane"
	"workbench/ui/pane/changes"
	"workbench/ui/pane/context"
	"workbench/ui/pane/side"
	"workbench/ui/pane/variables"
)

// newSidePane lists the tabs. The status bar shares the Context tab's count, which is slow to make.
func newSidePane(s *pane.Screen) (sidePane *side.Pane, contextUse func() app.ContextUse) {
	contextTab := context.New(s)
	return side.New(s, contextTab, variables.New(s), changes.New(s)), contextTab.Use
}
