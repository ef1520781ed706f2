package config

// Page is the settings of the web page that /view serves.
type Page struct {
	Port int `toml:"port" max:"65535" help:"The loopback port of the page that /view serves, so that ssh can forward it; 0 takes any free one"`
}
