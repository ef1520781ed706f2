package code

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const tracebackTitle = "  Traceback (most recent call last)"

// tracebackText joins the parts of a kernel's traceback. Of IPython's, the user's own frames stay as they are.
func tracebackText(parts []string) string {
	libraryFrame := regexp.MustCompile(`^File (.*(/(site|dist)-packages/|/lib/python3\.\d+t?/)\S+|\S+\.(pyx|pxi)):\d+(, in [^(\n]+)?`)
	var kept []string
	inLibrary := false
	for i, part := range parts {
		text := ansi.Strip(part)
		place := libraryFrame.FindString(text)
		if inLibrary && place == "" {
			kept = append(kept, "")
		}
		inLibrary = place != ""
		switch {
		case inLibrary:
			part = briefFrame(place, text)
		case i == 0 && len(text) > 20 && strings.Trim(text, "-") == "":
			continue
		case !strings.Contains(text, "\n"):
			// Its padding matched the rule of dashes.
			if class, rest, found := strings.Cut(part, tracebackTitle); found {
				part = strings.TrimRight(class, " ") + tracebackTitle + rest
			}
		}
		kept = append(kept, part)
	}
	return strings.Join(kept, "\n")
}

// briefFrame is what plain Python shows of a frame: where it is, and the line that ran.
func briefFrame(place, frame string) string {
	faint := ansi.Style{}.Faint().Styled
	for line := range strings.SplitSeq(frame, "\n") {
		if numbered, ran := strings.CutPrefix(strings.TrimLeft(line, "-"), "> "); ran && !strings.Contains(line, "Could not get source") {
			_, source, _ := strings.Cut(strings.TrimSpace(numbered), " ")
			return faint(place) + "\n" + faint("    "+strings.TrimSpace(source))
		}
	}
	return faint(place)
}
