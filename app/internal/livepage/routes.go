package livepage

import (
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/page"
)

// pace is the least time between two updates of an open page.
const pace = 150 * time.Millisecond

// guarded lets a request through only if it reads, names this machine, and has the secret.
func guarded(secret string, routes http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		// Another site's name can be made to resolve here. The port may differ, since it can be forwarded.
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "The page answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(secret)) != 1:
			http.Error(w, "This is not the page's address. /view prints it.", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			http.Error(w, "The page is read-only.", http.StatusMethodNotAllowed)
		case !hasSlash:
			http.Redirect(w, r, "/"+secret+"/", http.StatusFound)
		default:
			http.StripPrefix("/"+secret, routes).ServeHTTP(w, r)
		}
	})
}

func (s *Server) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", s.servePage)
	routes.HandleFunc("/changes", s.serveChanges)
	for _, library := range []page.Library{page.Plotly, page.Vega} {
		routes.HandleFunc("/library/"+string(library), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, s.opts.Library(r.Context(), library)) // a browser may leave
		})
	}
	return routes
}

func (s *Server) servePage(w http.ResponseWriter, _ *http.Request) {
	pieces := s.pieces.of(s.opts.Host.Log())
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page.Live(filepath.Base(s.opts.Host.Dir())+" · workbench", pieces, versionOf(pieces))) // a browser may leave
}

// serveChanges sends events for as long as the browser listens.
func (s *Server) serveChanges(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	// A browser that connects again says which event it had last.
	viewer := &viewer{w: w, version: r.Header.Get("Last-Event-ID")}
	if viewer.version == "" {
		viewer.version = r.URL.Query().Get("version")
	}
	for r.Context().Err() == nil {
		if s.sendUntilSwitch(r, viewer) != nil {
			return
		}
	}
}

func (s *Server) sendUntilSwitch(r *http.Request, to *viewer) error {
	s.mu.Lock()
	switched := s.switched
	s.mu.Unlock()
	log := s.opts.Host.Log()
	changed := make(chan struct{}, 1)
	stop := log.Observe(func(transcript.Op) { modes.Poke(changed) })
	defer stop()
	for {
		if err := to.send(s.pieces.of(log)); err != nil {
			return err
		}
		time.Sleep(pace)
		select {
		case <-changed:
		case <-switched:
			return nil
		case <-r.Context().Done():
			return nil
		}
	}
}

// viewer is one open page, and what it shows.
type viewer struct {
	w       http.ResponseWriter
	version string
	has     map[string]bool
}

// send gives the order of all pieces, and the HTML of those that are new.
func (v *viewer) send(pieces []page.Piece) error {
	order := []string{}
	fresh := map[string]string{}
	has := map[string]bool{}
	for _, piece := range pieces {
		order = append(order, piece.Key)
		has[piece.Key] = true
		if !v.has[piece.Key] {
			fresh[piece.Key] = piece.HTML
		}
	}
	v.has = has
	if version := versionOf(pieces); version != v.version {
		v.version = version
		data, _ := json.Marshal(map[string]any{"order": order, "html": fresh}) // text always encodes
		if _, err := fmt.Fprintf(v.w, "id: %s\ndata: %s\n\n", version, data); err != nil {
			return err
		}
	}
	return http.NewResponseController(v.w).Flush()
}
