package htmltext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

func TestAPageReadsInDocumentOrderWithoutWhatIsUnseen(t *testing.T) {
	root, err := html.Parse(strings.NewReader(`<style>p{}</style><h2>One</h2><table><tr><th>a<th>b<tr><td>1<td>2</table>
		<p hidden>unseen</p><h2>Two</h2><ol><li>see <img alt="the plot" src="data:image/png;base64,AAAA"></ol><script>x()</script>`))
	require.NoError(t, err)
	text, err := Markdown(root)
	require.NoError(t, err)
	require.Equal(t, "## One\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n## Two\n\n1. see the plot", text)
}
