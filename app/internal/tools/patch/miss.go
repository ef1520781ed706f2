package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"workbench/app/internal/tools/nearest"
)

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// explainMiss finds where the wanted lines come closest to the file's, and names the first difference.
func (d *Document) explainMiss(wanted []string) error {
	numbered := regexp.MustCompile(`^ *\d+\t`)
	if !slices.ContainsFunc(wanted, func(text string) bool { return !numbered.MatchString(text) }) {
		return errors.New("leave out the number and the tab that read_file puts before each line")
	}
	if len(wanted) == 1 && strings.Contains(wanted[0], `\n`) && d.Count(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(wanted[0])) > 0 {
		return errors.New(`your text has a backslash and an n where the file has a line break: it is escaped once too often`)
	}
	start := d.mostAgreeing(wanted)
	if start < 0 {
		start = d.mostAlike(wanted)
	}
	for i := 0; start >= 0 && i < min(len(wanted), len(d.lines)-start); i++ {
		has := d.lines[start+i].shown
		if has == wanted[i] || i == 0 && strings.HasSuffix(has, wanted[i]) || i == len(wanted)-1 && strings.HasPrefix(has, wanted[i]) {
			continue
		}
		part, cause := has, ""
		switch {
		case oneSpaced(has) != oneSpaced(wanted[i]) && i == 0:
			at, _ := nearest.Within(has, wanted[i])
			part = has[at:]
		case oneSpaced(has) != oneSpaced(wanted[i]):
		case strings.Count(has, "\t") != strings.Count(wanted[i], "\t"):
			cause = " (tabs and spaces differ)"
		default:
			cause = " (the whitespace differs)"
		}
		return fmt.Errorf("line %d is %.300q where you have %.300q%s; %s", start+i+1, has, wanted[i], cause, nearest.Difference(part, wanted[i]))
	}
	if start >= 0 && start+len(wanted) > len(d.lines) {
		return fmt.Errorf("the file ends at line %d, before your text does", len(d.lines))
	}
	return errors.New("nothing in the file is like it: read the file and copy its text exactly, with its tabs and spaces")
}

// mostAgreeing is the start from which the most wanted lines are there, whitespace aside, or -1.
func (d *Document) mostAgreeing(wanted []string) int {
	places := map[string][]int{}
	for i, text := range wanted {
		if key := oneSpaced(text); key != "" && len(places[key]) < maxListed {
			places[key] = append(places[key], i)
		}
	}
	votes, best := map[int]int{}, -1
	for i, l := range d.lines {
		for _, place := range places[oneSpaced(l.shown)] {
			if i < place {
				continue
			}
			votes[i-place]++
			if votes[i-place] > votes[best] {
				best = i - place
			}
		}
	}
	return best
}

// mostAlike is the start that puts the longest wanted line on the line most like it, or -1.
func (d *Document) mostAlike(wanted []string) int {
	longest := slices.MaxFunc(wanted, func(a, b string) int { return len(a) - len(b) })
	place := slices.Index(wanted, longest)
	best, most := -1, 0.5
	for i := place; i < len(d.lines); i++ {
		if _, likeness := nearest.Within(strings.TrimSpace(d.lines[i].shown), strings.TrimSpace(longest)); likeness > most {
			best, most = i-place, likeness
		}
	}
	return best
}
