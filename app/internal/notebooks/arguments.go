package notebooks

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"workbench/app/slash"
)

var numbersWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(,?#?(\d+|last)(-#?(\d+|last))?)+,?$`) })

// saveArguments is what /save was asked for.
type saveArguments struct {
	path  string
	flags []string
	// numbers are exchanges and ranges, and result the exchange after --for. Either may be empty.
	numbers, result string
}

func (a saveArguments) has(flag string) bool { return slices.Contains(a.flags, flag) }

// splitArgument leaves the spaces of a path as they are, unless something stands in quotes.
func splitArgument(argument string) []string {
	if hasQuotes(argument) {
		return slash.SplitWords(argument)
	}
	return strings.Split(argument, " ")
}

func hasQuotes(argument string) bool {
	return slices.ContainsFunc(strings.Split(argument, " "), func(word string) bool { return strings.IndexAny(word, `"'`) == 0 })
}

// parseSave reads PATH [N…] [--results] [--for N] [--all] [--force].
func (n *Notebooks) parseSave(argument string) (a saveArguments, err error) {
	words := splitArgument(argument)
	if at := slices.IndexFunc(words, func(word string) bool { return word == "--for" || strings.HasPrefix(word, "--for=") }); at >= 0 {
		_, a.result, _ = strings.Cut(words[at], "=")
		end := at + 1
		for ; a.result == "" && end < len(words); end++ {
			a.result = words[end]
		}
		if !numbersWord().MatchString(a.result) {
			return a, errors.New("--for takes the number of the exchange whose result you want")
		}
		words = slices.Delete(words, at, end)
	}
	// Numbers follow the path, among the flags.
	pathAt := slices.IndexFunc(words, func(word string) bool { return word != "" && !strings.HasPrefix(word, "--") })
	unparted := slices.Clone(words)
	for last := len(words) - 1; last > pathAt; last-- {
		if word := words[last]; numbersWord().MatchString(word) || word == "" {
			a.numbers = strings.TrimSpace(word + " " + a.numbers)
			words = slices.Delete(words, last, last+1)
		} else if !strings.HasPrefix(word, "--") {
			break
		}
	}
	known := []string{"--results", "--for", "--all", "--force"}
	a.path, a.flags, err = n.pathAndFlags(words, known...)
	if err != nil {
		return a, err
	}
	// Numbers that cannot be exchanges end a name that is still open, as in /save report 2024.
	if isOpen := filepath.Ext(a.path) == "" && !hasQuotes(argument); isOpen && a.numbers != "" {
		if _, unknown := slash.Exchanges(n.opts.Host.Log().Snapshot(), a.numbers); unknown != nil || a.result != "" {
			a.numbers = ""
			a.path, a.flags, err = n.pathAndFlags(unparted, known...)
		}
	}
	if a.numbers != "" && a.result != "" {
		return a, errors.New("--for chooses the cells itself: give it or numbers, not both")
	}
	if filepath.Ext(a.path) == "" {
		a.path += ".ipynb"
	}
	return a, err
}
