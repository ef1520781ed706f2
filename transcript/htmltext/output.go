package htmltext

import (
	"crypto/rand"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxOutput is the most HTML that is read of one value.
const maxOutput = 4 << 20

// frameShape finds the number of columns in what pandas, polars and R say of a frame.
var frameShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\d rows × |shape: \([\d_]+, |: \d+ × )([\d_]+)`)
})

// Output is a kernel's HTML as markdown, in document order, with each value in a table as it is.
// It is empty if there is nothing to read. The title is set if there is just one table.
func Output(page string) (markdown, title string) {
	if page == "" || len(page) > maxOutput {
		return "", ""
	}
	document, err := goquery.NewDocumentFromReader(strings.NewReader(page))
	if err != nil {
		return "", ""
	}
	document.Find("script, style, iframe").Remove()
	document.Find("td br, th br").ReplaceWithHtml("\n")
	document.Find("td, th").Find("p, div, li").AfterHtml("\n")
	markScripts(document.Selection)
	// The converter would change a table's values, so a word keeps its place meanwhile.
	var replacements []string
	outer := map[*html.Node]bool{}
	for _, table := range document.Find("table").ParentsFiltered("table").Nodes {
		outer[table] = true
	}
	for _, table := range document.Find("table").EachIter() {
		if outer[table.Get(0)] { // it only lays out other tables
			continue
		}
		g := readGrid(table)
		if g.width == 0 {
			continue
		}
		g.unquoteStrings()
		g.raiseIndexNames()
		caption := cellText(table.Find("caption"))
		word := rand.Text()
		columns := frameColumns(caption + " " + table.Prev().Text() + " " + table.Next().Text())
		replacements = append(replacements, word, strings.TrimLeft(escape(caption)+"\n\n", "\n")+g.markdown(columns)+"\n")
		// Within a list or another table, it could not start its own lines.
		for _, holder := range table.ParentsUntil("body").Nodes {
			holder.Data, holder.DataAtom = "div", atom.Div
		}
		table.ReplaceWithHtml("<p>" + word + "</p>")
		title = g.title()
	}
	if len(replacements) > 2 {
		title = ""
	}
	markdown, err = Markdown(document.Get(0))
	if err != nil {
		return "", ""
	}
	markdown = strings.NewReplacer(replacements...).Replace(markdown)
	return strings.TrimSpace(strings.ReplaceAll(markdown, "|\n\n\n\n", "|\n\n")), title
}

// frameColumns is 0 if the text does not say.
func frameColumns(text string) int {
	match := frameShape().FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	count, _ := strconv.Atoi(strings.ReplaceAll(match[1], "_", ""))
	return count
}
