package repomap

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// language says how a definition begins. Lines are judged one at a time, which is rough but fast.
type language struct {
	extensions string
	// keywords come before a defined name, perhaps after modifiers.
	keywords []string
	// values are keywords that count only at the left margin.
	values []string
	// depth is the most indentation that a definition may have. A tab counts as 4.
	depth int
	// bare is set where a function has no keyword: it is a name before "(" on a line that opens a body.
	bare bool
}

func languages() map[string]*language {
	words := strings.Fields
	byExtension := map[string]*language{}
	for _, l := range []*language{
		{".go", words("func type"), words("var const"), 0, false},
		{".py .pyi", words("def class"), nil, 4, false},
		{".rs", words("fn struct enum trait union type macro_rules"), words("const static"), 4, false},
		{".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte", words("function class interface enum type namespace"), words("const let"), 4, true},
		{".c .h .cc .cpp .cxx .hh .hpp .m .mm .cu", words("struct class enum union namespace"), nil, 0, true},
		{".java .cs .dart .groovy", words("class interface enum record struct mixin"), nil, 8, true},
		{".kt .kts .scala", words("fun def class interface object trait typealias"), nil, 4, false},
		{".swift", words("func class struct enum protocol actor typealias"), nil, 4, false},
		{".rb", words("def class module"), nil, 6, false},
		{".php", words("function class interface trait enum"), nil, 4, false},
		{".ex .exs", words("def defp defmodule defmacro"), nil, 2, false},
		{".lua .jl", words("function struct macro module"), nil, 0, false},
		{".sh .bash .zsh", words("function"), nil, 0, true},
		{".pl .pm", words("sub package"), nil, 0, false},
		{".zig", words("fn"), words("const"), 4, false},
		{".proto", words("message service enum rpc"), nil, 4, false},
	} {
		for extension := range strings.FieldsSeq(l.extensions) {
			byExtension[extension] = l
		}
	}
	return byExtension
}

var (
	modifiers = []string{
		"export", "default", "declare", "async", "pub", "unsafe", "extern", "public", "private", "protected", "internal", "static",
		"final", "abstract", "sealed", "open", "override", "partial", "data", "case", "suspend", "inline", "local", "typedef", "const",
	}
	statements = []string{"if", "else", "for", "foreach", "while", "switch", "catch", "return", "do", "try", "new", "await", "using", "lock", "function", "async", "throw"}
)

// definedName is the name that a line defines, or nil.
func (l *language) definedName(line []byte) []byte {
	text := bytes.TrimLeft(line, " \t")
	margin := line[:len(line)-len(text)]
	if len(margin) > l.depth || len(margin)+3*bytes.Count(margin, []byte("\t")) > l.depth {
		return nil
	}
	for rest := text; ; {
		var word []byte
		word, rest = cutWord(rest)
		if slices.Contains(l.keywords, string(word)) {
			// In C, "struct x *f(void)" defines f, and "struct x y;" nothing.
			if !l.bare || l.depth > 0 || !bytes.ContainsAny(text, "(;=") {
				return nameAfterKeyword(rest)
			}
			break
		}
		if next, _ := cutWord(rest); len(margin) == 0 && slices.Contains(l.values, string(word)) && !slices.Contains(l.keywords, string(next)) {
			if len(next) == 0 || bytes.Contains(rest, []byte("require(")) {
				return nil
			}
			return next
		}
		if !slices.Contains(modifiers, string(word)) {
			break
		}
		rest = skipGroup(rest, '(', ')') // pub(crate)
	}
	if l.bare {
		return bareFunction(text, len(margin) > 0)
	}
	return nil
}

func nameAfterKeyword(rest []byte) []byte {
	// A receiver or type parameters may come first, and a module before a dot.
	name, rest := cutWord(skipGroup(skipGroup(bytes.TrimLeft(rest, "*! "), '(', ')'), '<', '>'))
	for len(name) > 0 && len(rest) > 1 && (rest[0] == '.' || rest[0] == ':') && isWordByte(rest[1]) {
		name, rest = cutWord(rest[1:])
	}
	if len(name) == 0 {
		return nil
	}
	return name
}

func bareFunction(text []byte, indented bool) []byte {
	head, _, isCall := bytes.Cut(text, []byte("("))
	first, _ := cutWord(text)
	text = bytes.TrimRight(text, " \t\r\n")
	head = bytes.TrimRight(head, " ")
	if !isCall || len(first) == 0 || bytes.ContainsAny(head, "=.\"'") || bytes.HasSuffix(text, []byte(";")) ||
		string(first) != "async" && slices.Contains(statements, string(first)) {
		return nil
	}
	opensBody := bytes.HasSuffix(text, []byte("{")) && !bytes.Contains(text, []byte("=>")) && !bytes.Contains(text, []byte("({"))
	if indented && !opensBody && !slices.Contains(modifiers, string(first)) {
		return nil
	}
	start := len(head)
	for start > 0 && isWordByte(head[start-1]) {
		start--
	}
	if name := head[start:]; len(name) > 0 && !slices.Contains(statements, string(name)) && !bytes.Contains(text, []byte("=>")) {
		return name
	}
	return nil
}

func cutWord(text []byte) (word, rest []byte) {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end], bytes.TrimLeft(text[end:], " \t")
}

func skipGroup(text []byte, opening, closing byte) []byte {
	if len(text) > 0 && text[0] == opening {
		_, text, _ = bytes.Cut(text, []byte{closing})
	}
	return bytes.TrimLeft(text, " \t")
}

func isWordByte(b byte) bool { return b|0x20-'a' < 26 || b-'0' < 10 || b == '_' || b >= 0x80 }

// isPeripheral reports whether a file is a test, an example or someone else's code, by its path in the tree.
func isPeripheral(path string) bool {
	for part := range strings.SplitSeq(strings.ToLower(path), "/") {
		stem := strings.TrimSuffix(part, filepath.Ext(part))
		if slices.Contains([]string{"test", "tests", "testdata", "__tests__", "spec", "examples", "vendor", "node_modules", "third_party"}, stem) ||
			strings.HasPrefix(stem, "test_") || slices.ContainsFunc([]string{"_test", ".test", ".spec", "_spec", ".min", ".pb"}, func(s string) bool { return strings.HasSuffix(stem, s) }) {
			return true
		}
	}
	return false
}
