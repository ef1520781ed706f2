package judge

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"workbench/app/internal/gate/places"
	"workbench/kernel/checkout"
)

// gitReads only read, unless they get one of gitUnsafe.
const (
	gitReads = `status log show diff diff-tree diff-files diff-index blame annotate shortlog describe rev-parse rev-list ls-files ls-tree
		cat-file show-ref show-branch for-each-ref name-rev merge-base grep count-objects check-ignore check-attr cherry range-diff
		whatchanged version`
	gitUnsafe = "--output --ext-diff --open-files-in-pager --no-index --untracked --show-signature --help"
)

func (c *call) git() {
	if c.asksVersion() {
		return
	}
	global := parse(c.words, "-C -c --git-dir --work-tree --namespace --config-env", true)
	if len(global.operands) == 0 || global.unsure || !Known(global.operands[0]) {
		level := Caution
		if !Known(strings.Join(c.words, "")) {
			level = Opaque
		}
		c.raise(level, "git gets no command that is known")
		return
	}
	c.gitOptions(global)
	command := global.operands[0]
	c.name, c.words = "git "+command, global.operands[1:]
	// Rules match the command, whatever options come before it.
	c.Parts[c.part].Words = slices.Concat(c.Parts[c.part].Words[:1], global.operands)
	args := parse(c.words, "", false)
	if why := gitDanger(command, args); why != "" {
		c.raise(Dangerous, "%s", why)
		c.Parts[c.part].Rebases = command == "rebase"
	} else if what := c.gitDiscards(command, args); what != "" {
		c.raise(Caution, "this %s may discard %s", c.name, what)
		c.Parts[c.part].Discards = true
	}
	if args.unsure || possibleFlags(c.words, "").has(gitUnsafe) || !gitOnlyReads(command, c.words) {
		c.raise(Caution, "%s may change the repository or use the network", c.name)
		for _, path := range args.values("--output") {
			c.write(c.in, path)
		}
		if command == "config" && len(args.operands) > 1 && !args.has("--get --get-all --get-regexp") && args.operands[0] != "get" {
			c.write(c.in, c.gitSettingsFile(args))
		}
		for _, path := range c.gitTargets(command) {
			c.write(c.in, path)
		}
		c.read(c.in, ".", names)
		c.mention(c.words)
		return
	}
	c.gitOperands(command, args)
	c.inspectRepository()
}

// gitTargets are the paths that a command names and changes in the work tree.
func (c *call) gitTargets(command string) []string {
	args := parse(c.words, "-s --source -b -B", false)
	// Of a folder that is restored, git changes only some files, and a word may also be a branch.
	isNoFile := func(word string) bool {
		path, known := c.in.absolute(word)
		info, err := os.Stat(path)
		return !known || err != nil || info.IsDir()
	}
	switch {
	case command == "mv", command == "rm" && !args.has("--cached"):
		return slices.DeleteFunc(args.operands, func(word string) bool { return word == "." })
	case command == "checkout", command == "restore" && (!args.has("-S --staged") || args.has("-W --worktree")):
		return slices.DeleteFunc(args.operands, isNoFile)
	}
	return nil
}

// gitSettingsFile is what `git config` writes to, near enough to judge it.
func (c *call) gitSettingsFile(args arguments) string {
	switch {
	case args.has("--system"):
		return "/etc/gitconfig"
	case args.has("--global"):
		return c.exported["HOME"] + "/.gitconfig"
	}
	return cmp.Or(checkout.Top(c.in.dir), c.in.dir) + "/.git/config"
}

func (c *call) gitOptions(global arguments) {
	for _, option := range global.flags {
		switch setting := strings.ToLower(option.value); {
		case option.name == "-C":
			dir, known := c.in.absolute(option.value)
			c.in.dir = ""
			if known {
				c.in.dir = places.Resolve(dir)
			}
		case listed("--no-pager -P --no-optional-locks --literal-pathspecs", option.name):
		case option.name == "-c" && (strings.HasPrefix(setting, "color.") || listed("core.pager=cat core.quotepath=false core.quotepath=off", setting)):
		case strings.HasPrefix(setting, "alias."):
			c.note(Opaque, "gives git an alias, which may run anything")
		default:
			c.note(Caution, "git %s may change what git runs", option.name)
			c.mention([]string{option.value})
		}
	}
}

func gitDanger(command string, args arguments) string {
	forced := func(ref string) bool { return strings.HasPrefix(ref, "+") || strings.HasPrefix(ref, ":") }
	switch {
	case command == "reset" && args.has("--hard"):
		return "git reset --hard discards uncommitted work"
	case command == "stash" && len(args.operands) > 0 && args.operands[0] == "clear":
		return "git stash clear discards all stashed work"
	case command == "clean" && !isDryClean(args):
		return "git clean deletes untracked files"
	case command == "push" && (args.has("-f -d --force --force-with-lease --mirror --delete --prune") || slices.ContainsFunc(args.operands, forced)):
		return "a forced push can destroy the remote's history"
	case listed("rebase filter-branch filter-repo", command):
		return "git " + command + " rewrites history"
	}
	return ""
}

