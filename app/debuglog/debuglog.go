// Package debuglog is what --debug turns on: a private file of the program's slog records and its crashes.
//
// Other packages call slog.Debug with names, counts and durations, and never with what a user, a
// program or a model wrote. Until Start is called, those records go nowhere.
package debuglog

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"workbench/app/config"
	"workbench/transcript/redact"
)

// longestValue is in characters. What is longer is no name.
const longestValue = 200

// Path is the debug log, which all running instances share.
func Path() string { return filepath.Join(config.DataDir(), "debug.log") }

// Start sends this process's slog records, and the stack of a crash, to the debug log until it exits.
func Start() error {
	if _, err := os.UserHomeDir(); err != nil {
		return fmt.Errorf("there is no home folder for the debug log: %w", err)
	}
	out, err := openBounded(Path(), maxSize)
	if err != nil {
		return fmt.Errorf("the debug log cannot be written: %w", err)
	}
	if err := debug.SetCrashOutput(out.file, debug.CrashOptions{}); err != nil {
		return fmt.Errorf("the debug log cannot take crashes: %w", err)
	}
	slog.SetDefault(newLogger(out, knownSecrets()))
	return nil
}

// knownSecrets is read once. A session's own redactor takes locks that a caller of slog may hold.
func knownSecrets() []redact.Secret {
	secrets := redact.InEnviron(os.Environ())
	credentials, _ := config.Credentials() // the session reports a file that cannot be read
	for _, credential := range credentials {
		if credential.Key != "" {
			secrets = append(secrets, redact.Secret{Value: credential.Key})
		}
	}
	return secrets
}

func newLogger(out *boundedFile, secrets []redact.Secret) *slog.Logger {
	redactor := redact.New(redact.Options{Known: secrets})
	clean := func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return attr
		}
		// Cutting first could leave half a secret unrecognised.
		redacted := redactor.Redact(attr.Value.String())
		return slog.String(attr.Key, fmt.Sprintf("%.*s", longestValue, redacted))
	}
	text := slog.NewTextHandler(out, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: clean})
	return slog.New(ownRecords{text}).With("instance", os.Getpid())
}

// ownRecords drops what libraries log, since they quote the messages that they handle.
type ownRecords struct{ slog.Handler }

func (h ownRecords) Handle(ctx context.Context, record slog.Record) error {
	caller, _ := runtime.CallersFrames([]uintptr{record.PC}).Next()
	if !strings.HasPrefix(caller.Function, "workbench/") && !strings.HasPrefix(caller.Function, "main.") {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h ownRecords) WithAttrs(attrs []slog.Attr) slog.Handler {
	return ownRecords{h.Handler.WithAttrs(attrs)}
}

func (h ownRecords) WithGroup(name string) slog.Handler { return ownRecords{h.Handler.WithGroup(name)} }
