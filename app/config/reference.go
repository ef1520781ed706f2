package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// topSection names the settings that stand before any [section].
const topSection = "general"

func (s setting) section() string {
	if len(s.key) == 1 {
		return topSection
	}
	return s.key[0]
}

// Sections lists the sections of the settings.
func Sections() []string {
	sections := []string{topSection}
	for _, s := range table() {
		if !slices.Contains(sections, s.section()) {
			sections = append(sections, s.section())
		}
	}
	return sections
}

// Keys lists the keys of a section's settings, or with no section, of all.
func Keys(section string) []string {
	var keys []string
	for _, s := range inSection(section) {
		keys = append(keys, s.key.String())
	}
	return keys
}

// inSection lists a section's settings, each table's own before those of the tables in it.
func inSection(section string) []setting {
	rows := slices.DeleteFunc(slices.Clone(table()), func(s setting) bool { return section != "" && s.section() != section })
	slices.SortStableFunc(rows, func(a, b setting) int { return slices.Compare(a.key[:len(a.key)-1], b.key[:len(b.key)-1]) })
	return rows
}

func (s setting) defaultLiteral() string {
	value, err := s.parse(s.tags.Get("default"))
	if err != nil {
		value = reflect.Zero(s.kind)
	}
	return Literal(value.Interface())
}

func (s setting) explanation() string {
	if s.tags.Get("choices") != "" {
		return fmt.Sprintf("%s (%s)", s.tags.Get("help"), s.takes())
	}
	return s.tags.Get("help")
}

// Template is a settings file that explains every setting and changes none. A section narrows it.
func Template(section string) (string, error) {
	sections := Sections()
	section = strings.ToLower(strings.Trim(section, "[]"))
	if slices.Contains(sections, section) {
		sections = []string{section}
	} else if section != "" {
		return "", fmt.Errorf("there is no section %q; the sections are %s", section, strings.Join(sections, ", "))
	}
	var text strings.Builder
	text.WriteString("## Each setting shows its default. To change one, take away the # before it.\n")
	var header key
	for _, section := range sections {
		for _, s := range inSection(section) {
			if parent := s.key[:len(s.key)-1]; !slices.Equal(parent, header) {
				header = parent
				if slices.Contains(header, anyName) {
					fmt.Fprintf(&text, "\n# [%s]\n", header)
				} else {
					fmt.Fprintf(&text, "\n[%s]\n", header)
				}
			}
			fmt.Fprintf(&text, "\n## %s\n# %s\n", s.explanation(), assignmentText(header, s.key, s.defaultLiteral()))
		}
	}
	return text.String(), nil
}

// Reference is the table of settings as markdown, with a heading for each section.
func Reference() string {
	var text strings.Builder
	escape := strings.NewReplacer("|", `\|`, "<", `\<`)
	for _, section := range Sections() {
		fmt.Fprintf(&text, "\n## %s\n\n| Key | Default | Meaning |\n|---|---|---|\n", section)
		for _, s := range inSection(section) {
			fmt.Fprintf(&text, "| `%s` | `%s` | %s |\n", s.key, s.defaultLiteral(), escape.Replace(s.explanation()))
		}
	}
	return text.String()[1:]
}
