package notebook

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
)

const (
	// newestMinor is the newest version of nbformat 4 that is known here.
	newestMinor = 5

	backgroundSource = "!# background output"
	// scriptMagic holds a command that IPython's ! cannot: one of several lines, or a background job.
	scriptMagic = "%%bash --no-raise-error\n"
	exitLine    = "[exit %d]\n"
)

// Kernel is what runs a notebook's cells.
type Kernel struct{ Name, Language string }

// Notebook writes exchanges in nbformat 4.5.
func Notebook(groups []transcript.Group, kernel Kernel) []byte {
	f := file{Cells: []cell{}, Major: 4, Minor: newestMinor}
	f.Metadata.Kernelspec, f.Metadata.Language.Name = &kernelspec{kernel.Name, kernel.Language, kernel.Name}, kernel.Language
	for i, group := range withModelCells(groups) {
		head := group.Head()
		c := cell{Type: "markdown", ID: fmt.Sprintf("cell-%d", i+1), Source: lines(head.Text)}
		c.Metadata.Pinned = flag(head.Pinned)
		c.Metadata.Skipped = flag(head.Private)
		parts := group
		switch head.Kind {
		case transcript.Note:
		case transcript.Prompt:
			w := dialogWriter{image: c.attach}
			c.Metadata.Prompt = true
			c.Source = lines(w.write(group))
			parts = w.parts
		default:
			c.fillCode(group, kernel)
		}
		for n, b := range parts {
			if b.Hidden {
				c.Metadata.HiddenParts = append(c.Metadata.HiddenParts, n)
			}
		}
		f.Cells = append(f.Cells, c)
	}
	return encode(f, " ")
}

// withModelCells adds a cell after a turn for each piece of code that the model ran, since later
// cells may build on it. Its outputs stay in the turn, but for an error.
func withModelCells(groups []transcript.Group) (all []transcript.Group) {
	for _, group := range groups {
		all = append(all, group)
		for child := range group.Children() {
			call := child.Head()
			cellOf := func(code string, outcome transcript.Outcome) transcript.Group {
				return transcript.Group{{Kind: transcript.Code, Text: code, Outcome: outcome, Private: call.Withheld, Meta: transcript.Meta{Language: call.Meta.Language}}}
			}
			for _, code := range call.Delegated {
				all = append(all, cellOf(code, transcript.Outcome{}))
			}
			if call.Meta.Ran != "" {
				cell := cellOf(call.Meta.Ran, call.Outcome)
				for _, b := range child {
					if b.Kind == transcript.Error && b.Meta.Name != "" {
						cell = append(cell, b)
					}
				}
				all = append(all, cell)
			}
		}
	}
	return all
}

func (c *cell) attach(image *transcript.Block) string {
	if c.Attachments == nil {
		c.Attachments = map[string]Bundle{}
	}
	name := fmt.Sprintf("image-%d", len(c.Attachments)+1)
	c.Attachments[name] = Bundle{image.Meta.MIME: encode(image.Meta.Data, "")}
	return "attachment:" + name
}

func (c *cell) fillCode(group transcript.Group, kernel Kernel) {
	head := group.Head()
	outputs := group[1:]
	c.Type = "code"
	c.Count = json.RawMessage("null")
	c.Outputs = []output{}
	switch head.Kind {
	case transcript.Output:
		c.Source, outputs = backgroundSource, group
	case transcript.Shell:
		c.Source = "!" + c.Source
		if strings.Contains(head.Text, "\n") || strings.HasSuffix(strings.TrimSpace(head.Text), "&") {
			c.Source = lines(scriptMagic + head.Text)
		}
	}
	for _, b := range outputs {
		c.Outputs = append(c.Outputs, outputOf(b))
	}
	if head.Kind == transcript.Shell && head.Exit != 0 {
		c.Outputs = append(c.Outputs, output{Type: "stream", Name: "stderr", Text: new(lines(fmt.Sprintf(exitLine, head.Exit)))})
	}
	// A run of the whole notebook must get past what failed, and must not start what had to be
	// stopped, what killed the kernel, or what is for another kernel.
	foreign := head.Kind == transcript.Code && !strings.EqualFold(kernel.Language, head.Meta.Language) && head.Meta.Language != "" ||
		head.Kind != transcript.Code && kernel.Language != "python"
	switch failed := head.Kind == transcript.Code && head.State == transcript.Failed; {
	case foreign || head.State == transcript.Interrupted || failed && group.Unfit():
		c.Metadata.Tags = []string{skipTag}
	case failed || head.Kind == transcript.Code && (strings.Contains(head.Text, "input(") || strings.Contains(head.Text, "getpass(")):
		c.Metadata.Tags = []string{failsTag}
	}
}

func outputOf(b *transcript.Block) output {
	rich := output{Type: "display_data", Metadata: json.RawMessage("{}"), Data: Bundle{"text/plain": encode(lines(b.Text), "")}}
	switch {
	case b.Kind == transcript.Error:
		traceback := strings.Split(strings.TrimRight(b.Text, "\n"), "\n")
		message := strings.TrimPrefix(ansi.Strip(traceback[len(traceback)-1]), b.Meta.Name+": ")
		return output{Type: "error", Exception: &b.Meta.Name, Message: &message, Traceback: traceback}
	case b.Kind == transcript.Image:
		rich.Data[b.Meta.MIME] = encode(b.Meta.Data, "")
	case b.Kind == transcript.Display:
		rich.Data["text/markdown"] = rich.Data["text/plain"]
	case b.Meta.Stream == "stderr":
		return output{Type: "stream", Name: "stderr", Text: new(lines(b.Text))}
	case b.Meta.Stream != "result" && b.Meta.Stream != "display":
		return output{Type: "stream", Name: "stdout", Text: new(lines(b.Text))}
	}
	if b.Meta.Stream == "result" {
		rich.Type = "execute_result"
		rich.Count = json.RawMessage("null")
	}
	return rich
}
