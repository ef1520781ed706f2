package web

import (
	"io"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"workbench/transcript/htmltext"
)

// pageText is what a reader would see of an HTML page, as markdown under its title.
func pageText(page io.Reader, base *url.URL) (string, error) {
	document, err := goquery.NewDocumentFromReader(page)
	if err != nil {
		return "", err
	}
	document.Find("nav").Remove()
	for _, link := range document.Find("a").EachIter() {
		makeFetchable(link, base)
	}
	content := document.Find("main")
	if content.Length() != 1 {
		content = document.Find("body")
	}
	var text string
	if content.Length() > 0 {
		text, err = htmltext.Markdown(content.Get(0))
	}
	title := oneLine(document.Find("head > title").Text())
	return strings.TrimSpace(title + "\n\n" + text), err
}

// makeFetchable gives a link its whole address, or takes the address away if the model cannot follow it.
func makeFetchable(link *goquery.Selection, base *url.URL) {
	href := link.AttrOr("href", "#")
	address, err := base.Parse(href)
	if err != nil || strings.HasPrefix(href, "#") || !strings.HasPrefix(address.Scheme, "http") {
		link.RemoveAttr("href")
		return
	}
	link.SetAttr("href", address.String())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
