package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"workbench/app/config"
	"workbench/kernel/sys"
	"workbench/kernel/sys/textfile"
	"workbench/transcript/store"
)

// backedUp is what is copied from the settings folder. credentials.toml and mcp.json, which hold keys, are not.
var backedUp = []string{"config.toml", "system.md", "memory.md", "hooks.json", "hooks.yaml", "roles", "skills", "themes"}

// BackUp commits redacted copies, so that no secret enters a history that cannot be edited.
func (h *History) BackUp() error {
	if !h.opts.Config.Get().Backup.Git {
		return nil
	}
	repository := config.BackupDir()
	if err := os.MkdirAll(repository, 0o700); err != nil {
		return err
	}
	lock := flock.New(repository + ".lock")
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("the backup failed: %w", err)
	}
	settingsErr := h.copySettings(filepath.Join(repository, "config"))
	sessionsErr := h.copySessions(store.Store{Root: filepath.Join(repository, "sessions")})
	if err := cmp.Or(settingsErr, sessionsErr); err != nil {
		return fmt.Errorf("the backup failed: %w", err)
	}
	git := func(args ...string) error {
		// The user's own git settings could ask for a passphrase or run hooks, and quitting must not wait.
		cmd := exec.Command("git", append([]string{"-c", "user.name=workbench", "-c", "user.email=workbench@localhost"}, args...)...)
		cmd.Dir = repository
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := sys.CombinedOutput(cmd); err != nil {
			return fmt.Errorf("the backup failed: git %s: %w: %s", args[0], err, strings.TrimSpace(string(output)))
		}
		return nil
	}
	if err := git("init", "--quiet", "--shared=0600"); err != nil {
		return err
	}
	if err := git("add", "--all", "--force"); err != nil {
		return err
	}
	if unchanged := git("diff", "--cached", "--quiet") == nil; unchanged {
		return nil
	}
	title := "Update the settings"
	if h.opts.Host.Log().Snapshot().Exchanges() > 0 {
		title = h.opts.Redactor().Redact(store.CardOf(h.opts.Dir, h.opts.Host.Log()).Title)
	}
	return git("commit", "--quiet", "--allow-empty-message", "--message", title)
}

func (h *History) copySettings(to string) error {
	errs := []error{os.RemoveAll(to)}
	redactor := h.opts.Redactor()
	for _, name := range backedUp {
		errs = append(errs, fs.WalkDir(os.DirFS(config.Dir()), name, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			// What is missing, too large or not a file is no setting.
			text, readErr := textfile.Read(filepath.Join(config.Dir(), path))
			if err != nil || readErr != nil || strings.HasPrefix(entry.Name(), ".") {
				return nil
			}
			target := filepath.Join(to, path)
			if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
				return err
			}
			return os.WriteFile(target, []byte(redactor.Redact(text)), 0o600)
		}))
	}
	return errors.Join(errs...)
}

// copySessions brings the copies up to date. They hold what an export would.
func (h *History) copySessions(copies store.Store) error {
	sessions, err := h.opts.Store.All()
	old, oldErr := copies.All()
	if err := cmp.Or(err, oldErr); err != nil {
		return err
	}
	stale := map[string]store.Entry{}
	for _, entry := range old {
		stale[entry.ID] = entry
	}
	var errs []error
	for _, entry := range sessions {
		copied := stale[entry.ID]
		delete(stale, entry.ID)
		if copied.Modified.After(entry.Modified) {
			continue
		}
		if session, err := store.Read(entry.Path); err == nil { // one from a newer version is that version's to copy
			errs = append(errs, copies.Copy(session.Header, h.shareable(session.Log)))
		}
	}
	for _, deleted := range stale {
		errs = append(errs, os.Remove(deleted.Path))
	}
	return errors.Join(errs...)
}
