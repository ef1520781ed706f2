package textfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// ParseJSON reads JSON as people write it, with comments and trailing commas.
func ParseJSON(path, text string) (hujson.Value, error) {
	if strings.Count(text, "{")+strings.Count(text, "[") > 10_000 {
		return hujson.Value{}, fmt.Errorf("%s has more than the limit of 10,000 objects and lists", path)
	}
	root, err := hujson.Parse([]byte(strings.TrimSuffix(text, "\n") + "\n")) // a comment needs its line's end
	if err != nil {
		line, column := 1, 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // else the first line
		return root, Problem{Path: path, Line: line, Err: errors.Unwrap(err)}
	}
	return root, nil
}

// StandardJSON blanks out comments and trailing commas. It refuses a key that stands twice, since
// decoding would keep only the second.
func StandardJSON(path, text string) ([]byte, error) {
	root, err := ParseJSON(path, text)
	if err != nil {
		return nil, err
	}
	for value := range root.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			seen := map[string]bool{}
			for _, member := range object.Members {
				name := member.Name.Value.(hujson.Literal).String()
				if seen[name] {
					return nil, Problem{Path: path, Line: LineAt(text, member.Name.StartOffset), Err: fmt.Errorf("%q stands twice; join the two", name)}
				}
				seen[name] = true
			}
		}
	}
	root.Standardize()
	return root.Pack(), nil
}
