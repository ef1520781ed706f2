package field

import "workbench/ui/keys"

// Actions are the keys that edit text. edit applies a change to the field that has the keyboard.
func Actions(edit func(change func(*Field))) []keys.Action {
	action := func(name, bound, help string, change func(*Field)) keys.Action {
		return keys.New(name, bound, help, func() { edit(change) })
	}
	move := func(to Motion) func(*Field) { return func(f *Field) { f.Move(to) } }
	remove := func(to Motion) func(*Field) { return func(f *Field) { f.Delete(to) } }
	cut := func(to Motion) func(*Field) { return func(f *Field) { f.Kill(to) } }
	return []keys.Action{
		action("character-left", "left ctrl-B", "Move back a character", move(Left)),
		action("character-right", "right ctrl-F", "Move on a character", move(Right)),
		action("word-left", "alt-b alt-left ctrl-left", "Move back a word", move(WordLeft)),
		action("word-right", "alt-f alt-right ctrl-right", "Move on a word", move(WordRight)),
		action("line-start", "home ctrl-A", "Move to the start of the line", move(LineStart)),
		action("line-end", "end ctrl-E", "Move to the end of the line", move(LineEnd)),
		action("delete-left", "backspace shift-backspace ctrl-H", "Delete back a character or an indent", remove(Unindent)),
		action("delete-right", "delete ctrl-D", "Delete the next character", remove(Right)),
		action("cut-to-space", "ctrl-W", "Cut back to a space", cut(SpaceLeft)),
		action("cut-word-left", "alt-backspace ctrl-backspace", "Cut back a word", cut(WordLeft)),
		action("cut-word-right", "alt-d", "Cut the next word", cut(WordRight)),
		action("cut-to-start", "ctrl-U", "Cut to the start of the line", cut(LineStart)),
		action("cut-to-end", "ctrl-K", "Cut to the end of the line", cut(RestOfLine)),
		action("paste-cut", "ctrl-Y", "Paste what was cut", (*Field).Yank),
		action("undo-typing", "ctrl-Z ctrl-_ ctrl-/", "Undo typing", (*Field).Undo),
		action("redo-typing", "alt-z ctrl-shift-Z", "Redo typing", (*Field).Redo),
	}
}
