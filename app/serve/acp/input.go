package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/app"
	"workbench/modes"
	"workbench/modes/prompt"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// inputOf makes one input of the parts of an editor's prompt.
func inputOf(session *app.Session, mode modes.Name, content []sdk.ContentBlock) (app.Input, error) {
	d := draft{Input: app.Input{Mode: mode}, dir: session.Dir(), isPrompt: mode == modes.Prompt}
	if len(content) > 0 && content[0].Text != nil {
		resolved, command := session.Resolve(app.Input{Mode: mode, Text: content[0].Text.Text})
		d.isPrompt = command == nil && resolved.Mode == modes.Prompt
	}
	for _, part := range content {
		if err := d.add(part); err != nil {
			return app.Input{}, err
		}
	}
	if strings.TrimSpace(d.Text) == "" && len(d.Attachments) > 0 {
		d.Text = "See the image."
		d.Pasted = nil
	}
	return d.Input, nil
}

type draft struct {
	app.Input
	dir string
	// isPrompt is false for a cell or a command, in which a file stands for its path.
	isPrompt bool
}

func (d *draft) add(part sdk.ContentBlock) error {
	switch {
	case part.Text != nil:
		d.addText(part.Text.Text)
	case part.Image != nil:
		return d.attachEncoded("image", part.Image.Data)
	case part.ResourceLink != nil:
		d.addLink(part.ResourceLink.Uri)
	case part.Resource != nil && part.Resource.Resource.TextResourceContents != nil:
		resource := part.Resource.Resource.TextResourceContents
		return d.attach(d.addName(resource.Uri), []byte(resource.Text))
	case part.Resource != nil && part.Resource.Resource.BlobResourceContents != nil:
		resource := part.Resource.Resource.BlobResourceContents
		return d.attachEncoded(d.addName(resource.Uri), resource.Blob)
	default:
		return errors.New("a prompt takes text, images and files, and nothing else")
	}
	return nil
}

// addText takes only the first line as typed. An editor does not say what was pasted, and a reference can run a command.
func (d *draft) addText(text string) {
	if !strings.Contains(d.Text, "\n") {
		first, _, _ := strings.Cut(text, "\n")
		d.Text += first
		text = text[len(first):]
	}
	d.addInert(text)
}

func (d *draft) addInert(text string) {
	if text != "" && d.isPrompt {
		d.Pasted = append(d.Pasted, transcript.Span{Start: len(d.Text), End: len(d.Text) + len(text)})
	}
	d.Text += text
}

// addLink mentions a file as the user would, so that it is attached within the same limits.
func (d *draft) addLink(uri string) {
	name, isFile := d.nameOf(uri)
	if !isFile || !d.isPrompt || strings.ContainsAny(name, "\"\n") {
		d.addInert(name)
		return
	}
	if strings.TrimRight(d.Text, " \n") == d.Text && d.Text != "" {
		d.Text += " "
	}
	d.Text += `@"` + name + `"`
}

func (d *draft) addName(uri string) string {
	name, _ := d.nameOf(uri)
	d.addInert(name)
	return name
}

func (d *draft) nameOf(uri string) (name string, isFile bool) {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri, false
	}
	return tools.Shorten(d.dir, address.Path), true
}

func (d *draft) attachEncoded(name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return d.attach(name, data)
}

func (d *draft) attach(name string, data []byte) error {
	if !d.isPrompt {
		return nil
	}
	block, err := prompt.Attachment(name, data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	d.Attachments = append(d.Attachments, block)
	return nil
}
