package svg

import (
	"encoding/xml"
	"html"
	"strings"
)

// Words returns the text in a picture, a line for each piece. Comments count: matplotlib
// draws its letters as shapes, and says in a comment what they spell.
func Words(source string) string {
	decoder := newDecoder(source)
	var words strings.Builder
	inText := false
	for {
		token, err := decoder.Token()
		if err != nil {
			return strings.TrimSpace(words.String())
		}
		switch t := token.(type) {
		case xml.StartElement:
			inText = inText || t.Name.Local == "text"
			if t.Name.Local == "text" || inText && newElement(t).attributes["x"] != "" {
				words.WriteByte('\n')
			}
		case xml.EndElement:
			inText = inText && t.Name.Local != "text"
		case xml.Comment:
			if !inText {
				words.WriteString("\n" + html.UnescapeString(strings.TrimSpace(string(t))))
			}
		case xml.CharData:
			if inText {
				words.WriteString(asDrawn(string(t)))
			}
		}
	}
}

// asDrawn keeps only the spaces that a drawing has.
func asDrawn(text string) string {
	words := strings.Join(strings.Fields(text), " ")
	if words != "" && strings.HasPrefix(text, " ") {
		return " " + words
	}
	return words
}
