package web

import (
	"bytes"
	"io"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// pageText is what a reader would see of an HTML page, with headings, lists, code and links as markdown.
func pageText(page io.Reader, base *url.URL) (string, error) {
	document, err := goquery.NewDocumentFromReader(page)
	if err != nil {
		return "", err
	}
	document.Find("script, style, noscript, template, svg, iframe, nav, [hidden], [aria-hidden=true]").Remove()
	w := pageWriter{base: base}
	w.words(document.Find("head > title").Text())
	w.breaks(2)
	content := document.Find("main")
	if content.Length() != 1 {
		content = document.Find("body")
	}
	w.children(content)
	return string(bytes.TrimSpace(w.text)), nil
}

type pageWriter struct {
	base *url.URL
	text []byte
	// markEnd is where the last list or heading mark ends. A paragraph that starts there needs no break.
	markEnd int
}

func (w *pageWriter) children(parent *goquery.Selection) {
	for _, child := range parent.Contents().EachIter() {
		w.node(child)
	}
}

func (w *pageWriter) node(n *goquery.Selection) {
	around := func(breaks int, mark string) {
		if w.breaks(breaks); mark != "" {
			w.add(mark)
			w.markEnd = len(w.text)
		}
		w.children(n)
		w.breaks(breaks)
	}
	switch name := goquery.NodeName(n); name {
	case "#text":
		w.words(n.Text())
	case "h1", "h2", "h3", "h4", "h5", "h6":
		around(2, strings.Repeat("#", int(name[1]-'0'))+" ")
	case "p", "table", "ul", "ol", "dl", "blockquote", "section", "article":
		around(2, "")
	case "div", "br", "hr", "tr", "dt", "dd", "header", "footer", "summary", "figcaption":
		around(1, "")
	case "li":
		around(1, "- ")
	case "td", "th":
		w.children(n)
		w.words(" | ")
	case "pre":
		n.Find("br").ReplaceWithHtml("\n")
		w.breaks(2)
		w.add("```\n" + strings.Trim(n.Text(), "\n") + "\n```\n\n")
	case "code":
		w.words("`" + n.Text() + "`")
	case "img":
		w.words(n.AttrOr("alt", ""))
	case "a":
		href := n.AttrOr("href", "#")
		link, err := w.base.Parse(href)
		if err != nil || strings.HasPrefix(href, "#") || !strings.HasPrefix(link.Scheme, "http") {
			w.children(n)
		} else if label := squeeze(n.Text()); label != "" {
			w.add("[" + label + "](" + link.String() + ")")
		}
	default:
		w.children(n)
	}
}

func (w *pageWriter) add(text string) { w.text = append(w.text, text...) }

// words adds text with each run of whitespace as one space.
func (w *pageWriter) words(text string) {
	for _, b := range []byte(text) {
		if b > ' ' {
			w.text = append(w.text, b)
		} else if n := len(w.text); n > 0 && w.text[n-1] > ' ' {
			w.add(" ")
		}
	}
}

func (w *pageWriter) breaks(count int) {
	if len(w.text) == w.markEnd {
		return
	}
	w.text = bytes.TrimRight(w.text, " ")
	for !bytes.HasSuffix(w.text, []byte("\n\n"[:count])) {
		w.add("\n")
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
