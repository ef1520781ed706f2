package kernel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// requestLimit bounds each request to a server but the one that starts a kernel.
const requestLimit = 10 * time.Second

// Gateway is a Jupyter server, JupyterHub's user server, or a kernel gateway.
type Gateway struct {
	base  *url.URL
	token string
	env   Environment
}

// NewGateway takes the token from the URL, or else from JUPYTER_TOKEN. It contacts nobody.
func NewGateway(address string, env Environment) (*Gateway, error) {
	// The parser's own error would repeat the token.
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("a gateway is a URL such as http://localhost:8888/?token=TOKEN")
	}
	if base.User != nil {
		return nil, errors.New("a gateway's URL takes no user or password: end it with ?token=TOKEN, or set JUPYTER_TOKEN")
	}
	token := cmp.Or(base.Query().Get("token"), env.Get("JUPYTER_TOKEN"))
	// The URL that a server prints, and that people copy, is that of its web page.
	path := strings.TrimRight(base.Path, "/")
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/tree"), "/lab")
	return &Gateway{&url.URL{Scheme: base.Scheme, Host: base.Host, Path: path}, token, env}, nil
}

// URL is the server's address, without the token.
func (g *Gateway) URL() string { return g.base.String() }

// refusal is a server's answer other than success.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refused(err error, statuses ...int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

func (g *Gateway) header() http.Header {
	if g.token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"token " + g.token}}
}

// serverClient follows no redirect: one leads to a login page, and would take the token along.
func serverClient() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (g *Gateway) refusal(response *http.Response) error {
	var body struct{ Message, Reason string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&body) // a proxy answers in HTML
	text := fmt.Sprintf("%s answered %s", g.URL(), response.Status)
	if detail := cmp.Or(body.Message, body.Reason); detail != "" && detail != http.StatusText(response.StatusCode) {
		text += fmt.Sprintf(": %.300s", detail)
	}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusFound {
		text += "; check the token in the URL or in JUPYTER_TOKEN"
	}
	if g.token != "" {
		text = strings.ReplaceAll(text, g.token, "…")
	}
	return refusal{response.StatusCode, text}
}

func (g *Gateway) request(ctx context.Context, limit time.Duration, method string, body fields, answer any, path ...string) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, g.base.JoinPath("api").JoinPath(path...).String(), bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header, request.Close = g.header(), true
	response, err := serverClient().Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", g.URL(), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return g.refusal(response)
	}
	if answer != nil && json.NewDecoder(io.LimitReader(response.Body, maxMessage)).Decode(answer) != nil {
		return fmt.Errorf("%s does not answer as a Jupyter server does", g.URL())
	}
	return nil
}

// Specs lists the server's kernelspecs, by name.
func (g *Gateway) Specs(ctx context.Context) ([]Spec, error) {
	var answer struct {
		Kernelspecs map[string]struct{ Spec Spec }
	}
	err := g.request(ctx, requestLimit, http.MethodGet, nil, &answer, "kernelspecs")
	var specs []Spec
	for _, name := range slices.Sorted(maps.Keys(answer.Kernelspecs)) {
		spec := answer.Kernelspecs[name].Spec
		spec.Name = name
		specs = append(specs, spec)
	}
	return specs, err
}

// Running lists the server's kernels whose ids start with a prefix.
func (g *Gateway) Running(ctx context.Context, prefix string) ([]Running, error) {
	var all []Running
	err := g.request(ctx, requestLimit, http.MethodGet, nil, &all, "kernels")
	return slices.DeleteFunc(all, func(r Running) bool { return !strings.HasPrefix(r.ID, prefix) }), err
}

// Start starts a kernel by the name of its kernelspec, or the server's default for none.
func (g *Gateway) Start(ctx context.Context, name string) (*Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, errSlowStart)
	defer cancel()
	// Enterprise Gateway hands these to the cluster.
	passed := map[string]string{"KERNEL_USERNAME": g.env.Get("USER")}
	for _, entry := range g.env {
		if key, value, _ := strings.Cut(entry, "="); strings.HasPrefix(key, "KERNEL_") {
			passed[key] = value
		}
	}
	body := fields{"env": passed}
	if name != "" {
		body["name"] = name
	}
	var started Running
	// The server goes on without us, and only its answer says which kernel to delete.
	lingering, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(idleExitGrace, giveUp) })()
	if err := g.request(lingering, startLimit, http.MethodPost, body, &started, "kernels"); err != nil {
		return nil, g.explainStart(ctx, name, err)
	}
	c, err := g.connect(ctx, started)
	if err != nil {
		return nil, errors.Join(err, remote{g, started.ID}.delete())
	}
	return c.started(ctx)
}

// explainStart exists because a server answers an unknown name with a bare 500.
func (g *Gateway) explainStart(ctx context.Context, name string, cause error) error {
	if name == "" || !refused(cause, http.StatusInternalServerError, http.StatusNotFound) {
		return cause
	}
	specs, err := g.Specs(ctx)
	var names []string
	for _, spec := range specs {
		names = append(names, spec.Name)
	}
	if err != nil || slices.Contains(names, name) {
		return cause
	}
	return unknownKernel(name, names)
}

// Attach joins a running kernel by the start of its id. Close leaves it running.
func (g *Gateway) Attach(ctx context.Context, prefix string) (*Client, error) {
	matches, err := g.Running(ctx, prefix)
	if refused(err, http.StatusForbidden) {
		// Gateways do not list their kernels unless set to, but answer for a whole id.
		matches = make([]Running, 1)
		if g.request(ctx, requestLimit, http.MethodGet, nil, &matches[0], "kernels", url.PathEscape(prefix)) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	found, err := only(prefix, matches)
	if err != nil {
		return nil, err
	}
	c, err := g.connect(ctx, found)
	if err != nil {
		return nil, err
	}
	return c.attached(ctx)
}

func (g *Gateway) connect(ctx context.Context, kernel Running) (*Client, error) {
	link, err := dialWebsocket(ctx, g, kernel.ID)
	if err != nil {
		return nil, err
	}
	info := Info{ID: kernel.ID, Name: kernel.Name, Label: kernel.Name + "@" + g.base.Hostname(), Place: g.URL(), Gateway: g.URL()}
	return newClient(info, link, remote{g, kernel.ID}), nil
}

// remote is a kernel that a server holds.
type remote struct {
	gateway *Gateway
	id      string
}

func (r remote) interrupt(*Client) error {
	return r.gateway.request(context.Background(), requestLimit, http.MethodPost, nil, nil, "kernels", r.id, "interrupt")
}

func (remote) keep(context.Context, *Client) error { return nil }

func (r remote) stop(c *Client) error {
	if errors.Is(c.Err(), errDiedOnServer) {
		r.awaitRestart()
	}
	return r.delete()
}

// awaitRestart exists because a server that deletes a kernel in mid-restart loses the new process.
func (r remote) awaitRestart() {
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	if c, err := r.gateway.connect(ctx, Running{ID: r.id}); err == nil {
		_, _ = c.ping(ctx, shell) // answered or not, the wait is over
		c.disconnect()
	}
}

func (r remote) delete() error {
	err := r.gateway.request(context.Background(), requestLimit, http.MethodDelete, nil, nil, "kernels", r.id)
	if err == nil || refused(err, http.StatusNotFound) {
		return nil
	}
	return fmt.Errorf("kernel %s may still be running: %w", r.id, err)
}

func (remote) explain(cause error) error { return fmt.Errorf("lost the kernel: %w", cause) }
