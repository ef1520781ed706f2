package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ServerOptions explains the options that ServerSettings reads.
const ServerOptions = "After NEW, add takes -e KEY=VALUE for a variable and -H 'HEADER: VALUE' for a header."

// ServerSettings reads options, and then a URL with more options, or a command with its arguments.
func ServerSettings(name string, words []string) (pairs [][2]string, err error) {
	set := func(value any, setting ...string) {
		pairs = append(pairs, [2]string{ServerKey(name, setting...), Literal(value)})
	}
	hasURL := false
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case word == "--":
		case strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://"):
			set(word, "url")
			hasURL = true
		case !strings.HasPrefix(word, "-") && !hasURL:
			set(word, "command")
			if len(words) > 1 {
				set(words[1:], "args")
			}
			return pairs, nil
		case len(words) > 1 && (word == "-e" || word == "--env") && strings.Contains(words[1], "="):
			words = words[1:]
			variable, value, _ := strings.Cut(words[0], "=")
			set(value, "env", variable)
		case len(words) > 1 && (word == "-H" || word == "--header") && strings.Contains(words[1], ":"):
			words = words[1:]
			header, value, _ := strings.Cut(words[0], ":")
			set(strings.TrimSpace(value), "headers", header)
		default:
			return nil, fmt.Errorf("%s is out of place. %s", word, ServerOptions)
		}
	}
	if !hasURL {
		return nil, errors.New("after the name comes a URL, or a command with its arguments")
	}
	return pairs, nil
}

// ServerName is a package's name without its scope, its version and the words that all servers have.
func ServerName(pkg string) string {
	scope, name := path.Split(pkg)
	if end := strings.IndexAny(name, "@=<>["); end > 0 {
		name = name[:end]
	}
	parts := slices.DeleteFunc(strings.Split(name, "-"), func(part string) bool { return part == "mcp" || part == "server" })
	return cmp.Or(strings.Join(parts, "-"), strings.Trim(scope, "@/"), name)
}
