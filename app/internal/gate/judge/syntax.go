package judge

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (j *judge) stmts(stmts []*syntax.Stmt, in scope) scope {
	for _, stmt := range stmts {
		_, in = j.stmt(stmt, in)
	}
	return in
}

// stmt judges a statement. It returns the state if that succeeds, and the state however it ends.
func (j *judge) stmt(stmt *syntax.Stmt, in scope) (succeeded, ended scope) {
	j.depth++
	defer func() { j.depth-- }()
	if stmt == nil || !j.spend(1) {
		return in, in
	}
	input := unknown
	for _, redirect := range stmt.Redirs {
		if text, given := j.redirect(redirect, in); given {
			input = text
		}
	}
	j.input = input
	succeeded, ended = j.command(stmt.Cmd, in)
	switch {
	case stmt.Background:
		j.note(Caution, "leaves a process in the background")
		return in, in
	case slices.ContainsFunc(stmt.Redirs, mayFail):
		ended = ended.or(in)
	}
	if stmt.Negated {
		return ended, ended
	}
	return succeeded, ended
}

// mayFail reports whether a redirection can keep its command from running.
func mayFail(redirect *syntax.Redirect) bool {
	target := redirect.Word.Lit()
	return target != "/dev/null" && (redirect.Op != syntax.DplOut || target != "1" && target != "2")
}

func (j *judge) command(command syntax.Command, in scope) (succeeded, ended scope) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return j.callExpr(c, in)
	case *syntax.BinaryCmd:
		return j.binary(c, in)
	case *syntax.TimeClause:
		return j.stmt(c.Stmt, in)
	case *syntax.Subshell:
		j.stmts(c.Stmts, in)
	case *syntax.Block:
		in = j.stmts(c.Stmts, in)
	case *syntax.IfClause:
		in = j.ifClause(c, in)
	case *syntax.CaseClause:
		j.text(c.Word, in)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				j.text(pattern, in)
			}
			in = in.or(j.stmts(item.Stmts, in))
		}
	case *syntax.WhileClause:
		in = j.loop(slices.Concat(c.Cond, c.Do), in)
	case *syntax.ForClause:
		in = j.forClause(c, in)
	case *syntax.TestClause:
		j.test(c.X, in)
	case *syntax.DeclClause:
		in = j.declare(c, in)
	default:
		j.unsupported(c, in, "uses shell syntax that may change things")
	}
	return in, in
}

// unsupported marks syntax that is never safe, and still judges the commands inside it.
func (j *judge) unsupported(node syntax.Node, in scope, why string) {
	j.note(Caution, "%s", why)
	syntax.Walk(node, func(inner syntax.Node) bool {
		stmt, isStmt := inner.(*syntax.Stmt)
		if isStmt {
			j.stmt(stmt, in)
		}
		return !isStmt
	})
}

func (j *judge) binary(c *syntax.BinaryCmd, in scope) (succeeded, ended scope) {
	j.depth-- // a long chain is not deep nesting
	defer func() { j.depth++ }()
	firstOK, firstEnded := j.stmt(c.X, in)
	switch c.Op {
	case syntax.AndStmt:
		succeeded, ended = j.stmt(c.Y, firstOK)
		return succeeded, ended.or(firstEnded)
	case syntax.OrStmt:
		succeeded, ended = j.stmt(c.Y, firstEnded)
		return succeeded.or(firstOK), ended.or(firstEnded)
	}
	j.stmt(c.Y, in)
	return in, in
}

func (j *judge) ifClause(c *syntax.IfClause, in scope) scope {
	in = j.stmts(c.Cond, in)
	taken := j.stmts(c.Then, in)
	if c.Else != nil {
		in = j.ifClause(c.Else, in)
	}
	return taken.or(in)
}

// loop judges a body until it has met every state that a round can start from, and returns what
// holds wherever the loop is left.
func (j *judge) loop(body []*syntax.Stmt, in scope) scope {
	first := len(j.jumps)
	for {
		next := in.or(j.stmts(body, in))
		for _, jump := range j.jumps[first:] {
			next = next.or(jump)
		}
		if next.equal(in) || !j.spend(1+len(j.jumps)-first) {
			return next
		}
		in = next
	}
}

