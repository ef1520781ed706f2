package repomap

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDefinedName(f *testing.F) {
	for _, seed := range []string{"func (r *T[K]) Name(", "export default async function* f<", "static int *f(void) {", "  def é(", "impl<"} {
		f.Add(seed)
	}
	all := languages()
	f.Fuzz(func(t *testing.T, line string) {
		for _, language := range all {
			require.Contains(t, line, string(language.definedName([]byte(line))))
		}
	})
}
