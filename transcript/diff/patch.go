package diff

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"workbench/transcript"
)

// The modes that git knows.
const (
	plainMode      = "100644"
	executableMode = "100755"
	linkMode       = "120000"
)

const noFile = "/dev/null"

func gitMode(v Version) string {
	switch {
	case v.Mode&fs.ModeSymlink != 0:
		return linkMode
	case v.Mode&0o100 != 0:
		return executableMode
	}
	return plainMode
}

// Patch is a unified diff that git apply takes. It holds no control character but tabs and line ends: a
// file with any other goes as a binary one. Files that cannot be in it are named at the top.
func Patch(files []*File) string {
	var remarks, patch strings.Builder
	for _, f := range files {
		switch {
		case f.Unread:
			fmt.Fprintf(&remarks, "# Left out: %s (%s)\n", quote(f.Path()), transcript.Headline(f.Remark))
		case isOutside(f.Old.Path) || isOutside(f.New.Path):
			fmt.Fprintf(&remarks, "# Left out: %s (it is outside the workspace)\n", quote(f.Path()))
		case f.Old.Exists() && f.New.Exists() && f.Old.Mode.Type() != f.New.Mode.Type():
			Compare(f.Old, Version{}).write(&patch)
			Compare(Version{}, f.New).write(&patch)
		default:
			f.write(&patch)
		}
	}
	if strings.HasSuffix(patch.String(), "\n\n") {
		patch.WriteString("-- \n") // as format-patch ends; it keeps a binary file's last, empty line from being trimmed
	}
	return remarks.String() + patch.String()
}

func isOutside(path string) bool { return strings.HasPrefix(path, "/") }

func (f *File) write(patch *strings.Builder) {
	oldName, newName := quote("a/"+f.Path()), quote("b/"+f.Path())
	if f.IsRenamed() {
		oldName = quote("a/" + f.Old.Path)
	}
	fmt.Fprintf(patch, "diff --git %s %s\n", oldName, newName)
	switch {
	case !f.Old.Exists():
		fmt.Fprintf(patch, "new file mode %s\n", gitMode(f.New))
		oldName = noFile
	case !f.New.Exists():
		fmt.Fprintf(patch, "deleted file mode %s\n", gitMode(f.Old))
		newName = noFile
	case gitMode(f.Old) != gitMode(f.New):
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", gitMode(f.Old), gitMode(f.New))
	}
	if f.IsRenamed() {
		fmt.Fprintf(patch, "rename from %s\nrename to %s\n", quote(f.Old.Path), quote(f.New.Path))
	}
	if f.Old.Text == f.New.Text {
		return
	}
	var hunks strings.Builder
	for _, h := range f.Hunks {
		hunks.WriteString(f.HunkText(h))
	}
	if text := strings.ReplaceAll(hunks.String(), "\r\n", "\n"); f.IsBinary() || transcript.Inert(text) != text {
		fmt.Fprintf(patch, "index %s..%s\nGIT binary patch\n%s%s", objectName(f.Old), objectName(f.New), literal(f.New.Text), literal(f.Old.Text))
		return
	}
	if f.Old.Exists() && f.New.Exists() && gitMode(f.Old) == linkMode {
		fmt.Fprintf(patch, "index %s..%s %s\n", objectName(f.Old), objectName(f.New), linkMode)
	}
	fmt.Fprintf(patch, "--- %s\n+++ %s\n%s", oldName, newName, hunks.String())
}

// HunkText is a hunk as a unified diff has it.
func (f *File) HunkText(h Hunk) string {
	place := func(r Range) string { return fmt.Sprintf("%d,%d", min(r.From+1, r.To), r.size()) }
	var text strings.Builder
	fmt.Fprintf(&text, "@@ -%s +%s @@\n", place(h.Old), place(h.New))
	for _, l := range h.Lines {
		text.WriteByte(byte(l.Kind))
		text.WriteString(f.Text(l))
		if !strings.HasSuffix(f.Text(l), "\n") {
			text.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return text.String()
}

// quote writes a name that is not plain as C would, which is how git reads it.
func quote(name string) string {
	if transcript.Inert(name) == name && !strings.ContainsAny(name, " \t\n\"\\") {
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

func objectName(v Version) string {
	if !v.Exists() {
		return strings.Repeat("0", 2*sha1.Size)
	}
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(v.Text), v.Text)))
}

// literal is a whole file in a binary patch: deflated, and in rows of base 85 that each begin with their length.
func literal(data string) string {
	const (
		digits  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	)
	// Nothing here can fail: it all goes to memory.
	var packed bytes.Buffer
	deflate := zlib.NewWriter(&packed)
	_, _ = deflate.Write([]byte(data))
	_ = deflate.Close()

	text := fmt.Appendf(nil, "literal %d\n", len(data))
	for row := range slices.Chunk(packed.Bytes(), len(lengths)) {
		text = append(text, lengths[len(row)-1])
		for group := range slices.Chunk(row, 4) {
			var padded [4]byte
			copy(padded[:], group)
			var encoded [5]byte
			if ascii85.Encode(encoded[:], padded[:]) == 1 {
				copy(encoded[:], "!!!!!") // git has no short form for zeros
			}
			for _, digit := range encoded {
				text = append(text, digits[digit-'!'])
			}
		}
		text = append(text, '\n')
	}
	return string(append(text, '\n'))
}