// gitDiscards names what a command throws away, if it has harmless forms too.
func (c *call) gitDiscards(command string, args arguments) string {
	unknown := args.unsure || !Known(strings.Join(c.words, ""))
	does := func(verbs string) bool { return unknown || len(args.operands) > 0 && listed(verbs, args.operands[0]) }
	mayBePath := func(word string) bool {
		path, known := c.in.absolute(word)
		_, err := os.Lstat(path)
		return !known || err == nil || strings.ContainsAny(word, "*?[:")
	}
	switch {
	case command == "checkout" && (unknown || args.has("-f -B --force --ours --theirs --pathspec-from-file") ||
		!args.has("-b") && (slices.Contains(c.words, "--") || slices.ContainsFunc(args.operands, mayBePath))),
		command == "restore" && (unknown || !args.has("-S --staged") || args.has("-W --worktree")),
		command == "switch" && (unknown || args.has("-f -C --force --force-create --discard-changes")),
		command == "rm" && (unknown || args.has("-f --force")),
		command == "worktree" && does("remove") && args.has("-f --force"):
		return "uncommitted work"
	case command == "stash" && does("drop"):
		return "stashed work"
	case command == "branch" && (unknown || args.has("-D -M -C -f --force")), command == "reflog" && does("expire delete drop"):
		return "commits"
	}
	return ""
}

func isDryClean(args arguments) bool {
	return args.has("-n --dry-run") && args.beyond("-n --dry-run -d -x -X -f") == "" && !args.unsure
}

// gitOnlyReads knows the commands that read or change depending on their arguments.
func gitOnlyReads(command string, words []string) bool {
	const filters = "--contains --no-contains --merged --no-merged --points-at"
	args := parse(words, "--sort --format", false)
	first := ""
	if len(words) > 0 {
		first = words[0]
	}
	// Operands are patterns or commits once a flag has asked for a list. Otherwise they are made.
	lists := len(args.operands) == 0 || slices.ContainsFunc(args.flags, func(f flag) bool { return listed("-l --list "+filters, f.name) })
	switch command {
	case "branch":
		return lists && args.beyond(filters+" -a -r -v -l --all --remotes --verbose --list --show-current --sort --format --color --no-color") == ""
	case "tag":
		return lists && args.beyond(filters+" -l -n -1 -2 -3 -5 -9 --list --sort --format") == ""
	case "config":
		asks := len(args.operands) == 1 && strings.Contains(args.operands[0], ".") || args.has("-l --list --get --get-all --get-regexp") && strings.HasPrefix(first, "-")
		return asks && args.beyond("-l --list --get --get-all --get-regexp --local --global --system --show-origin --show-scope") == "" && len(args.operands) <= 1
	case "remote":
		return args.beyond("-v --verbose") == "" && (len(args.operands) == 0 || first == "get-url")
	case "stash":
		return first == "list" || first == "show"
	case "worktree", "notes":
		return first == "list"
	case "submodule":
		return first == "status"
	case "reflog":
		return !slices.ContainsFunc(args.operands, func(word string) bool { return listed("expire delete drop write", word) })
	case "symbolic-ref":
		return len(args.operands) == 1 && args.beyond("-q --short --quiet") == ""
	case "clean":
		return isDryClean(args)
	case "grep":
		return !possibleFlags(words, "").has("-O")
	}
	return listed(gitReads, command)
}

// gitOperands records the files that a reading command names, in the work tree or in a commit.
func (c *call) gitOperands(command string, args arguments) {
	showsContent := listed("show diff diff-files diff-index diff-tree blame annotate grep cat-file log whatchanged stash", command)
	for _, operand := range args.operands {
		c.read(c.in, operand, Read{Content: showsContent})
	}
	// Given a path outside the repository, git diff compares plain files and folders.
	if command == "diff" && len(args.operands) >= 2 && c.leavesRepository(args.operands) {
		for _, operand := range args.operands {
			c.read(c.in, operand, deepContent)
		}
	}
	for _, word := range c.words {
		if strings.HasPrefix(word, "-") {
			c.mention([]string{word})
		}
		if colon := strings.LastIndex(word, ":"); colon >= 0 && showsContent && places.CredentialName(word[colon+1:]) {
			c.Reads = append(c.Reads, Read{Path: places.Resolve(places.Join(c.in.dir, word[colon+1:])), Content: true})
		}
	}
}
