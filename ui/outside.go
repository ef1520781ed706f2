package ui

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"

	"workbench/app/config"
	"workbench/kernel/sys"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/composer"
	"workbench/ui/editor"
)

// scratchFile writes a private file for another program. It goes when workbench quits.
func (w *workspace) scratchFile(name string, data []byte) (string, error) {
	if w.scratchDir == "" {
		var err error
		if w.scratchDir, err = os.MkdirTemp("", "workbench-"); err != nil {
			return "", err
		}
	}
	path := filepath.Join(w.scratchDir, name)
	return path, os.WriteFile(path, data, 0o600)
}

// lendTerminal leaves the terminal to another program while run runs.
func (w *workspace) lendTerminal(run func()) {
	// With the terminal in line mode, ctrl-\ signals this process too.
	quits := make(chan os.Signal, 1)
	signal.Notify(quits, sys.Quit)
	defer signal.Stop(quits)
	w.application.Suspend(run)
	w.canvas.Forget()
}

// editOutside edits the field that has the keyboard. An editor that fails leaves it as it was.
func (w *workspace) editOutside() {
	if d := w.dialog(); d != nil && d.focused && (d.Masked || !d.takesText()) {
		return
	}
	extension := ".txt"
	if in, _ := w.session.Resolve(w.input()); w.field() == &w.composer {
		extension = map[modes.Name]string{modes.Code: ".py", modes.Shell: ".sh", modes.Prompt: ".md"}[in.Mode]
	}
	w.lendTerminal(func() {
		if text, err := editor.Text(w.field().Text(), extension); err != nil {
			w.say("The edit is abandoned: %v", err)
		} else {
			w.edit(func(c *composer.Composer) { c.Rewrite(text) })
		}
	})
}

// openImage hands the block's image, or the first one under it, to the desktop.
func (w *workspace) openImage(chosen *transcript.Block) {
	group := w.snapshot.Group(chosen.ID)
	at := slices.IndexFunc(group, func(b *transcript.Block) bool { return b.Kind == transcript.Image })
	if at < 0 {
		w.say("There is no image here")
		return
	}
	image := group[at]
	extension := "png"
	if image.Meta.MIME == "image/jpeg" {
		extension = "jpg"
	}
	path, err := w.scratchFile(fmt.Sprintf("image-%d.%s", image.ID, extension), image.Meta.Data)
	if err != nil {
		w.say("%v", err)
		return
	}
	program := config.Opener()
	opener := exec.CommandContext(w.ctx, program, path)
	inBackground(w, opener.Run, func(err error) {
		if err != nil {
			w.session.Tell("The image is at %s until you quit. %s could not open it: %v", path, program, err)
		}
	})
}
