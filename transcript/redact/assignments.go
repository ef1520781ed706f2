package redact

import (
	"slices"
	"strings"
)

// longestValue bounds the look ahead from one name.
const longestValue = 4096

type assignment struct {
	name, value string
	secrecy     secrecy
	// variable is set for NAME=value as a shell or a .env file has it, where a bare value is no expression.
	variable bool
	// sign is = or :, where there is one. endsLine is set when nothing follows the value.
	sign, quote byte
	endsLine    bool
}

// judge finds the value that follows a position, and whether it is secret.
func (a *assignment) judge(text string, at int) (value Match, secret bool) {
	if a.secrecy = classify(a.name); a.secrecy == ordinary {
		return Match{}, false
	}
	value = a.read(text[:min(len(text), at+longestValue)], at)
	a.endsLine = value.End == len(text) || text[value.End] == '\n' || text[value.End] == '\r'
	return value, a.isSecret()
}

// read takes the value that follows a position.
func (a *assignment) read(text string, at int) Match {
	if !a.variable {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t"))
	}
	if strings.HasPrefix(text[at:], `\"`) {
		at++
	}
	if at < len(text) && (text[at] == '"' || text[at] == '\'') {
		a.quote = text[at]
		at++
	}
	for _, scheme := range []string{"Bearer ", "bearer ", "Basic ", "Token ", "token "} {
		at = len(text) - len(strings.TrimPrefix(text[at:], scheme))
	}
	stops := " \t\r\n\"'`\\,;&)}"
	if a.quote != 0 {
		stops = string(a.quote) + "\r\n"
	} else if a.variable {
		stops = " \t\r\n\"'`\\"
	}
	a.value = text[at:]
	if end := strings.IndexAny(a.value, stops); end >= 0 {
		a.value = strings.TrimSuffix(a.value[:end], `\`)
	}
	if a.quote == 0 && a.variable {
		// Before a comma or a bracket it is an argument in code.
		a.variable = !strings.HasSuffix(a.value, ",") && !strings.HasSuffix(a.value, ")")
		a.value = strings.TrimRight(a.value, ",;)")
	}
	return Match{Start: at, End: at + len(a.value)}
}

func (a *assignment) isSecret() bool {
	value, classes := a.value, classesOf(a.value)
	isConstant := classes&lower == 0 && classes&joiner != 0
	switch {
	case len(value) < 4 || isPlaceholder(value, a.quote) || isPath(value) || a.quote == 0 && a.isCode():
		return false
	case a.variable && a.name == "KEY": // as in KEY=VALUE, or a column's name
		return len(value) >= gram && mixed(value)
	case a.variable:
		return !isSetting(value) && (a.secrecy == password || len(value) >= gram)
	case classes&space != 0: // a passphrase, unless it reads as a message
		return a.secrecy == password && a.sign == '=' && classOf[value[0]] == lower && classes&other == 0 && !strings.Contains(value, "pass")
	case strings.Contains(value, "://"):
		return false
	case a.secrecy == someKey:
		// Most keys in code are names, hashes or ids. Hex counts only under a name written as a variable's.
		isHashLike := classes&letter != letter
		return len(value) >= shortestToken && mixed(value) && classesOf(strings.TrimRight(value, "="))&^(alphanumeric|joiner) == 0 && generated(value) &&
			(!isHashLike || classesOf(a.name)&lower == 0)
	case a.quote == 0 && a.secrecy == password && a.sign == ':' && classes == lower: // as in YAML
		return a.endsLine && len(value) >= 8 && !isSetting(value) && classesOf(a.name)&letter != letter && !strings.EqualFold(a.name, value)
	case a.quote == 0:
		return mixed(value) && (!isConstant || !strings.Contains(value, "_")) && (len(value) >= 8 || a.secrecy == password && len(value) >= gram)
	case a.secrecy == password:
		return mixed(value) || len(value) >= gram && !strings.Contains(strings.ToLower(a.name), strings.ToLower(value))
	}
	return !isConstant && (len(value) >= 8 && mixed(value) || len(value) >= 16 && classes&dot == 0)
}

// isPlaceholder reports whether a value only stands for a secret.
func isPlaceholder(value string, quote byte) bool {
	return strings.IndexByte("{<%[(", value[0]) >= 0 || value[0] == '$' && quote != '\'' ||
		strings.Contains(value, "${") || strings.Trim(value, "*x.") == ""
}

func isSetting(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "none", "null", "enabled", "disabled", "required", "optional":
		return true
	}
	return false
}

// isPath needs a folder in lower case, since base64 may begin with a slash too.
func isPath(value string) bool {
	folder, _, nested := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	return nested && (folder == "~" || folder == "." || folder == ".." ||
		value[0] == '/' && (folder == "Users" || len(folder) > 2 && classesOf(folder) == lower))
}

// isCode reports whether a bare value is a call, an index, a field, a number or the name of something.
func (a *assignment) isCode() bool {
	value := a.value
	if a.variable {
		field := value[strings.LastIndexByte(value, '.')+1:]
		return strings.ContainsAny(value[len(value)-1:], "([]") || field != value && strings.EqualFold(field, a.name)
	}
	// From its first digit to its last, a name has one short number, as in Uint8Array.
	number := strings.TrimFunc(value, func(r rune) bool { return r < '0' || r > '9' })
	isField := strings.Contains(value, ".") && len(number) <= 5
	// Its words are longer than the runs of one case in a generated value.
	isCamelCase := classesOf(value)&letter == letter && len(number) <= 5 && len(value) >= 4*capitals(value) && len(value) < 32
	isType := slices.Contains([]string{"8", "16", "32", "64", "128", "256", "512"}, number)
	isHex := strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x") && len(value) < 20
	return strings.ContainsAny(value, "([<{") || isField || isType || isHex || isCamelCase && a.secrecy != password ||
		a.sign == '=' && strings.TrimRight(value, "12") == "password"
}

// capitals counts the runs of capital letters.
func capitals(text string) (runs int) {
	for i := 0; i < len(text); i++ {
		if end := skip(text, i, upper); end > i {
			runs, i = runs+1, end
		}
	}
	return runs
}
