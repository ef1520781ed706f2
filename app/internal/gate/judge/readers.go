package judge

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// reader describes a program that only reads, unless its arguments say otherwise.
// Lists of flags are separated by spaces.
type reader struct {
	// reads is how it uses its operands. Without it they are not paths.
	reads *Read
	// here is whether it reads the current folder when it is given no path.
	here bool
	// valued are flags whose value is no path; files are flags whose value is a file to read.
	valued, files string
	// unsafe are flags that write or run something. only, if set, are all the flags that do not.
	unsafe, only string
	// deep are flags that go into folders; roams are flags that read paths found along the way.
	deep, roams string
	// pattern are the flags that give what is otherwise the first operand.
	pattern string
	// most, if set, is one more than the operands that it may have: a further one is written to.
	most int
	// skips tells which files a deep read leaves alone.
	skips func(*call, arguments) func(path string) bool
	// check looks at what the fields cannot describe.
	check func(*call, arguments)
}

var readers = sync.OnceValue(func() map[string]reader {
	const context = "-A -B -C -m -e --regexp --max-count --after-context --before-context"
	grep := reader{
		reads: &content, pattern: "-e -f --regexp --file", files: "-f --file --exclude-from",
		valued: context + " -d -D --include --exclude --exclude-dir",
		deep:   "-r -R -d --recursive --dereference-recursive --directories", roams: "-R -S --dereference-recursive", skips: notIncluded,
	}
	groups := map[string]reader{
		"basename dirname realpath readlink seq sleep expr tr uname whoami id groups uptime nproc tty locale getconf " +
			"printenv which whereis free df ps pgrep pidof lscpu lsblk vmstat w cal factor numfmt sw_vers": {},
		"cat tac nl rev fold expand unexpand paste comm join column cmp od head tail who": {reads: &content},
		"zcat":    {reads: &content, only: "-f"},
		"hexdump": {reads: &content, files: "-f"},
		"strings": {reads: &content, check: noResponseFile},
		"md5sum sha1sum sha256sum sha512sum shasum b2sum cksum": {reads: &content, roams: "-c --check"},
		"grep egrep fgrep": grep,
		"rg": {
			reads: &deepContent, here: true, pattern: "-e -f --regexp --file --files", files: "-f --file --ignore-file",
			valued: context + " -g -t -T -r -M -j -E -d --glob --iglob --type --type-not --replace --max-depth --context --color --sort",
			unsafe: "--pre --hostname-bin -z --search-zip", roams: "-L --follow", skips: dotFiles,
		},
		"fd fdfind": {
			reads: &deepNames, here: true, valued: "-e -t -d -E --extension --type --exclude --max-depth", roams: "-L --follow",
			only: "-e -t -d -E -H -I -i -s -a -g -p -F -u -0 -L --extension --type --exclude --max-depth --hidden --no-ignore --glob --follow",
		},
		"cut":           {reads: &content, valued: "-d -f -c -b --delimiter --fields"},
		"wc":            {reads: &content, roams: "--files0-from"},
		"base64":        {reads: &content, unsafe: "-o --output", files: "-i"},
		"diff":          {reads: &deepContent, files: "-X", unsafe: "-l --paginate", check: comparesFolders},
		"sort":          {reads: &content, valued: "-k -t -S", unsafe: "-o -T --output --compress-program --temporary-directory", roams: "--files0-from", check: writesOutput},
		"uniq":          {reads: &content, valued: "-f -s -w", most: 2},
		"xxd":           {reads: &content, valued: "-l -s -c -g", only: "-l -s -c -g -p -b -u -i -e", most: 2, check: oneFlagAWord},
		"file":          {reads: &content, only: "-b -i -L -h -k --brief --mime --mime-type --mime-encoding"},
		"jq":            {reads: &content, check: jqFilter},
		"sed":           {reads: &content, valued: "-e --expression", pattern: "-e --expression", only: "-n -e -E -r -z -s -u --quiet --silent --expression --regexp-extended", check: sedScript},
		"awk gawk mawk": {reads: &content, valued: "-F -v", pattern: "-f", only: "-F -v", check: awkProgram},
		"stat":          {reads: &names, valued: "-c --format --printf"},
		"ls":            {reads: &names, here: true, deep: "-R --recursive", roams: "-L --dereference"},
		"du":            {reads: &deepNames, here: true, valued: "-d --exclude", files: "-X", roams: "-L --dereference --files0-from"},
		"tree":          {reads: &deepNames, here: true, only: "-L -I -P -a -d -f -i -h -s -p -u -g -D -F -C -n -t -r -J --dirsfirst --noreport --gitignore --prune --du --charset --filelimit"},
		"date":          {valued: "-d -r --date", only: "-d -r -u -R -I --date --utc --iso-8601 --rfc-3339 --rfc-email", check: dateFormat},
		"hostname":      {only: "-s -I --short", most: 1},
		"ss":            {only: "-t -u -l -n -p -a -x -s -4 -6 -H -e -o"},
		"netstat":       {only: "-t -u -l -n -p -a -r -s -i -v"},
		"lsof":          {valued: "-i -p -u -c -s", only: "-i -p -u -c -s -n -P -t -a"},
	}
	table := map[string]reader{}
	for programs, spec := range groups {
		for program := range strings.FieldsSeq(programs) {
			table[program] = spec
		}
	}
	return table
})