func (j *judge) forClause(c *syntax.ForClause, in scope) scope {
	const mostRounds = 200
	words, plain := c.Loop.(*syntax.WordIter)
	if !plain || c.Select {
		j.unsupported(c, in, "uses a kind of loop that may change things")
		return in
	}
	items := j.fields(words.Items, in)
	if len(items) == 0 || len(items) > mostRounds {
		items = []string{unknown}
	}
	for _, item := range items {
		in = in.or(j.loop(c.Do, j.set(in, words.Name.Value, strings.ReplaceAll(item, anyWords, unknown), false)))
	}
	return in
}

func (j *judge) test(expr syntax.TestExpr, in scope) {
	switch e := expr.(type) {
	case *syntax.Word:
		j.text(e, in)
	case *syntax.ParenTest:
		j.test(e.X, in)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsVarSet || e.Op == syntax.TsRefVar {
			j.note(Caution, "tests a variable by name, which can run commands")
		}
		j.test(e.X, in)
	case *syntax.BinaryTest:
		for _, side := range []syntax.TestExpr{e.X, e.Y} {
			if word, isWord := side.(*syntax.Word); isWord && listed("-eq -ne -lt -le -gt -ge", e.Op.String()) {
				j.arithmetic(word, in)
			} else {
				j.test(side, in)
			}
		}
	}
}

func (j *judge) declare(c *syntax.DeclClause, in scope) scope {
	for _, assign := range c.Args {
		if c.Variant.Value != "export" || assign.Naked {
			j.unsupported(c, in, "changes variables with "+c.Variant.Value)
			break
		}
		in = j.assign(assign, in, true)
	}
	return in
}

func (j *judge) assign(assign *syntax.Assign, in scope, export bool) scope {
	value := unknown
	if assign.Index != nil || assign.Array != nil {
		j.unsupported(assign, in, "sets an array, whose indexes can run commands")
	} else if text := j.text(assign.Value, in); !assign.Append {
		value = text
	}
	return j.set(in, assign.Name.Value, value, export)
}

func (j *judge) callExpr(c *syntax.CallExpr, in scope) (succeeded, ended scope) {
	input := j.input
	words, own := j.fields(c.Args, in), in
	for _, assign := range c.Assigns {
		// `IFS= read` is how a line is read whole.
		if len(words) == 0 || words[0] != "read" || assign.Name.Value != "IFS" || assign.Value != nil || assign.Array != nil || assign.Index != nil {
			own = j.assign(assign, own, len(words) > 0)
		}
	}
	if len(words) == 0 {
		return own, own
	}
	j.input = input
	if len(c.Assigns) == 0 {
		return j.run(words, in)
	}
	// The assignments hold for this command alone.
	_, ended = j.run(words, own)
	ended = ended.or(in)
	return ended, ended
}

// redirect judges a redirection, and returns the text that it gives as input, if it does.
func (j *judge) redirect(r *syntax.Redirect, in scope) (input string, given bool) {
	if r.N != nil && !isNumber(r.N.Value) {
		j.note(Caution, "opens a descriptor into a variable")
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return j.document(r, in), true
	case syntax.WordHdoc:
		return j.text(r.Word, in), true
	}
	for _, target := range j.fields([]*syntax.Word{r.Word}, in) {
		duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
		switch {
		case duplicates && (target == "-" || isNumber(target)), isStream(target):
		case strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/"):
			j.note(Caution, "opens a network connection")
		case r.Op != syntax.RdrIn:
			j.note(Caution, "writes to %s", target)
			j.write(in, target)
			if r.Op == syntax.RdrInOut {
				j.read(in, target, content)
			}
		case !Known(target):
			j.note(Caution, "reads from a place that is known only once it runs")
			j.Unproven = true
		default:
			j.read(in, target, content)
		}
	}
	return "", false
}
