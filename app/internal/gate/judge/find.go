package judge

import (
	"slices"
	"strings"

	"workbench/app/internal/gate/places"
)

func (c *call) find() {
	words := c.words
	for len(words) > 0 && listed("-H -L -P -E -x -X -s -d --", words[0]) {
		c.Unproven = c.Unproven || words[0] == "-L"
		words = words[1:]
	}
	end := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") || w == "(" || w == "!" })
	if end < 0 {
		end = len(words)
	}
	roots := words[:end]
	if end == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		c.read(c.in, root, deepNames)
	}
	found := c.foundTrees(roots)
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-delete":
			c.raise(Dangerous, "find -delete deletes recursively")
			c.Parts[c.part].Deletes = found
		case listed("-exec -execdir -ok -okdir", word):
			i += c.findExec(words[i+1:], strings.HasSuffix(word, "dir"), found) + 1
		case listed(findTests, word) || strings.HasPrefix(word, "-newer"):
			i++
			if i < len(words) && words[i] == anyWords {
				c.raise(Caution, "find gets arguments that are known only once it runs")
			}
		case strings.HasPrefix(word, unknown):
			c.raise(Caution, "find gets arguments that are known only once it runs")
		case strings.HasPrefix(word, "-") && !listed(findSwitches, word):
			c.raise(Caution, "find %s is not known to be read-only", word)
			if strings.HasPrefix(word, "-f") && i+1 < len(words) {
				c.write(c.in, words[i+1])
			}
		}
	}
}

// foundTrees are the places that find stays within, or nil if they cannot be told.
func (c *call) foundTrees(roots []string) (trees []Tree) {
	has := func(flags string) bool {
		return slices.ContainsFunc(c.words, func(word string) bool { return listed(flags, word) })
	}
	if has("-L -follow -files0-from -f") || !Known(strings.Join(c.words, "")) {
		return nil
	}
	for _, root := range roots {
		full, known := c.in.absolute(root)
		if !known {
			return nil
		}
		trees = append(trees, Tree{Root: places.Resolve(full), Selects: has("-name -iname -path -ipath -regex -iregex -empty")})
	}
	return trees
}

const (
	findTests = `-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -size -perm -user -group -uid -gid
		-mtime -mmin -atime -amin -ctime -cmin -maxdepth -mindepth -links -inum -samefile -printf`
	findSwitches = `-print -print0 -ls -prune -quit -o -or -a -and -not -empty -executable -readable -writable -depth -xdev -mount
		-true -false -nouser -nogroup -daystart`
)

// findExec judges the command of an -exec, and returns how many words it has.
func (c *call) findExec(words []string, inEachFolder bool, found []Tree) int {
	var command []string
	for i, word := range words {
		if word == ";" || word == "+" && i > 0 && words[i-1] == "{}" {
			break
		}
		if !Known(word) {
			c.raise(Caution, "find gets arguments that are known only once it runs")
		}
		// A found path starts with its root, so it is never a flag.
		command = append(command, strings.ReplaceAll(word, "{}", "./"+unknown))
	}
	deletes := len(command) > 0 && listed("rm unlink", command[0][strings.LastIndex(command[0], "/")+1:])
	if deletes {
		c.raise(Dangerous, "find with rm deletes recursively")
		c.Parts[c.part].Deletes = found
	}
	in := c.in
	if inEachFolder {
		in.dir = ""
	}
	c.input = unknown
	next := len(c.Parts)
	c.run(command, in)
	if deletes && next < len(c.Parts) && slices.Equal(parse(words[1:len(command)], "", false).operands, []string{"{}"}) {
		c.Parts[next].Deletes = found
	} else if deletes {
		c.note(Dangerous, "find with rm deletes more than it finds")
	}
	return len(command)
}