func (c *call) reader(spec reader) {
	if c.asksVersion() {
		return
	}
	args := parse(c.words, spec.valued+" "+spec.files, false)
	possible := possibleFlags(c.words, spec.valued+" "+spec.files)
	harmful := possible.find(spec.unsafe)
	if spec.only != "" {
		harmful = possible.beyond(spec.only)
	}
	switch restricted := spec.unsafe != "" || spec.only != ""; {
	case harmful != "":
		c.raise(Caution, "%s %s is not known to be read-only", c.name, harmful)
		c.mention(c.words)
	case args.unsure && restricted, spec.most > 0 && !Known(strings.Join(args.operands, "")):
		c.raise(Caution, "%s gets arguments that are known only once it runs", c.name)
	case spec.most > 0 && len(args.operands) >= spec.most:
		c.raise(Caution, "%s changes what its last argument names", c.name)
		c.write(c.in, args.operands[len(args.operands)-1])
	}
	if spec.check != nil {
		spec.check(c, args)
	}
	if spec.reads != nil {
		c.readOperands(spec, args)
	}
}

func (c *call) readOperands(spec reader, args arguments) {
	how, paths := *spec.reads, args.operands
	deepened := args.has(spec.deep)
	how.Deep = how.Deep || deepened
	c.Unproven = c.Unproven || args.unsure || args.has(spec.roams)
	if spec.pattern != "" && !args.has(spec.pattern) && len(paths) > 0 {
		paths = paths[1:]
	}
	// A flag that the table does not know may take a value, and then any word may be a path, or none.
	vague := slices.ContainsFunc(args.flags, func(f flag) bool {
		return strings.HasPrefix(f.name, "--") && f.value == "" && !f.mayBe(spec.deep)
	})
	if vague {
		paths = c.words
	} else if spec.skips != nil {
		how.Skips = spec.skips(c, args)
	}
	for _, f := range args.flags {
		if f.value != "" && !listed(spec.valued, f.name) && (how.Content || f.mayBe(spec.files)) {
			c.read(c.in, f.value, Read{Content: true, Deep: how.Deep})
		}
	}
	given := false
	for _, path := range paths {
		given = c.read(c.in, path, how) || given
	}
	if (!given || vague) && (spec.here || deepened) {
		c.read(c.in, ".", how)
	}
}

func (c *call) asksVersion() bool { return len(c.words) == 1 && c.words[0] == "--version" }

// comparesFolders notes that diff follows the links in the folders that it compares.
func comparesFolders(c *call, args arguments) {
	before := len(c.Reads)
	for _, path := range args.operands {
		c.read(c.in, path, deepContent)
	}
	for _, read := range c.Reads[before:] {
		c.Unproven = c.Unproven || read.Deep
	}
}

func writesOutput(c *call, _ arguments) {
	for _, path := range parse(c.words, "-k -t -S -o --output", false).values("-o --output") {
		c.write(c.in, path)
	}
}

func noResponseFile(c *call, args arguments) {
	for _, operand := range args.operands {
		c.Unproven = c.Unproven || strings.HasPrefix(operand, "@")
	}
}

func dateFormat(c *call, args arguments) {
	for _, operand := range args.operands {
		if !strings.HasPrefix(operand, "+") {
			c.raise(Caution, "date may set the clock")
		}
	}
}

// oneFlagAWord is for a program that takes -ps for one flag, and not for two.
func oneFlagAWord(c *call, _ arguments) {
	for _, word := range c.words {
		if strings.HasPrefix(word, "-") && len(word) > 2 && !isNumber(word[2:]) {
			c.raise(Caution, "%s %s is not known to be read-only", c.name, word)
		}
	}
}

func notIncluded(_ *call, args arguments) func(string) bool {
	globs := args.values("--include")
	if len(globs) == 0 || args.has("--exclude --exclude-from") || strings.ContainsAny(strings.Join(globs, ""), `[\/`+unknown) {
		return nil
	}
	return func(path string) bool {
		return !slices.ContainsFunc(globs, func(glob string) bool {
			matched, _ := filepath.Match(glob, filepath.Base(path)) // it has only * and ?
			return matched
		})
	}
}

// dotFiles are left alone by ripgrep, unless a flag or its settings bring them in.
func dotFiles(c *call, args arguments) func(string) bool {
	if c.exported["RIPGREP_CONFIG_PATH"] != "" || args.beyond("-n -i -l -c -w -F -S -o -v -e -A -B -C -m") != "" {
		return nil
	}
	return func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
}
