package secrets

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/kernel/sys/atomicfile"
	"workbench/transcript/redact"
)

// releasedFile is the path of the fingerprints that pass in one project. It lies in the user's data,
// so that no checkout can release a value.
type releasedFile string

func releasedFileOf(dataDir, project string) releasedFile {
	return releasedFile(filepath.Join(dataDir, "released", string(redact.FingerprintOf(project))))
}

func (f releasedFile) read() (released []redact.Fingerprint, err error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, word := range strings.Fields(string(data)) {
		released = append(released, redact.Fingerprint(word))
	}
	return released, err
}

// set lists a value, or takes it off the list.
func (f releasedFile) set(value redact.Fingerprint, isReleased bool) error {
	released, err := f.read()
	if err != nil || slices.Contains(released, value) == isReleased {
		return err
	}
	var text strings.Builder
	for _, other := range append(released, value) {
		if other != value || isReleased {
			text.WriteString(string(other) + "\n")
		}
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(string(f), []byte(text.String()))
}
