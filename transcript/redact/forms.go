package redact

import "strings"

// form is a way to write a secret. read is given the place of its sign, and the place after it.
type form struct {
	sign string
	read func(text string, sign, after int) (value Match, secret bool)
}

var forms = [...]form{
	{"=", afterSign}, {":", afterSign}, {"://", urlPassword}, {" --", afterName},
	{"%env ", afterName}, {"setenv ", afterName}, {"ENV ", afterName}, {"x ", afterExport}, {"setdefault(", afterArgument},
	{"password ", afterWord}, {"password>", afterWord}, {" -u ", userPassword}, {" --user ", userPassword},
	{" -p", passwordFlag}, {" -a ", passwordFlag}, {" -P ", passwordFlag}, {" -w ", passwordFlag},
	{"hooks.slack.com/services/", webhook}, {"discord.com/api/webhooks/", webhook},
}

// assignments finds the values given to secret names (NAME=value, "name": "value", --name value),
// and the passwords in URLs.
func assignments(text string) (matches []Match) {
	for _, form := range forms {
		for at := 0; ; at++ {
			i := strings.Index(text[at:], form.sign)
			if i < 0 {
				break
			}
			at += i
			value, secret := form.read(text, at, at+len(form.sign))
			if secret {
				matches = append(matches, value)
			}
			// Reading a long value again for each sign in it would take quadratic time.
			if secret || value.End-value.Start > longestName {
				at = value.End - 1
			}
		}
	}
	return matches
}

func afterSign(text string, sign, after int) (Match, bool) {
	switch text[sign:min(len(text), sign+2)] {
	case "==", "::", ":/":
		return Match{}, false
	case ":=", "=>":
		after++
	}
	start, end := nameBefore(text, sign)
	a := assignment{name: text[start:end], sign: text[sign]}
	a.variable = a.sign == '=' && end == sign && classesOf(a.name)&lower == 0 && !strings.HasSuffix(text[:start], "(")
	return a.judge(text, after)
}

// afterName reads `name value`.
func afterName(text string, _, after int) (Match, bool) {
	end := skip(text, after, word)
	if !strings.HasPrefix(text[end:], " ") || strings.HasPrefix(text[end:], " -") {
		return Match{}, false
	}
	a := assignment{name: text[after:end]}
	a.variable = classesOf(a.name)&lower == 0
	return a.judge(text, end+1)
}

// afterExport reads fish's `set -gx NAME value`.
func afterExport(text string, sign, after int) (Match, bool) {
	if !strings.HasSuffix(text[:skipBack(text, sign, letter)], "set -") {
		return Match{}, false
	}
	return afterName(text, sign, after)
}

// afterArgument reads `"name", "value"`.
func afterArgument(text string, _, after int) (Match, bool) {
	comma := strings.IndexByte(text[after:min(len(text), after+longestName)], ',')
	if comma < 0 {
		return Match{}, false
	}
	return afterSign(text, after+comma, after+comma+1)
}

// afterWord reads a password as .netrc and XML have it.
func afterWord(text string, _, after int) (Match, bool) {
	end := min(len(text), after+longestName)
	if tag := strings.Index(text[after:end], "</"); tag >= 0 {
		end = after + tag
	}
	a := assignment{name: "password"}
	value, secret := a.judge(text[:end], after)
	return value, secret && mixed(a.value) && classesOf(a.value)&dot == 0
}

// userPassword reads curl's user:password, but not docker's user:group.
func userPassword(text string, sign, after int) (Match, bool) {
	const reach = 300
	user := skip(text, skip(text, after, other), word)
	if !strings.HasPrefix(text[user:], ":") || !strings.Contains(text[max(0, sign-reach):sign], "curl") {
		return Match{}, false
	}
	a := assignment{name: "password", variable: true}
	return a.judge(text, user+1)
}

// passwordFlags are the short flags that take a password, by how the program's name begins.
// Where a flag ends in no space, the value must be joined to it: mysql's bare -p prompts.
var passwordFlags = [...][2]string{
	{"mysql", " -p"}, {"mariadb", " -p"}, {"7z", " -p"}, {"sshpass", " -p "}, {"sshpass", " -p"}, {"mongo", " -p "}, {"login", " -p "},
	{"redis-cli", " -a "}, {"valkey-cli", " -a "}, {"sqlcmd", " -P "}, {"zip", " -P "}, {"unzip", " -P "}, {"ldap", " -w "},
}

// passwordFlag reads a password after a short flag, which only the command's name gives away.
func passwordFlag(text string, sign, _ int) (Match, bool) {
	const reach = 200
	command := text[max(0, sign-reach):sign]
	command = command[strings.LastIndexAny(command, "\n;|&")+1:]
	for _, known := range passwordFlags {
		program, flag := known[0], known[1]
		if !strings.HasPrefix(text[sign:], flag) {
			continue
		}
		// A second use of the flag is another program's, as in sshpass -p x ssh -p 2222.
		at := strings.Index(command, program)
		if at < 0 || skipBack(command, at, word) < at || strings.Contains(command[at:], flag[:3]) {
			continue
		}
		a := assignment{name: "password", variable: true}
		value, secret := a.judge(text, sign+len(flag))
		isPorts := strings.Contains(a.value, ":") && classesOf(a.value)&letter == 0 // docker run --name mysql -p 3306:3306
		if secret && !isPorts && a.value[0] != '-' {
			return value, true
		}
	}
	return Match{}, false
}

// webhook reads the path of an address that is its own password.
func webhook(text string, _, after int) (Match, bool) {
	end := skip(text, after, word)
	for range 2 {
		if strings.HasPrefix(text[end:], "/") {
			end = skip(text, end+1, word)
		}
	}
	return Match{Start: after, End: end}, mixed(text[after:end]) && generated(text[after:end])
}

// nameBefore finds the name in `name =`, `"name":`, `["name"] =` and `name: str =`.
func nameBefore(text string, sign int) (start, end int) {
	const reach = 32 // gofmt and people line values up
	for end = sign; end > max(0, sign-reach); end-- {
		if c := text[end-1]; c != ' ' && c != '\t' && c != '"' && c != '\'' && c != ']' && c != '\\' {
			break
		}
	}
	start = skipBack(text, end, word)
	if name := text[start:end]; (name == "str" || name == "string") && text[sign] == '=' && start > 1 && text[start-1] == ' ' {
		end = len(strings.TrimSuffix(text[:start-1], ":"))
		start = skipBack(text, end, word)
	}
	return start, end
}

// urlPassword reads user:password@host, or token@host.
func urlPassword(text string, _, at int) (Match, bool) {
	authority := text[at:min(len(text), at+longestValue)]
	if end := strings.IndexAny(authority, "/ \t\r\n\"'`"); end >= 0 {
		authority = authority[:end]
	}
	end := max(0, strings.LastIndexByte(authority, '@'))
	user, password, _ := strings.Cut(authority[:end], ":")
	if password == "" {
		return Match{Start: at, End: at + len(user)}, len(user) >= shortestToken && mixed(user) && generated(user)
	}
	return Match{Start: at + end - len(password), End: at + end}, !isPlaceholder(password, 0) || strings.HasPrefix(password, "%2")
}
