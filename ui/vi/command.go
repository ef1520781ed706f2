package vi

import (
	"slices"
	"strconv"
	"strings"
)

// maxCount bounds a count, so that a slip of the finger cannot hold up the screen.
const maxCount = 9999

// command is a count, an operator and what it acts on, as in 2d3fx.
type command struct {
	// count is 0 if none was typed.
	count    int
	operator string
	// name is a motion, a text object, a command of its own, or wholeLine.
	name string
	// character follows the names that need one.
	character string
}

// wholeLine is the motion of a doubled operator.
const wholeLine = "_"

var operators = []string{"d", "c", "y", ">", "<", "g~", "gu", "gU"}

func (c command) times() int { return max(c.count, 1) }

// parse reads the keys so far, and reports whether they make a whole command. In visual mode an
// operator is one by itself.
func parse(keys string, visual bool) (c command, whole bool) {
	c.count, keys = cutCount(keys)
	at := slices.IndexFunc(operators, func(operator string) bool { return strings.HasPrefix(keys, operator) })
	if at >= 0 {
		c.operator = operators[at]
		if visual {
			return c, true
		}
		var second int
		second, keys = cutCount(keys[len(c.operator):])
		if second > 0 {
			c.count = min(c.times()*second, maxCount)
		}
		if keys != "" && strings.HasSuffix(c.operator, keys) {
			keys = wholeLine
		}
	}
	if keys == "" {
		return c, false
	}
	switch first := keys[:1]; {
	case strings.Contains("fFtTr", first), (first == "i" || first == "a") && (visual || c.operator != ""):
		c.name, c.character = first, keys[1:]
		return c, c.character != ""
	case first == `"`: // there is one register, so its name is passed over
		return c, len(keys) > 1
	}
	c.name = keys
	return c, keys != "g"
}

func cutCount(keys string) (count int, rest string) {
	rest = strings.TrimLeft(keys, "0123456789")
	if strings.HasPrefix(keys, "0") || rest == keys {
		return 0, keys
	}
	count, _ = strconv.Atoi(keys[:len(keys)-len(rest)]) // too large a number comes out as the largest
	return min(count, maxCount), rest
}

// spelledOut turns a short command of normal mode into its operator and motion.
func (c command) spelledOut() command {
	long, isShort := map[string]string{"x": "dl", "X": "dh", "D": "d$", "C": "c$", "s": "cl", "S": "c_", "Y": "y_"}[c.name]
	if isShort && c.operator == "" {
		c.operator, c.name = long[:1], long[1:]
	}
	return c
}
