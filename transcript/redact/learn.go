package redact

import (
	"slices"
	"strings"
)

// Secret is a value to withhold, with the reason for the user.
type Secret struct{ Value, Why string }

// InEnviron lists the values of the secret-named variables among NAME=VALUE pairs, and the passwords in URLs.
func InEnviron(environ []string) (secrets []Secret) {
	for _, pair := range environ {
		name, text, _ := strings.Cut(pair, "=")
		for _, value := range inVariable(name, text) {
			if distinctive(value) {
				secrets = append(secrets, Secret{value, "the variable " + name})
			}
		}
	}
	return secrets
}

// inVariable lists what is secret in a variable's text: all of it, or the password in an address.
func inVariable(name, text string) (values []string) {
	if (value{text: text, name: name, secrecy: classify(name), place: variable}).isSecret() {
		return []string{text}
	}
	if strings.ContainsAny(text, "@=") {
		for _, m := range byRule(text) {
			values = append(values, text[m.Start:m.End])
		}
	}
	return values
}

// InDotenv lists every value that a .env file gives a secret's name. Such a file holds the real ones,
// so even a plain word counts.
func InDotenv(name, text string) (secrets []Secret) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		sign := strings.IndexAny(line, "=:")
		if sign < 0 || line[0] == '#' {
			continue
		}
		variable := strings.TrimSpace(line[:sign])
		for _, value := range inVariable(variable, dotenvValue(strings.TrimSpace(line[sign+1:]))) {
			if len(value) >= Shortest {
				secrets = append(secrets, Secret{value, variable + " in " + name})
			}
		}
	}
	return append(secrets, Evident(text)...)
}

func dotenvValue(text string) string {
	if isQuote(byteAt(text, 0)) {
		quoted := text[1:quoteEnd(text, 1, text[0])]
		return strings.ReplaceAll(quoted, `\`+text[:1], text[:1])
	}
	text, _, _ = strings.Cut(strings.ReplaceAll(text, "\t#", " #"), " #")
	return strings.TrimSpace(text)
}

// Candidates lists all that the rules find in text, once each.
func Candidates(text string) (secrets []Secret) {
	// A log may hold a token on every line. Those past the limit are still withheld where they are named.
	const mostBytes = 16 << 10
	seen := map[string]bool{}
	total := 0
	for _, m := range byRule(text) {
		if value := text[m.Start:m.End]; total < mostBytes && !seen[value] {
			seen[value] = true
			total += len(value)
			secrets = append(secrets, Secret{strings.Clone(value), m.Why})
		}
	}
	return secrets
}

// Typed lists the secrets in what the user typed that can be withheld wherever else they turn up.
func Typed(text string) []Secret {
	return slices.DeleteFunc(Candidates(text), func(s Secret) bool { return !distinctive(s.Value) })
}

// Evident is Typed for output and files. They are full of examples, so a value made of words alone does not count.
func Evident(text string) []Secret {
	return slices.DeleteFunc(Candidates(text), func(s Secret) bool { return !Unguessable(s.Value) })
}

// Unguessable reports whether a value looks generated, or chosen as a password.
func Unguessable(value string) bool {
	return len(value) >= 8 && !isStandIn(value) && (random(value) || chosen(value))
}

// distinctive is false for a value such as "postgres", which also occurs as an ordinary word.
func distinctive(value string) bool {
	return len(value) >= 10 || len(value) >= Shortest && mixed(value) || len(value) >= 8 && (classesOf(value)&^lower != 0 || random(value))
}
