package redact

import "strings"

// shortestToken is the length below which nothing is taken for a token by its shape.
const shortestToken = 20

// The beginnings that vendors give their tokens. The dotted ones go on through dots.
var (
	tokenPrefixes = []string{
		"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "gsk_", "xai-", "pplx-", "r8_", "hf_", "nvapi-", "tvly-",
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "npm_", "pypi-", "dckr_pat_",
		"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-", "AIza", "GOCSPX-", "dop_v1_", "doo_v1_",
		"shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "glsa_", "tskey-", "AGE-SECRET-KEY-1",
	}
	dottedPrefixes = []string{"SG.", "ya29.", "hvs."}
)

// tokens finds what has the shape of a vendor's token.
func tokens(text string) (matches []Match) {
	// A long enough run of word bytes cannot lie between two probes.
	for probe := shortestToken - 1; probe < len(text); probe += shortestToken {
		if classOf[text[probe]]&word == 0 {
			continue
		}
		start, end := skipBack(text, probe, word), skip(text, probe, word)
		if start > 0 && text[start-1] == '\\' && strings.IndexByte("nrt", text[start]) >= 0 {
			start++ // an escape, in JSON or a repr
		}
		for at := start; end-at >= shortestToken; at = skip(text, at, word&^dot) + 1 {
			at = skip(text, at, joiner|dot) // as on a removed line of a diff
			if n := tokenLength(text[at:end]); n > 0 {
				matches = append(matches, Match{Start: at, End: at + n, Why: "the shape of a token"})
				at += n
			}
		}
		probe = end
	}
	return matches
}

// tokenLength is the length of the token that run begins with, or zero.
func tokenLength(run string) int {
	if len(run) < shortestToken {
		return 0
	}
	first := run[:skip(run, 0, word&^dot)]
	isJWT := strings.HasPrefix(first, "eyJ") && strings.HasPrefix(run[len(first):], ".ey")
	if isJWT || hasAnyPrefix(run, dottedPrefixes) && generated(run[len(first)+1:skip(run, len(first)+1, word&^dot)]) {
		return len(strings.TrimRight(run, "."))
	}
	isAWS := (strings.HasPrefix(first, "AKIA") || strings.HasPrefix(first, "ASIA")) && skip(first, 0, upper|digit) == 20
	if isAWS || len(first) >= shortestToken && hasAnyPrefix(first, tokenPrefixes) && generated(first) {
		return len(first)
	}
	return 0
}

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if text[0] == prefix[0] && strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// generated tells a token from a name such as hf_hub_download_with_retry.
func generated(text string) bool {
	for i := 0; i < len(text); i++ {
		start := i
		i = skip(text, i, alphanumeric)
		if i-start >= 16 {
			return true
		}
	}
	return len(text) >= shortestToken && classesOf(text)&alphanumeric == alphanumeric
}

// privateKeys finds the body of each PEM, OpenSSH or PGP private key, also where one of its ends is cut off.
func privateKeys(text string) (matches []Match) {
	const label = "PRIVATE KEY"
	for at, done := 0, 0; ; {
		i := strings.Index(text[at:], label)
		if i < 0 {
			return matches
		}
		at += i + len(label)
		rest, isFence := strings.CutPrefix(strings.TrimPrefix(text[at:], " BLOCK"), "-----")
		from := max(done, at-len(label)-len("-----BEGIN ENCRYPTED "))
		var body Match
		if begin := strings.Contains(text[from:at], "-----BEGIN "); isFence && begin {
			body = keyAfter(text, len(text)-len(rest))
		} else if end := strings.Index(text[from:at], "-----END "); isFence && end >= 0 {
			body = keyBefore(text, done, from+end)
		}
		if body.End > body.Start {
			body.Why = "a private key"
			matches = append(matches, body)
		}
		done = max(body.End, at)
		at = done
	}
}

// keyGap is how far apart two lines of a key may be: line numbers, quotes or a file name may stand between.
const keyGap = 120

// keyAfter spans the lines of base64 that follow a key's first line.
func keyAfter(text string, from int) (body Match) {
	for i, last := from, from; i < len(text) && i-last < keyGap; i++ {
		start := i
		for i < len(text) && isBase64(text[i]) {
			i++
		}
		if isKeyLine(text[start:i]) {
			if body.End == 0 {
				body.Start = start
			}
			body.End, last = i, i
		}
		if strings.HasPrefix(text[i:], "-----END") && body.End > 0 {
			return Match{Start: body.Start, End: len(strings.TrimRight(text[:i], "\r\n"))}
		}
	}
	return body
}

// keyBefore spans the lines of base64 that precede a key's last line, back to floor at most.
func keyBefore(text string, floor, from int) (body Match) {
	for i, last := from, from; i > floor && last-i < keyGap; i-- {
		end := i
		for i > floor && isBase64(text[i-1]) {
			i--
		}
		if isKeyLine(text[i:end]) {
			body = Match{Start: i, End: len(strings.TrimRight(text[:from], "\r\n"))}
			last = i
		}
	}
	return body
}

func isKeyLine(run string) bool { return len(run) >= 16 && classesOf(run)&upper != 0 }

func isBase64(c byte) bool { return classOf[c]&alphanumeric != 0 || c == '+' || c == '/' || c == '=' }
