package composer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/modes/prompt"
	"workbench/transcript"
)

// maxImages is how many pasted images a composer keeps, for inputs that are recalled.
const maxImages = 20

// pasteImage types a label that stands for the clipboard's image.
func (c *Composer) pasteImage() {
	s := c.screen
	if !c.goesToModel(c.Input()) {
		s.Say("An image goes with a prompt: %s", s.ModeKey(modes.Prompt))
		return
	}
	s.Desktop.ClipboardImage(func(data []byte) {
		digest := sha256.Sum256(data)
		label := fmt.Sprintf("[image %x]", digest[:3])
		image, err := prompt.Attachment(label, data)
		if err != nil || image.Kind != transcript.Image {
			s.Say("The clipboard has no image that a model can take")
			return
		}
		c.images = slices.DeleteFunc(c.images, func(old transcript.Block) bool { return old.Meta.Name == label })
		c.images = append(c.images[max(len(c.images)-maxImages+1, 0):], image)
		c.Field.Replace(c.Field.Cursor(), c.Field.Cursor(), label+" ")
	})
}

func (c *Composer) goesToModel(typed app.Input) bool {
	in, command := c.screen.Session.Resolve(typed)
	if command != nil {
		return command.Queue == modes.Prompt
	}
	return in.Mode == modes.Prompt
}

// imagesIn are the pasted images whose labels are still in an input.
func (c *Composer) imagesIn(typed app.Input) (images []transcript.Block) {
	for _, image := range c.images {
		if strings.Contains(typed.Text, image.Meta.Name) && c.goesToModel(typed) {
			images = append(images, image)
		}
	}
	return images
}

// CopyReply copies the last reply, or with a number from 1, that code block of it.
func (c *Composer) CopyReply(fence int) {
	s := c.screen
	switch last := s.Snapshot.Last(isOwnReply); {
	case last == nil:
		s.Say("There is no reply to copy")
	case fence == 0:
		s.Desktop.Copy(strings.TrimSpace(last.Content()))
	default:
		if in, found := c.fence(fence - 1); found {
			s.Desktop.Copy(in.Text)
		}
	}
}
