package code

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/kernel"
	"workbench/transcript"
)

const (
	plainText = "text/plain"
	// maxImage is the most bytes in one picture.
	maxImage = 32 << 20
	// maxText is as much of one value as a stream keeps of its output.
	maxText = transcript.HeadLimit + transcript.TailLimit
)

// Rich makes a block of a value, in the form that reads best in a terminal. It keeps the others.
func Rich(forms map[string]json.RawMessage) (transcript.Block, bool) {
	return blockOf(transcript.Bundle{Data: forms})
}

func blockOf(bundle transcript.Bundle) (transcript.Block, bool) {
	b, ok := bestForm(bundle.Data)
	b = fitted(b)
	b.KeepBundle(bundle)
	return b, ok
}

// fitted cuts a block's text to size, and gives it the form of its kind.
func fitted(b transcript.Block) transcript.Block {
	switch b.Kind {
	case transcript.Image:
		b.Text = plain(b.Text)
	case transcript.Display:
		b.Text = bounded(b.Text)
	default:
		b.Text = terminalText(b.Text)
	}
	return b
}

// bestForm is Rich with the text as the kernel sent it.
func bestForm(bundle kernel.Bundle) (transcript.Block, bool) {
	text := bundle.Text(plainText)
	for _, mime := range []string{"image/png", "image/jpeg"} {
		data, err := base64.StdEncoding.DecodeString(bundle.Text(mime))
		if len(data) > maxImage {
			text = fmt.Sprintf("… an image of %d MB is left out: the limit is %d MB", len(data)>>20, maxImage>>20)
			return transcript.Block{Kind: transcript.Output, Text: text}, true
		}
		if err == nil && len(data) > 0 {
			return transcript.Block{Kind: transcript.Image, Text: text, Meta: transcript.Meta{MIME: mime, Data: data}}, true
		}
	}
	markdown := bundle.Text("text/markdown")
	page := bundle.Text("text/html")
	latex := bundle.Text("text/latex")
	if text != "" && page != "" && latex != "" {
		markdown = "" // R offers every value in every form, and a vector's markdown is a list
	}
	var title string
	if isPlaceholder(text) || strings.Contains(page, "dataframe") {
		table, words := readHTML(page)
		if markdown == "" && table != "" {
			markdown, title = table, tableTitle(table)
		}
		for _, better := range []string{latex, words, indented(bundle["application/json"])} {
			if better != "" && isPlaceholder(text) {
				text = better
			}
		}
	}
	if markdown != "" {
		return transcript.Block{Kind: transcript.Display, Text: markdown, Meta: transcript.Meta{Title: title}}, true
	}
	return transcript.Block{Kind: transcript.Output, Text: text}, len(bundle) > 0
}

func indented(value json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Indent(&text, value, "", "  ") // without a value it stays empty
	return text.String()
}

// isPlaceholder reports whether text says nothing of its value, as <Styler at 0x7f…> does.
func isPlaceholder(text string) bool {
	return text == "" || strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">") && !strings.Contains(text, "\n")
}

func terminalText(text string) string { return transcript.Clean(bounded(text)) }

func plain(text string) string { return transcript.Inert(ansi.Strip(bounded(text))) }

func bounded(text string) string {
	cut := len(text) - maxText
	if cut <= 0 {
		return text
	}
	kept := fmt.Sprintf("%s\n… %d bytes left out …\n%s", text[:transcript.HeadLimit], cut, text[len(text)-transcript.TailLimit:])
	return strings.ToValidUTF8(kept, "")
}
