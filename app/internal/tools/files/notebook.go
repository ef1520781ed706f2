package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/internal/tools/patch"
	"workbench/modes/prompt/tools/cells"
)

// errInNoCell leaves a replacement to the notebook's JSON.
var errInNoCell = errors.New("the text is in no cell")

// replaceInCells makes a replacement in the cells' sources, which is how the model has seen them.
func replaceInCells(data []byte, r replacement, secrets patch.Secrets) ([]byte, error) {
	text, hadMark := strings.CutPrefix(string(data), "\uFEFF")
	all := cells.Of(text)
	// The whole notebook may know a value for a secret where one cell does not, so this comes first.
	whole, err := patch.Open([]byte(cells.Show(all)), secrets)
	if err != nil || len(all) == 0 {
		return nil, errInNoCell
	}
	var numbers []int
	// From the last, so that the places of the others hold.
	for i, cell := range slices.Backward(all) {
		source, err := patch.Open([]byte(cell.Source), secrets)
		if err != nil || source.Count(r.OldText) == 0 {
			continue
		}
		changed, err := source.Replace(r.OldText, r.NewText, r.all())
		if err != nil {
			return nil, fmt.Errorf("cell %d: %w", i+1, err)
		}
		text = cell.WithSource(text, string(changed))
		numbers = slices.Insert(numbers, 0, i+1)
	}
	switch {
	case len(numbers) > 1 && !r.all():
		return nil, fmt.Errorf("old_text occurs in the cells %v: add lines around it, or set replace_all", numbers)
	case len(numbers) == 0 && whole.Count(r.OldText) > 0:
		return nil, errors.New("old_text must lie within the source of one cell")
	case len(numbers) == 0 && strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), r.OldText):
		return nil, errInNoCell
	case len(numbers) == 0:
		_, miss := whole.Replace(r.OldText, r.NewText, false)
		return nil, miss
	case hadMark:
		text = "\uFEFF" + text
	}
	return []byte(text), nil
}
