package judge

import (
	"slices"
	"strings"
)

// Stem is the narrowest run of leading words that covers a part and its likely repeats, such as
// "go test". It is nil where no words would be narrow.
func (p Part) Stem() []string {
	const (
		withCommands = "git go cargo npm pnpm yarn bun pip pip3 uv poetry docker kubectl gh make just dotnet mvn gradle ruff terraform"
		withTarget   = "run exec compose mod tool pr issue repo api stash remote pip"
		checkers     = "pytest mypy pyright tsc eslint jest vitest gofmt golangci-lint mkdir touch"
	)
	words := p.Words
	plain := func(at int) bool { return at < len(words) && Known(words[at]) && !strings.HasPrefix(words[at], "-") }
	switch {
	case !plain(0) || p.Discards:
		return nil
	case listed(checkers, words[0]):
		return words[:1]
	case strings.HasPrefix(words[0], "python") && len(words) > 2 && words[1] == "-m" && listed("pytest unittest mypy", words[2]):
		return words[:3]
	case listed(withCommands, words[0]) && plain(1) && !listed(withTarget, words[1]):
		return words[:2]
	case listed(withCommands, words[0]) && plain(1) && plain(2) && !listed("python python3 node "+shells, words[2]):
		return words[:3]
	case slices.ContainsFunc(words, func(word string) bool { return !Known(word) || strings.Contains(word, "\n") }):
		return nil
	case len(words) == 1 && p.Level > Safe && !strings.Contains(words[0], "/"), words[len(words)-1] == "-":
		return nil // a bare name would cover all that the program can do, and "-" whatever is fed to it
	}
	return words
}

// Commands are the runs of words that may be a program with its arguments.
func (p Part) Commands() [][]string {
	commands := [][]string{p.Words}
	if p.Runs {
		words := strings.FieldsFunc(strings.Join(p.Words, " "), isSeparator)
		for i := 1; i < min(len(words), maxNesting); i++ {
			commands = append(commands, words[i:])
		}
	}
	return commands
}
