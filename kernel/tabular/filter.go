package tabular

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The operators that are not comparisons.
const (
	Contains = "contains"
	Null     = "null"
	NotNull  = "not null"
)

// Filter keeps the rows whose value in a column meets a condition. Make one with ParseFilter or
// Matching, because kernels write the value of a number or a truth into code as it is.
type Filter struct {
	Column, Operator, Value string
}

// ParseFilter reads a condition such as "> 5", "!= Paris", "~ ari" or "not null". A value alone means
// "=" for numbers and truths, and "~", which is Contains, for the rest. Quotes keep spaces.
func ParseFilter(column Column, text string) (Filter, error) {
	text = strings.TrimSpace(text)
	if word := strings.ToLower(text); word == Null || word == NotNull {
		return Filter{Column: column.Key, Operator: word}, nil
	}
	operator := Contains
	if column.IsNumeric() || column.Kind == Bool {
		operator = "=="
	}
	for _, sign := range []string{"==", "!=", "<=", ">=", "<", ">", "=", "~"} {
		if rest, found := strings.CutPrefix(text, sign); found {
			operator = cmp.Or(map[string]string{"=": "==", "~": Contains}[sign], sign)
			text = strings.TrimSpace(rest)
			break
		}
	}
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.Contains(`"'`, text[:1]) {
		text = text[1:last]
	}
	return newFilter(column, operator, text)
}

// Matching keeps the rows that have the same value as a cell.
func Matching(column Column, cell Cell) (Filter, error) {
	if cell.Missing {
		return Filter{Column: column.Key, Operator: Null}, nil
	}
	return newFilter(column, "==", cell.Text)
}

func newFilter(column Column, operator, value string) (Filter, error) {
	switch {
	case operator == Contains:
	case column.IsNumeric():
		number, ok := plainNumber(value)
		if !ok {
			return Filter{}, fmt.Errorf("%s holds numbers, and %q is not one", column.Name(), value)
		}
		value = number
	case column.Kind == Bool:
		truth, err := strconv.ParseBool(value)
		if err != nil {
			return Filter{}, fmt.Errorf("%s holds true or false, and %q is neither", column.Name(), value)
		}
		value = strconv.FormatBool(truth)
	}
	return Filter{column.Key, operator, value}, nil
}

// plainNumber writes a number as Python, R and SQL all read it.
func plainNumber(text string) (string, bool) {
	if whole, ok := new(big.Int).SetString(text, 10); ok {
		return whole.String(), true
	}
	number, err := strconv.ParseFloat(text, 64)
	return strconv.FormatFloat(number, 'g', -1, 64), err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
}

// Condition writes the filter as it may be typed.
func (f Filter) Condition() string {
	sign := cmp.Or(map[string]string{"==": "=", Contains: "~"}[f.Operator], f.Operator)
	return strings.TrimSpace(sign + " " + f.Value)
}
