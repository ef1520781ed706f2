package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"workbench/kernel/sys/textfile"
)

// addressesTable holds the address that each key was given for. The keys themselves stand at the top.
const addressesTable = "addresses"

// Credential is a stored key.
type Credential struct {
	Key string
	// Address is the only one that the key may go to. A key written by hand may have none.
	Address string
}

// CredentialsFile is where keys are stored.
func CredentialsFile() string { return filepath.Join(Dir(), "credentials.toml") }

// Credentials reads the stored keys, by name in lower case.
func Credentials() (map[string]Credential, error) {
	text, err := textfile.Read(CredentialsFile())
	if err != nil && !textfile.Missing(err) {
		return nil, err
	}
	written, err := parseCredentials(text)
	credentials := map[string]Credential{}
	for name, credential := range written {
		credentials[strings.ToLower(name)] = credential
	}
	return credentials, err
}

func parseCredentials(text string) (map[string]Credential, error) {
	const form = `each line must have the form openai = "KEY"`
	var entries map[string]any
	if _, err := toml.Decode(text, &entries); err != nil {
		// The parser's own message may quote a key.
		var located toml.ParseError
		errors.As(err, &located)
		return nil, textfile.Problem{Path: CredentialsFile(), Line: located.Position.Line, Err: errors.New(form)}
	}
	addresses, _ := entries[addressesTable].(map[string]any)
	delete(entries, addressesTable)
	credentials := map[string]Credential{}
	for name, entry := range entries {
		secret, isText := entry.(string)
		if !isText {
			return nil, fmt.Errorf("%s: %s, with no section above it", CredentialsFile(), form)
		}
		address, _ := addresses[name].(string)
		credentials[name] = Credential{strings.TrimSpace(secret), address}
	}
	return credentials, nil
}

// SaveCredential stores a key, or forgets the stored one when the key is empty.
func SaveCredential(name string, credential Credential) error {
	if err := os.Chmod(CredentialsFile(), 0o600); err != nil && !textfile.Missing(err) {
		return err
	}
	return textfile.Update(CredentialsFile(), func(text string) (string, error) {
		credentials, err := parseCredentials(text)
		if err != nil {
			return "", err
		}
		for written := range credentials {
			if strings.EqualFold(written, name) {
				name = written
			}
		}
		for _, entry := range []struct {
			key   key
			value string
		}{{key{name}, credential.Key}, {key{addressesTable, name}, credential.Address}} {
			if credential.Key == "" || entry.value == "" {
				text = removeFromText(text, entry.key)
			} else {
				text = setInText(text, entry.key, Literal(entry.value))
			}
		}
		_, err = parseCredentials(text)
		return text, err
	})
}
