package redact

import "strings"

// secrecy is what a name says about its value.
type secrecy int

const (
	ordinary secrecy = iota
	// someKey is a name such as STRIPE_KEY or storage_key: secret as a variable, but seldom in code.
	someKey
	credential
	// password values are chosen by people, so they may be short and look like words.
	password
)

const longestName = 80

func classify(name string) secrecy {
	if len(name) > longestName || !hinted(name) {
		return ordinary
	}
	result, previous := ordinary, ""
	for _, w := range words(name) {
		switch {
		case strings.HasSuffix(w, "password"), strings.HasSuffix(w, "passwd"), w == "passphrase", (w == "pass" || w == "pwd") && !countsPasses(previous):
			result = password
		case strings.HasSuffix(w, "token"), strings.HasSuffix(w, "secret"), w == "authorization", w == "credential", w == "credentials",
			w == "apikey", w == "secretkey", w == "accesskey", w == "privatekey":
			result = credential
		case w == "key":
			result = keyAfterWord(previous)
		case w == "auth", previous != "" && (w == "pat" || w == "keys"):
			result = max(result, someKey)
		case describesSecret(w):
			result = ordinary
		}
		previous = w
	}
	return result
}

// hinted is a quick test that spares most names the splitting into words.
func hinted(name string) bool {
	var last uint32
	for i := range len(name) {
		switch last = (last<<8 | uint32(name[i]|0x20)) & 0xFFFFFF; last {
		case 'k'<<16 | 'e'<<8 | 'y', 't'<<16 | 'o'<<8 | 'k', 'c'<<16 | 'r'<<8 | 'e', 'p'<<16 | 'a'<<8 | 's',
			'p'<<16 | 'w'<<8 | 'd', 'u'<<16 | 't'<<8 | 'h', 'p'<<16 | 'a'<<8 | 't':
			return true
		}
	}
	return false
}

// countsPasses reports whether "pass" after a word is a round of work, as in first_pass.
func countsPasses(previous string) bool {
	switch previous {
	case "", "first", "second", "last", "single", "multi", "forward", "backward", "render", "low", "high", "band", "tests":
		return true
	}
	return false
}

func keyAfterWord(previous string) secrecy {
	switch previous {
	case "api", "secret", "access", "private", "auth", "signing", "encryption", "license", "master", "account", "subscription":
		return credential
	case "public", "pub", "primary", "foreign", "sort", "partition", "cache", "gpg", "hot", "publishable":
		return ordinary
	}
	return someKey
}

// describesSecret reports whether a word, after a secret one, makes the name that of a fact about the secret.
func describesSecret(w string) bool {
	switch w {
	case "file", "path", "dir", "url", "uri", "endpoint", "host", "domain", "sock", "socket", "id", "ids", "name", "env", "var",
		"type", "kind", "length", "len", "size", "count", "limit", "ttl", "timeout", "expiry", "header", "prefix", "field", "label",
		"pattern", "regex", "format", "method", "mode", "provider", "helper", "command", "cmd", "store", "enabled", "required",
		"error", "err", "algorithm", "user", "username", "email", "arn", "ref", "version", "bindings", "prompt", "rate":
		return true
	}
	return false
}

// words splits snake_case, kebab-case and camelCase, and lowers the letters.
func words(name string) (list []string) {
	for i := 0; i < len(name); {
		end := skip(name, skip(name, i, upper), lower)
		if end == i {
			i++
			continue
		}
		list, i = append(list, strings.ToLower(name[i:end])), end
	}
	return list
}
