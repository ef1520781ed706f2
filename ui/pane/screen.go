package pane

import (
	"context"
	"fmt"
	"slices"
	"time"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/render"
	"workbench/ui/view"
)

// messageTime is how long a passing message stays, unless a key comes first.
const messageTime = 5 * time.Second

// Screen is what the parts of one screen share. But for its Mailbox, it belongs to that screen's goroutine.
type Screen struct {
	*Mailbox
	// Context ends when the screen closes.
	Context context.Context
	Session *app.Session
	Client  *app.Client

	// The session, as of this key or frame.
	Log        *transcript.Log
	Snapshot   *transcript.Snapshot
	Activities []app.Activity

	// Mode is the mode in front. LastQueue is the one that the user last turned to, by a key or a submission.
	Mode, LastQueue modes.Name

	Canvas   canvas.Canvas
	Renderer *render.Renderer
	// View is the transcript, in the middle of the screen.
	View *view.View
	// Keys is every table, in force or not.
	Keys keys.Tables

	Layout   Layout
	Dialogs  Dialogs
	Composer Composer
	Desktop  Desktop

	// RedrawAt is when the frame being drawn will be out of date, or zero.
	RedrawAt   time.Time
	message    string
	messageEnd time.Time
}

// RedrawIn asks, from Draw, for another frame within some time.
func (s *Screen) RedrawIn(wait time.Duration) {
	if at := time.Now().Add(wait); s.RedrawAt.IsZero() || at.Before(s.RedrawAt) {
		s.RedrawAt = at
	}
}

// Say shows a passing message above the composer.
func (s *Screen) Say(format string, args ...any) {
	s.message, s.messageEnd = fmt.Sprintf(format, args...), time.Now().Add(messageTime)
}

// ClearMessage takes the passing message away.
func (s *Screen) ClearMessage() { s.messageEnd = time.Time{} }

// Message is the passing message, and how much longer it stays.
func (s *Screen) Message() (string, time.Duration) { return s.message, time.Until(s.messageEnd) }

// ModeAction is the name of the action that brings a mode to the front.
func ModeAction(mode modes.Name) string { return string(mode) + "-mode" }

// ModeKey is the key that brings a mode to the front.
func (s *Screen) ModeKey(mode modes.Name) string { return s.Keys.Key(ModeAction(mode)) }

// IsModeKey reports whether a key brings some mode to the front.
func (s *Screen) IsModeKey(key string) bool {
	return slices.ContainsFunc(modes.All, func(mode modes.Name) bool { return s.Keys.Means(key, ModeAction(mode)) })
}
