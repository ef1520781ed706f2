package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"workbench/kernel/sys/textfile"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/wire"
)

// tokenFile is a user's credentials, as gcloud and Google's client libraries write them.
type tokenFile struct {
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret"`
	RefreshToken string    `json:"refresh_token"`
	TokenURI     string    `json:"token_uri"`
	Project      string    `json:"quota_project_id"`
	Token        string    `json:"token"`
	Expiry       time.Time `json:"expiry"`
}

// login keeps the access token of a token file fresh. It never writes to the file, which is another
// program's.
type login struct {
	mu    sync.Mutex
	file  tokenFile
	token *oauth2.Token
}

// authorize returns the server with a fresh token in its headers, if it has a token file.
func (l *login) authorize(ctx context.Context, server *wire.Server) (*wire.Server, error) {
	if server.TokenFile == "" {
		return server, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.read(server.TokenFile); err != nil {
		return nil, &llm.Error{Fault: llm.BadKey, Message: fmt.Sprintf("%s cannot use its token file: %v. Check providers.%[1]s.token_file.", server.Name, err)}
	}
	config := oauth2.Config{ClientID: l.file.ClientID, ClientSecret: l.file.ClientSecret, Endpoint: oauth2.Endpoint{
		TokenURL: cmp.Or(l.file.TokenURI, "https://oauth2.googleapis.com/token"), AuthStyle: oauth2.AuthStyleInParams,
	}}
	token, err := config.TokenSource(ctx, l.token).Token()
	var refused *oauth2.RetrieveError
	if errors.As(err, &refused) && refused.Response.StatusCode < http.StatusInternalServerError {
		return nil, wire.Classify(server.Endpoint, http.StatusUnauthorized, cmp.Or(refused.ErrorDescription, refused.ErrorCode))
	} else if err != nil {
		return nil, server.Failure(ctx, err)
	}
	l.token = token
	authorized := *server
	authorized.Header = server.Header.Clone()
	authorized.Header.Set("Authorization", "Bearer "+token.AccessToken)
	if l.file.Project != "" {
		authorized.Header.Set("X-Goog-User-Project", l.file.Project)
	}
	return &authorized, nil
}

// read takes up the file anew when it has changed, as it does when the user signs in again.
func (l *login) read(path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	var file tokenFile
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if file.RefreshToken == "" || file.ClientID == "" {
		return fmt.Errorf("%s lacks refresh_token or client_id", path)
	}
	if file != l.file {
		l.file, l.token = file, &oauth2.Token{RefreshToken: file.RefreshToken}
		if !file.Expiry.IsZero() {
			l.token.AccessToken, l.token.Expiry = file.Token, file.Expiry
		}
	}
	return nil
}
