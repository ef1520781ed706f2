package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const ampersandNote = "[What this command started with & was ended with it. To keep a program running, run it without & and set background.]"

// leavesBehind reports whether a command starts something with &, and neither sees to its end nor detaches it.
func leavesBehind(command string) bool {
	if !strings.Contains(command, "&") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	starts, handles := false, false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			starts = starts || node.Background
		case *syntax.CallExpr:
			handles = handles || len(node.Args) > 0 && slices.Contains([]string{"wait", "kill", "nohup", "setsid"}, node.Args[0].Lit())
		}
		return true
	})
	return starts && !handles
}
