package config

import "path/filepath"

// Search is the [search] section.
type Search struct {
	Model string `toml:"model" help:"PROVIDER/MODEL that makes embeddings, so that /search goes by meaning too; it is sent all your sessions, redacted"`
}

// Digest is the [digest] section.
type Digest struct {
	Auto bool `toml:"auto" help:"At a start, digest this directory's ended sessions in the background"`
}

// IndexDir is the folder of the index that /search reads.
func IndexDir() string { return filepath.Join(DataDir(), "index") }
