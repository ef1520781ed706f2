package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mark3labs/mcp-go/client/transport"

	"workbench/kernel/sys/textfile"
)

// login is the OAuth client and token for one server's address. It is the library's token store.
type login struct {
	path string

	Resource     string           `json:"resource"`
	MetadataURL  string           `json:"metadata_url,omitempty"`
	Issuer       string           `json:"issuer,omitempty"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthMethod   string           `json:"auth_method,omitempty"`
	Scopes       []string         `json:"scopes,omitempty"`
	Token        *transport.Token `json:"token"`
}

// loginPath goes by the address, so that a server of the same name elsewhere never gets the token.
func loginPath(dir string, s Server) string {
	return filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(s.URL))))
}

// readLogin returns nil if there is no usable one.
func readLogin(path string) *login {
	saved := &login{path: path}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, saved) != nil || saved.Token == nil {
		return nil
	}
	return saved
}

// GetToken reads the file each time, because another session may have renewed the token.
func (l *login) GetToken(context.Context) (*transport.Token, error) {
	if saved := readLogin(l.path); saved != nil {
		return saved.Token, nil
	}
	return nil, transport.ErrNoToken
}

func (l *login) SaveToken(_ context.Context, token *transport.Token) error {
	saved := *l
	saved.Token = token
	return textfile.Update(l.path, func(string) (string, error) {
		data, err := json.Marshal(saved)
		return string(data), err
	})
}

func (l *login) handler(redirect string) *transport.OAuthHandler {
	handler := transport.NewOAuthHandler(transport.OAuthConfig{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, CredentialsIssuer: l.Issuer, TokenEndpointAuthMethod: l.AuthMethod,
		RedirectURI: redirect, Scopes: l.Scopes, TokenStore: l, ProtectedResourceMetadataURL: l.MetadataURL, PKCEEnabled: true,
	})
	handler.SetBaseURL(l.Resource)
	return handler
}
