package web

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPageText(f *testing.F) {
	f.Add("<h1>a</h1><ul><li><a href='../b'>c</a><pre> d\n</pre></ul><table><tr><td><br><img alt=e>")
	f.Fuzz(func(t *testing.T, page string) {
		text, err := pageText(strings.NewReader("<script>unseen-code</script>"+page), &url.URL{Scheme: "https", Host: "example.com"})
		if err == nil && !strings.Contains(page, "unseen") {
			require.NotContains(t, text, "unseen-code")
		}
	})
}
