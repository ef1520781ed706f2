// Package htmltext turns HTML into the markdown that the screen draws and the model reads.
package htmltext

import (
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"workbench/transcript/latex"
)

// Markdown is what a reader would see of an element, in document order. It changes the element.
func Markdown(element *html.Node) (string, error) {
	tree := goquery.NewDocumentFromNode(element)
	tree.Find("template, svg, [hidden], [aria-hidden=true]").Remove()
	// A picture's address is of no use as text, and may be megabytes of data.
	for _, image := range tree.Find("img").EachIter() {
		image.ReplaceWithNodes(&html.Node{Type: html.TextNode, Data: image.AttrOr("alt", "")})
	}
	markScripts(tree.Selection)
	tree.Find("summary, dt, dd, figcaption").WrapInnerHtml("<p>")
	convert := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithListEndComment(false),
		),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithHeaderPromotion(true),
		),
	))
	text, err := convert.ConvertNode(element)
	return string(text), err
}

// markScripts keeps raised and lowered text apart from its neighbours, or 10³ would read as 103.
func markScripts(tree *goquery.Selection) {
	for _, script := range tree.Find("sup, sub").EachIter() {
		mark, text := "_", strings.TrimSpace(script.Text())
		if script.Is("sup") {
			mark = "^"
		}
		if text != "" && script.Find("a").Length() == 0 { // a link stands apart as it is
			script.ReplaceWithNodes(&html.Node{Type: html.TextNode, Data: latex.Script(mark, text)})
		}
	}
}
