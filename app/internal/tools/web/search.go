package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"workbench/modes/prompt/tools"
)

const (
	maxResults = 8
	maxQuery   = 499 // DuckDuckGo's limit, in characters
)

// Engine is a search service.
type Engine struct {
	name, endpoint string
	search         func(ctx context.Context, endpoint, query string) ([]result, error)
}

type result struct{ Title, URL, Text string }

type searchArguments struct {
	Query string `json:"query"`
}

// Search is web_search.
func Search(e Engine) tools.Tool {
	return tools.Define("web_search", "web", "Search the web.", func(_ context.Context, a searchArguments) (*tools.Action, error) {
		query := oneLine(a.Query)
		if query == "" || len([]rune(query)) > maxQuery {
			return nil, fmt.Errorf("a query has from 1 to %d characters", maxQuery)
		}
		return &tools.Action{
			Effects: tools.Effects{Unconfined: "it sends the query to " + e.name},
			Title:   query, Preview: query, Editable: "query",
			Run: func(ctx context.Context, grant tools.Grant) error {
				results, err := e.search(ctx, e.endpoint, query)
				if err != nil {
					return fmt.Errorf("%s: %w", e.name, err)
				}
				var entries []string
				for _, r := range results[:min(len(results), maxResults)] {
					entries = append(entries, strings.TrimSpace(oneLine(r.Title)+"\n"+r.URL+"\n"+oneLine(r.Text)))
				}
				grant.Answer(cmp.Or(strings.Join(entries, "\n\n"), "[no results]"), "")
				return nil
			},
		}, nil
	})
}

// post follows no redirect, which could take a key to another host.
func post(ctx context.Context, endpoint, body string, header http.Header) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Close = header, true
	return send(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, request)
}

// DuckDuckGo reads that service's plain HTML results. An empty endpoint is the real one.
func DuckDuckGo(endpoint string) Engine {
	return Engine{"DuckDuckGo", cmp.Or(endpoint, "https://html.duckduckgo.com/html/"), searchDuckDuckGo}
}

func searchDuckDuckGo(ctx context.Context, endpoint, query string) ([]result, error) {
	got, err := post(ctx, endpoint, url.Values{"q": {query}}.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
	if err != nil {
		return nil, err
	}
	page, err := goquery.NewDocumentFromReader(bytes.NewReader(got.body))
	switch {
	case err != nil:
		return nil, err
	case got.status == http.StatusAccepted || page.Find("#challenge-form, [class*=anomaly-modal]").Length() > 0:
		return nil, errors.New(`it has blocked this search as automated; try later, or the user can set web.search = "exa"`)
	case got.status != http.StatusOK:
		return nil, fmt.Errorf("it answered %d %s", got.status, http.StatusText(got.status))
	case page.Find("#links").Length() == 0:
		return nil, errors.New("its answer is not a page of results")
	}
	var results []result
	for _, entry := range page.Find("#links > .web-result").Not(".result--ad").EachIter() {
		title := entry.Find("h2 a").First()
		if link, err := url.Parse(title.AttrOr("href", "")); err == nil && link.String() != "" {
			address := link.String()
			if link.Path == "/l/" {
				address = cmp.Or(link.Query().Get("uddg"), address)
			}
			results = append(results, result{title.Text(), address, entry.Find(".result__snippet").Text()})
		}
	}
	return results, nil
}

// Exa uses that service's API. An empty endpoint is the real one.
func Exa(endpoint string, key func() (string, error)) Engine {
	return Engine{"Exa", cmp.Or(endpoint, "https://api.exa.ai/search"), func(ctx context.Context, endpoint, query string) ([]result, error) {
		secret, err := key()
		if err != nil {
			return nil, err
		}
		body, _ := json.Marshal(map[string]any{ // plain data
			"query": query, "type": "auto", "numResults": maxResults,
			"contents": map[string]any{"text": map[string]any{"maxCharacters": 800}},
		})
		got, err := post(ctx, endpoint, string(body), http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {secret}})
		if err != nil {
			return nil, err
		}
		if got.status != http.StatusOK {
			return nil, fmt.Errorf("it answered %d %s: %.300s", got.status, http.StatusText(got.status), strings.ReplaceAll(string(got.body), secret, "…"))
		}
		var answer struct{ Results []result }
		err = json.Unmarshal(got.body, &answer)
		return answer.Results, err
	}}
}
