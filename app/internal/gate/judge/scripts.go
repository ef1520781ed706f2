package judge

import (
	"regexp"
	"strings"
	"sync"
)

// printingSed matches the sed scripts that only select, change and print lines.
var printingSed = sync.OnceValue(func() *regexp.Regexp {
	const (
		member  = `(\[:\w+:\]|[^\[\]\n])`
		bracket = `\[(\^` + member + `|\[:\w+:\]|[^\[\]^\n])` + member + `*\]`
	)
	pattern := func(end string) string { return `(\\.|` + bracket + `|[^\\\[\n` + end + `])*` + end }
	commands := `[pPdDnNgGhHx=lz]|[qQ]\d*`
	for _, end := range []string{"/", `\|`, "#", ",", ":", "@", "!"} {
		commands += `|s` + end + pattern(end) + `(\\.|[^\\\n` + end + `])*` + end + `[gpiImM\d]*`
	}
	address := `(\d+(~\d+)?|\$|\+\d+|/` + pattern("/") + `I?)`
	selector := `(` + address + `( *, *` + address + `)?)? *!? *`
	return regexp.MustCompile(`^([\s;}]*` + selector + `(\{|(` + commands + `) *([;\n}]|$)))*[\s;}]*$`)
})

// flagsComeFirst is for sed and awk: some take a flag after the script for a file, and others do not.
func flagsComeFirst(c *call, valued string) {
	if len(possibleFlags(parse(c.words, valued, true).operands, "").flags) > 0 {
		c.raise(Caution, "%s has a flag after its script", c.name)
	}
}

func sedScript(c *call, args arguments) {
	flagsComeFirst(c, "-e --expression")
	scripts, files := args.values("-e --expression"), args.operands
	if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	if script := strings.Join(scripts, "\n"); !Known(script) || !printingSed().MatchString(script) {
		c.raise(Caution, "its sed script may write files or run commands")
	}
	if args.has("-i --in-place") {
		for _, file := range files {
			c.write(c.in, file)
		}
	}
}

var (
	// activeAwk matches what lets an awk program reach beyond its input and output.
	activeAwk = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)system|getline|ARG[VC]|SYMTAB|@|\\\n|print.*[>|]|/inet`)
	})
	jqModule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(import|include|modulemeta)\b`) })
)

func awkProgram(c *call, args arguments) {
	flagsComeFirst(c, "-F -v")
	if words := strings.Join(args.operands, " "); len(args.operands) > 0 && !Known(args.operands[0]) || activeAwk().MatchString(words) {
		c.raise(Caution, "its awk program may write files or run commands")
	}
}

func jqFilter(c *call, args arguments) {
	c.Unproven = c.Unproven || args.has("-f -L --from-file") || jqModule().MatchString(strings.Join(args.operands, " "))
}
