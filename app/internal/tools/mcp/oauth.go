package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

// loginLimit is how long the user gets in the browser.
const loginLimit = 5 * time.Minute

// challenge is the parameters of a WWW-Authenticate header.
type challenge map[string]string

var challengeParameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`) })

func parseChallenge(header http.Header) challenge {
	demand := challenge{}
	for _, value := range header.Values("WWW-Authenticate") {
		for _, match := range challengeParameter().FindAllStringSubmatch(value, -1) {
			demand[strings.ToLower(match[1])] = match[2] + match[3]
		}
	}
	return demand
}

// loginNeeded is a server's demand for a login, or for a wider one.
type loginNeeded struct {
	server string
	challenge
}

func (e loginNeeded) Error() string {
	return "it needs a login, which the user gives with /mcp login " + e.server
}

// Login takes the user through a server's OAuth login, and connects anew. open shows the user an address.
func (p *Pool) Login(ctx context.Context, name string, open func(address string)) (Status, error) {
	l, err := p.settled(ctx, name)
	if err != nil {
		return Status{}, err
	}
	server, err := l.server.resolved(p.opts.Dir)
	if err != nil || server.URL == "" {
		return Status{}, cmp.Or(err, fmt.Errorf("%s is a program, and only a server with a url has a login", name))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginLimit, fmt.Errorf("the login was not finished within %v", loginLimit))
	defer cancel()
	var demand loginNeeded
	if last := l.demand.Load(); last != nil {
		demand = *last
	}
	fresh, err := discover(ctx, server, demand.challenge)
	if err != nil {
		return Status{}, err
	}
	fresh.path = loginPath(p.opts.Logins, server)
	if old := readLogin(fresh.path); old != nil && demand.challenge["error"] == "insufficient_scope" {
		fresh.Scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Scopes, fresh.Scopes))))
	}
	if err := fresh.authorize(ctx, server.CallbackPort, open); err != nil {
		return Status{}, err
	}
	return p.Probe(ctx, name)
}

// Logout forgets a server's login. It reports whether there was one.
func (p *Pool) Logout(s Server) bool {
	s, _ = s.resolved(p.opts.Dir) // one that cannot be resolved has no login
	return os.Remove(loginPath(p.opts.Logins, s)) == nil
}

// discover finds the server's description of itself (RFC 9728). The library looks in one place only,
// and does not tell the scopes.
func discover(ctx context.Context, s Server, demand challenge) (*login, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	origin := address.Scheme + "://" + address.Host
	path := strings.TrimSuffix(address.EscapedPath(), "/")
	fresh := &login{Resource: origin + path, ClientID: s.ClientID, ClientSecret: s.ClientSecret, Scopes: strings.Fields(demand["scope"])}
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	for _, place := range []string{demand["resource_metadata"], wellKnown + path, wellKnown} {
		var described struct {
			Resource string   `json:"resource"`
			Scopes   []string `json:"scopes_supported"`
		}
		if !strings.HasPrefix(place, origin+"/") || !fetchJSON(ctx, place, &described) {
			continue
		}
		if resource := strings.TrimSuffix(described.Resource, "/") + "/"; !strings.HasPrefix(resource, origin+"/") || !strings.HasPrefix(fresh.Resource+"/", resource) {
			return nil, fmt.Errorf("the server asks for a login to %q, which is not its own address", described.Resource)
		}
		fresh.Resource = described.Resource
		fresh.MetadataURL = place
		if len(fresh.Scopes) == 0 {
			fresh.Scopes = described.Scopes
		}
		return fresh, nil
	}
	fresh.Resource = origin // servers from before that description are their own authorization server
	return fresh, nil
}

func fetchJSON(ctx context.Context, address string, into any) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(into) == nil
}

// authorize runs the authorization code flow with PKCE, and saves the token.
func (l *login) authorize(ctx context.Context, port int, open func(string)) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	state := rand.Text()
	verifier := oauth2.GenerateVerifier()
	returned := make(chan url.Values, 1)
	callback := &http.Server{ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "You can close this page and go back to workbench.\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case returned <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = callback.Serve(listener) }() // until Close
	defer callback.Close()

	handler := l.handler("http://" + listener.Addr().String() + "/callback")
	if l.ClientID == "" {
		if err := handler.RegisterClient(ctx, clientName); err != nil {
			return fmt.Errorf("%w; if you have registered a client yourself, set its client_id", err)
		}
	}
	address, err := handler.GetAuthorizationURL(ctx, state, oauth2.S256ChallengeFromVerifier(verifier))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(address, "http") {
		return errors.New("the server names no page to log in on")
	}
	// Some servers' endpoints have a query of their own, and the library adds a second question mark.
	if endpoint, query, _ := strings.Cut(address, "?"); strings.Contains(query, "?") {
		address = endpoint + "?" + strings.Replace(query, "?", "&", 1)
	}
	l.ClientID = handler.GetClientID()
	l.ClientSecret = handler.GetClientSecret()
	l.Issuer = handler.GetCredentialsIssuer()
	l.AuthMethod = handler.GetTokenEndpointAuthMethod()
	open(address)
	select {
	case query := <-returned:
		return handler.ProcessAuthorizationCallback(ctx, query, verifier)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
