// Package config layers the settings, and knows where workbench keeps its files.
package config

// Settings is the table of settings. A field's tags give its key, its help, its default and, with
// choices, the values it may take. A number may have a min (else 0) and a max, and a secret is never
// shown. Listing, completion, checking and the reference come from these tags.
type Settings struct {
	Models
	Mode        string            `toml:"mode" default:"code" choices:"code,prompt,shell" help:"The mode that the screen opens in"`
	Theme       string            `toml:"theme" default:"auto" help:"A theme's name, or auto to follow the terminal's background"`
	Images      string            `toml:"images" default:"auto" choices:"auto,kitty,sixel,iterm,blocks" help:"How pictures are drawn; auto asks the terminal"`
	Notify      string            `toml:"notify" default:"auto" help:"How to call you when long work ends or a question opens: auto, bell, off, or a command that gets the message as $1"`
	Role        string            `toml:"role" help:"The role that sessions start with"`
	Editing     string            `toml:"editing" default:"emacs" choices:"emacs,vi" help:"The keys that edit the composer"`
	ClaudeHome  string            `toml:"claude_home" default:"ask" choices:"ask,read,ignore" help:"Whether your Claude Code set-up in ~/.claude is used"`
	Permissions Permissions       `toml:"permissions"`
	Agent       Agent             `toml:"agent"`
	Checks      map[string]string `toml:"checks" help:"A command that checks each file of this glob after the model edits it; {file} is the file"`
	Web         Web               `toml:"web"`
	Kernel      Kernel            `toml:"kernel"`
	Prompt      Prompt            `toml:"prompt"`
	MCP         MCP               `toml:"mcp"`
	Backup      Backup            `toml:"backup"`
	Search      Search            `toml:"search"`
	Digest      Digest            `toml:"digest"`
	Keys        Bindings          `toml:"keys" help:"The keys of the action with this name, in place of its own"`
	Detach      Detach            `toml:"detach"`
	Page        Page              `toml:"page"`
}
