package slash

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"workbench/modes/prompt/tools"
)

var quotedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+=)?(?:"([^"]*)"|'([^']*)')|(\S+)`) })

// SplitWords honours quotes around a word or after NAME=. Unlike a shell, it leaves $, & and apostrophes alone.
func SplitWords(argument string) []string {
	var words []string
	for _, match := range quotedWord().FindAllStringSubmatch(argument, -1) {
		words = append(words, strings.Join(match[1:], ""))
	}
	return words
}

// CutWord splits the first word from an argument.
func CutWord(argument string) (word, rest string) {
	argument = strings.TrimSpace(argument)
	if end := strings.IndexFunc(argument, unicode.IsSpace); end >= 0 {
		return argument[:end], strings.TrimSpace(argument[end:])
	}
	return argument, ""
}

// Path makes a path that the user typed in dir absolute.
func Path(dir, typed string) string {
	path := tools.ExpandHome(typed)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
