package judge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/gate/places"
)

// builtin judges what bash does by itself and what changes its state.
func (c *call) builtin(name string) (succeeded, ended scope, isBuiltin bool) {
	in := c.in
	switch name {
	case "cd", "pushd":
		succeeded, ended = c.changeDir()
		return succeeded, ended, true
	case "popd":
		in.dir = ""
	case "break", "continue":
		c.jumps = append(c.jumps, in)
	case ":", "true", "false", "exit", "echo", "pwd", "type":
	case "printf":
		if len(c.words) > 0 && (c.words[0] != "--" && strings.HasPrefix(c.words[0], "-v") || !Known(c.words[0]) || printsCount(c.words)) {
			c.raise(Caution, "printf may set a variable")
		}
	case "test", "[":
		for i, word := range c.words {
			if word == "-v" || word == "-R" || word == anyWords || i > 0 && !Known(word) && !Known(c.words[i-1]) {
				c.raise(Caution, "tests words that can run commands")
			}
		}
	case "set":
		args := parse(c.words, "-o", false)
		other := func(option string) bool { return !listed("pipefail errexit nounset", option) }
		if args.beyond("-e -u -o") != "" || len(args.operands) > 0 || slices.ContainsFunc(args.values("-o"), other) {
			c.raise(Caution, "changes how the shell works")
		}
	case "read":
		args := parse(c.words, "-d", true)
		if args.beyond("-r -d") != "" || args.unsure {
			c.raise(Caution, "read has flags that are not known to be harmless")
		}
		for _, variable := range args.operands {
			if strings.Contains(variable, "[") || !Known(variable) {
				c.raise(Caution, "reads into an array, whose indexes can run commands")
			}
			in = c.set(in, variable, unknown, false)
		}
	case "unset":
		c.raise(Caution, "unsets variables, which may change what programs do")
		for _, variable := range parse(c.words, "", true).operands {
			in = c.set(in, variable, unknown, false)
		}
	case "eval":
		c.raise(Caution, "runs text as a command")
		in = c.script(strings.Join(c.words, " "), in)
	case "command", "builtin", "exec":
		args := parse(c.words, "-a", true)
		if name == "command" && args.has("-v -V") {
			break
		}
		if len(args.flags) > 0 || len(args.operands) == 0 {
			c.raise(Caution, "%s changes how the shell works", name)
		}
		succeeded, ended = c.run(args.operands, in)
		return succeeded, ended, true
	default:
		return in, in, false
	}
	return in, in, true
}

// printsCount reports whether a format may hold %n, which stores into a variable.
func printsCount(words []string) bool {
	format := words[0]
	if format == "--" && len(words) > 1 {
		format = words[1]
	}
	return !Known(format) || slices.ContainsFunc(strings.Split(format, "%")[1:], func(directive string) bool {
		return strings.HasPrefix(strings.TrimLeft(directive, "#'-+ 0123456789.*hjlLtz"), "n")
	})
}

func (c *call) changeDir() (succeeded, ended scope) {
	target := c.value(c.in, "HOME")
	if len(c.words) > 0 {
		target = c.words[0]
	}
	succeeded = scope{vars: c.in.vars}
	full, known := c.in.absolute(target)
	if known && len(c.words) <= 1 && !strings.HasPrefix(target, "-") && !strings.HasPrefix(target, "+") {
		succeeded.dir = filepath.Clean(full)
	}
	_, err := os.Stat(succeeded.dir + "/.") // it is there only for a folder that can be entered
	switch {
	case succeeded.dir == "" || places.Resolve(full) != places.Resolve(succeeded.dir):
		succeeded.dir = ""
	case err != nil && c.Worst().Level == Safe: // nothing before it can have made the folder
		return succeeded, c.in
	case err != nil:
		return succeeded, succeeded.or(c.in)
	}
	return succeeded, succeeded
}
