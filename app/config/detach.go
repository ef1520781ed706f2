package config

import "time"

// Detach is the [detach] section.
type Detach struct {
	Enabled bool          `toml:"enabled" default:"true" help:"Run the full screen's session in a host process, so that it outlives its terminal"`
	Idle    time.Duration `toml:"idle" default:"24h" help:"How long a detached session stays without work before it ends"`
}
