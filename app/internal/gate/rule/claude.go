package rule

import (
	"fmt"
	"strings"

	"workbench/app/config"
)

// Imported are the rules in Claude Code's settings.
type Imported struct {
	Deny, Ask []string
	// Unhonoured says what became of each rule that cannot be read here.
	Unhonoured []string
}

// Import keeps the rules that can be read. Any other gives way to a wider one that asks, if there is one.
func Import(files []config.ClaudeSettings) Imported {
	var all Imported
	for _, file := range files {
		keep := func(list *[]string, texts []string) {
			for _, text := range texts {
				_, err := Parse(text)
				if err == nil {
					*list = append(*list, text)
					continue
				}
				outcome := "it is left out"
				if wider, found := widen(text); found {
					all.Ask = append(all.Ask, wider)
					outcome = wider + " asks instead"
				}
				all.Unhonoured = append(all.Unhonoured, fmt.Sprintf("%s: %v; %s", config.WithTilde(file.Path), err, outcome))
			}
		}
		keep(&all.Deny, file.Deny)
		keep(&all.Ask, file.Ask)
	}
	return all
}

// widen makes a rule about all of a program or a tool, from one about some of its calls.
func widen(text string) (string, bool) {
	tool, specifier, _ := strings.Cut(strings.TrimSpace(text), "(")
	tool, _, _ = strings.Cut(tool, ":")
	wider := tool
	switch words := strings.FieldsFunc(specifier, func(r rune) bool { return strings.ContainsRune(" *:|;&<>)", r) }); {
	case toolsCalled(tool) == nil:
		return "", false
	case tool == "Bash" && len(words) > 0:
		wider = "Bash(" + words[0] + " *)"
	case tool == "MultiEdit" && specifier != "":
		wider = "Edit(" + specifier
	}
	_, err := Parse(wider)
	return wider, err == nil
}
