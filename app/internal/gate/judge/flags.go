package judge

import (
	"slices"
	"strings"
)

// arguments are a program's words, taken apart as getopt does.
type arguments struct {
	flags    []flag
	operands []string
	// unsure is set when a word that is not known may be a flag.
	unsure bool
}

type flag struct{ name, value string }

// parse takes words apart. valued lists the flags that take a value. With inOrder, the flags end at
// the first operand, as they do for a program that runs another.
func parse(words []string, valued string, inOrder bool) arguments {
	var args arguments
	for i := 0; i < len(words); i++ {
		word := words[i]
		next := func() string {
			i++
			if i >= len(words) {
				return ""
			}
			args.unsure = args.unsure || words[i] == anyWords
			return words[i]
		}
		switch {
		case word == "--":
			// After a flag it may be that flag's value, and end nothing.
			args.unsure = args.unsure || i > 0 && strings.HasPrefix(words[i-1], "-") && !Known(strings.Join(words[i:], ""))
			args.operands = append(args.operands, words[i+1:]...)
			return args
		case strings.HasPrefix(word, "--"):
			name, value, attached := strings.Cut(word, "=")
			if !attached && listed(valued, name) {
				value = next()
			}
			args.unsure = args.unsure || !Known(name)
			args.flags = append(args.flags, flag{name, value})
		case strings.HasPrefix(word, "-") && word != "-":
			for at, letter := range word[1:] {
				short := flag{name: "-" + string(letter)}
				args.unsure = args.unsure || !Known(short.name)
				if !listed(valued, short.name) {
					args.flags = append(args.flags, short)
					continue
				}
				short.value = word[at+2:]
				if short.value == "" {
					short.value = next()
				}
				args.flags = append(args.flags, short)
				break
			}
		default:
			args.unsure = args.unsure || strings.HasPrefix(word, unknown)
			if inOrder {
				args.operands = words[i:]
				return args
			}
			args.operands = append(args.operands, word)
		}
	}
	return args
}

// possibleFlags reads each word by itself, so that no flag can hide as the value of another.
func possibleFlags(words []string, valued string) arguments {
	var args arguments
	for _, word := range words {
		args.flags = append(args.flags, parse([]string{word}, valued, false).flags...)
	}
	return args
}

// mayBe reports whether the flag is one of a list, or short for one: most programs take any start of
// a long flag.
func (f flag) mayBe(list string) bool {
	for name := range strings.FieldsSeq(list) {
		if name == f.name || strings.HasPrefix(f.name, "--") && strings.HasPrefix(name, f.name) {
			return true
		}
	}
	return false
}

// find returns the first flag that may be one of a list, or "".
func (a arguments) find(list string) string {
	if at := slices.IndexFunc(a.flags, func(f flag) bool { return f.mayBe(list) }); at >= 0 {
		return a.flags[at].name
	}
	return ""
}

func (a arguments) has(list string) bool { return a.find(list) != "" }

// beyond returns the first flag that is not exactly one of a list, or "".
func (a arguments) beyond(list string) string {
	if at := slices.IndexFunc(a.flags, func(f flag) bool { return !listed(list, f.name) }); at >= 0 {
		return a.flags[at].name
	}
	return ""
}

func (a arguments) values(list string) []string {
	var values []string
	for _, f := range a.flags {
		if f.mayBe(list) {
			values = append(values, f.value)
		}
	}
	return values
}
