package testrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDetect(t *testing.T) {
	for files, want := range map[string]string{
		"here/go.mod":                             "go test ./...",
		"go.mod":                                  "sh -c 'cd .. && go test ./...'",
		"go.mod here/Cargo.toml":                  "cargo test",
		"here/package.json":                       "env CI=1 npm test",
		"here/package.json here/yarn.lock":        "env CI=1 yarn test",
		"here/test_a.py":                          "python3 -B -m unittest",
		"here/tests/test_a.py":                    "python3 -B -m unittest discover -s tests",
		"here/setup.py bin/pytest":                "pytest",
		"here/setup.py bin/pytest bin/python3":    "python3 -B -m pytest",
		"here/test_a.py here/.venv/bin/pytest":    ".venv/bin/python -B -m pytest",
		"here/pyproject.toml here/uv.lock bin/uv": "uv run pytest",
		"../go.mod":                               "",
	} {
		top := filepath.Join(t.TempDir(), "top")
		for name := range strings.FieldsSeq(files + " here/README") {
			path := filepath.Join(top, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte("\uFEFF"+`{"scripts": {"test": "vitest"}}`), 0o600))
		}
		got, err := Detect(top+"/here", top, top+"/bin")
		require.Equal(t, want, got, files)
		require.Equal(t, want == "", err != nil, files)
	}
}
