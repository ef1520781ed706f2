// Package audit keeps the record of what was decided and run, as JSON lines that all sessions append to.
package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Entry is one line of the log. A call that runs has two: its decision, and that again with the outcome.
type Entry struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Block   int       `json:"block"`
	Dir     string    `json:"dir,omitempty"`
	// Actor is user, model, or agent and the name of another that called.
	Actor string `json:"actor"`
	Tool  string `json:"tool"`
	// Text is the command or code, or what stands for the call.
	Text string `json:"text"`
	Risk string `json:"risk,omitempty"`
	// Decision is allowed, approved, edited, refused, blocked or skipped.
	Decision string `json:"decision,omitempty"`
	Why      string `json:"why,omitempty"`
	Sandbox  string `json:"sandbox,omitempty"`
	// Outcome is done, failed or interrupted.
	Outcome string  `json:"outcome,omitempty"`
	Exit    int     `json:"exit,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Log is the file at Path.
type Log struct {
	Path string
	// Redact withholds the secrets in a text.
	Redact func(string) string
}

const maxText = 16 << 10

// Append adds an entry, in one write so that other sessions' entries do not mix with it.
func (l Log) Append(entry Entry) error {
	entry.Time = time.Now().Round(time.Millisecond)
	for _, text := range []*string{&entry.Text, &entry.Why, &entry.Dir} {
		// Cutting first could leave half a secret unrecognised.
		*text = l.Redact(*text)
		if len(*text) > maxText {
			*text = strings.ToValidUTF8((*text)[:maxText], "") + "…"
		}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := cmp.Or(encoder.Encode(entry), os.MkdirAll(filepath.Dir(l.Path), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(l.Path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(slices.Concat(mend(file), line.Bytes()))
	return errors.Join(err, file.Close())
}

// mend is the newline that a torn last line lacks.
func mend(file *os.File) []byte {
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1) // the write will report a bad file
	}
	if last[0] == '\n' {
		return nil
	}
	return []byte{'\n'}
}

// Search returns the newest entries, oldest first, that hold every word of a query in any letter case.
// A decision is left out where its run follows.
func (l Log) Search(query string, most int) ([]Entry, error) {
	file, err := os.Open(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	words := strings.Fields(strings.ToLower(query))
	var entries []Entry
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var entry Entry
		if json.Unmarshal(lines.Bytes(), &entry) != nil || !entry.holds(words) {
			continue
		}
		if at := slices.IndexFunc(entries[max(len(entries)-64, 0):], entry.ends); at >= 0 {
			entries[max(len(entries)-64, 0)+at] = entry
		} else if entries = append(entries, entry); len(entries) > most {
			entries = entries[1:]
		}
	}
	return entries, lines.Err()
}

// Forget blanks the user's own commands in a session. It writes in place, so other sessions may append meanwhile.
func (l Log) Forget(session string) error {
	file, err := os.OpenFile(l.Path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for lines, at := bufio.NewReader(file), int64(0); ; {
		line, readErr := lines.ReadBytes('\n')
		var entry Entry
		if json.Unmarshal(line, &entry) == nil && entry.Session == session && entry.Actor == "user" {
			_, err = file.WriteAt(bytes.Repeat([]byte{' '}, len(bytes.TrimSpace(line))), at)
		}
		at += int64(len(line))
		if err != nil || errors.Is(readErr, io.EOF) {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

func (e Entry) ends(earlier Entry) bool {
	return e.Outcome != "" && earlier.Outcome == "" && e.Block == earlier.Block && e.Session == earlier.Session && e.Decision == earlier.Decision
}

func (e Entry) holds(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join([]string{e.Session, e.Dir, e.Actor, e.Tool, e.Text, e.Risk, e.Decision, e.Why, e.Outcome}, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Verdict is the decision and the outcome in a few words.
func (e Entry) Verdict() string {
	outcome := e.Outcome
	if e.Exit != 0 {
		outcome = fmt.Sprintf("exit %d", e.Exit)
	}
	return strings.Trim(e.Decision+", "+outcome, ", ")
}
