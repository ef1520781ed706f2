package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/tools/patch"
	"workbench/app/internal/undo/checkpoint"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

type readArguments struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" help:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" help:"Number of lines"`
}

func (f Files) read(_ context.Context, a readArguments) (*tools.Action, error) {
	if a.Offset < 0 || a.Limit < 0 {
		return nil, errors.New("offset and limit cannot be negative")
	}
	first, limit := max(a.Offset, 1), min(cmp.Or(a.Limit, f.lineBudget()), f.lineBudget())
	action := f.reading(a.Path, func(ctx context.Context, grant tools.Grant, path string) error {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder: use list_dir", path)
		case info.Size() > checkpoint.MaxSize:
			return f.readLarge(ctx, grant, path, first, limit)
		}
		return f.readWhole(grant, path, first, limit)
	})
	if first > 1 {
		action.Title += fmt.Sprintf(":%d", first)
	}
	return action, nil
}

func (f Files) readWhole(grant tools.Grant, path string, first, limit int) error {
	file, err := checkpoint.Read(path)
	if err != nil {
		return err
	}
	d, err := patch.Open(file.Data, f.Secrets)
	if err != nil {
		kind := http.DetectContentType(file.Data)
		if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
			return fmt.Errorf("cannot read %s: %w (%s, %d bytes)", path, err, kind, len(file.Data))
		}
		f.Journal.NoteRead(path, file)
		grant.Out.Add(transcript.Block{Kind: transcript.Image, Meta: transcript.Meta{MIME: kind, Data: file.Data, Name: filepath.Base(path)}})
		return nil
	}
	if first > max(d.Len(), 1) {
		return fmt.Errorf("offset %d is past the end: %s has %d lines", first, path, d.Len())
	}
	f.Journal.NoteRead(path, file)
	text, count := page(d, first-1, limit)
	switch last := first + count - 1; {
	case d.Len() == 0:
		text = "[empty file]"
	case last < d.Len():
		text += fmt.Sprintf("[lines %d-%d of %d; offset %d goes on]", first, last, d.Len(), last+1)
	}
	grant.Answer(text, languageOf(path))
	return nil
}

// readLarge reads just the wanted part of a file too large to edit, such as a log.
func (f Files) readLarge(ctx context.Context, grant tools.Grant, path string, first, limit int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 1<<20)
	for number := 1; number < first; {
		switch _, err := reader.ReadSlice('\n'); {
		case err == nil:
			number++
		case errors.Is(err, io.EOF):
			return fmt.Errorf("offset %d is past the end of %s", first, path)
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	window, err := reader.Peek(2 * maxAnswer)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	d, openErr := patch.Open(bytes.Clone(window), f.Secrets)
	if openErr != nil {
		return fmt.Errorf("cannot read %s: %w, of more than %d MB", path, openErr, checkpoint.MaxSize>>20)
	}
	f.Journal.Cover(path)
	text, count := page(d, 0, limit)
	if err == nil || count < d.Len() {
		text += fmt.Sprintf("[lines %d-%d; offset %d goes on]", first, first+count-1, first+count)
	}
	grant.Answer(cmp.Or(text, "[end of file]"), languageOf(path))
	return nil
}

// page is as many lines as fit in an answer, and their number.
func page(d *patch.Document, from, limit int) (string, int) {
	to := from
	for size := 0; to < min(from+limit, d.Len()); to++ {
		if size += len(d.Line(to)) + 1; size > maxAnswer {
			break
		}
	}
	if to == from && from < d.Len() {
		return strings.ToValidUTF8(d.Line(from)[:maxAnswer-1], "") + "\n[the rest of this line is too long to show]\n", 1
	}
	return d.Text(from, to), to - from
}

func languageOf(path string) string {
	return strings.ToLower(cmp.Or(strings.TrimPrefix(filepath.Ext(path), "."), filepath.Base(path)))
}
