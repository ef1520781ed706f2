package redact

import (
	"encoding/base64"
	"slices"
	"strings"
)

// withoutFixtures drops the values that a file of tests makes up. One that looks like a real credential stays.
func withoutFixtures(text string, matches []Match) []Match {
	isTest := func(sign string) bool { return strings.Contains(text, sign) }
	if len(matches) == 0 || !slices.ContainsFunc([]string{"\nfunc Test", "\n\t\"testing\"\n", "def test_", "\ndescribe(", "\ntest(", "@Test\n", "#[test]"}, isTest) {
		return matches
	}
	return slices.DeleteFunc(matches, func(m Match) bool {
		if strings.HasSuffix(text[:m.Start], "Basic ") {
			return !isRealLogin(text[m.Start:m.End])
		}
		value := text[m.Start:m.End]
		inString := strings.ContainsAny(text[lineStart(text, m.Start):m.Start], quotes) || strings.Count(text[max(0, m.Start-longestLine):m.Start], "`") > 0
		return inString && (isFixture(value, m.Why) || isDecodedHex(text, m))
	})
}

func isFixture(value, why string) bool {
	const longestHexToken = 64
	isHex := strings.Trim(value, "0123456789abcdefABCDEF") == ""
	isKeyOfCipher := strings.Contains(why, "PrivateKey") || strings.Contains(why, "SharedSecret")
	isVector := isHex && (len(value) > longestHexToken || isKeyOfCipher)
	isPlain := !isHex && classesOf(value)&upper == 0 && oddness(value) <= 12
	return isVector || isPlain || strings.HasPrefix(why, "named test")
}

// isRealLogin reports whether a header of basic authentication holds a password that is hard to guess.
func isRealLogin(encoded string) bool {
	login, _ := base64.StdEncoding.DecodeString(encoded) // what cannot be decoded is no login
	_, secret, _ := strings.Cut(string(login), ":")
	return strings.IndexFunc(string(login), func(r rune) bool { return r < ' ' || r > '~' }) < 0 && Unguessable(secret)
}

// isDecodedHex reports whether a value is a test vector on its way to bytes, as in fromHex("…").
func isDecodedHex(text string, m Match) bool {
	return strings.Contains(strings.ToLower(text[lineStart(text, m.Start):m.Start]), "hex(")
}
