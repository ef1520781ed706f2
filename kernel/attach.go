package kernel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"workbench/kernel/sys"
)

// Running is a kernel that can be attached to.
type Running struct {
	ID, Name string
	file     string
}

// Running lists the live kernels whose ids, or connection files' names, start with a prefix.
func (l Local) Running(ctx context.Context, prefix string) []Running {
	dir := l.Env.runtimeDir()
	entries, _ := os.ReadDir(dir) // it does not exist before the first kernel
	var live []Running
	for _, entry := range entries {
		found := Running{ID: connectionID(entry.Name()), file: filepath.Join(dir, entry.Name())}
		matches := strings.HasPrefix(found.ID, prefix) || strings.HasPrefix(entry.Name(), prefix)
		var address connection
		// The folder also holds servers' files, and those of kernels that crashed.
		if matches && readJSON(found.file, &address) == nil && address.answers(ctx) {
			found.Name = address.KernelName
			live = append(live, found)
		}
	}
	return live
}

func connectionID(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), ".json"), "kernel-"), "workbench-")
}

func (c connection) answers(ctx context.Context) bool {
	if c.IP == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	conn, err := c.dial(ctx, c.Shell)
	return err == nil && conn.Close() == nil
}

// Find resolves the start of a running kernel's id, or the path of its connection file.
func (l Local) Find(ctx context.Context, prefix string) (Running, error) {
	path := prefix
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.Dir, path)
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() || !strings.ContainsAny(prefix, "./") {
		return only(prefix, l.Running(ctx, prefix))
	}
	var address connection
	if err := readJSON(path, &address); err != nil {
		return Running{}, err
	}
	if !address.answers(ctx) {
		return Running{}, fmt.Errorf("no kernel answers at the address in %s", path)
	}
	return Running{connectionID(path), address.KernelName, path}, nil
}

func only(prefix string, matches []Running) (Running, error) {
	var list strings.Builder
	for _, match := range matches {
		if match.ID == prefix || len(matches) == 1 {
			return match, nil
		}
		fmt.Fprintf(&list, "\n  %s  %s", match.ID, match.Name)
	}
	if len(matches) == 0 {
		return Running{}, fmt.Errorf("no running kernel has an id that starts with %q", prefix)
	}
	return Running{}, fmt.Errorf("%d running kernels start with %q:%s", len(matches), prefix, list.String())
}

// Attach joins a running kernel. Close leaves it running.
func (l Local) Attach(ctx context.Context, prefix string) (*Client, error) {
	found, err := l.Find(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var address connection
	if err := readJSON(found.file, &address); err != nil {
		return nil, err
	}
	link, err := address.join(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot attach to kernel %s: %w", found.ID, err)
	}
	info := Info{ID: found.ID, Name: found.Name, Label: cmp.Or(found.Name, "kernel") + fmt.Sprintf(" %.8s", found.ID), Place: found.file}
	return newClient(info, link, elsewhere{address.PID}).attached(ctx)
}

func (c connection) join(ctx context.Context) (transport, error) {
	ctx, cancel := context.WithTimeout(ctx, attachLimit)
	defer cancel()
	if c.Transport != linesTransport {
		return dialZeroMQ(ctx, c, nil)
	}
	conn, err := c.dial(ctx, 0)
	if err != nil {
		return nil, err
	}
	return newLineLink(conn, conn), nil
}

// elsewhere is a kernel on this machine that another program started.
type elsewhere struct{ pid int }

func (e elsewhere) interrupt(c *Client) error {
	// While the link stands, the process does, and the id is still its own.
	if e.pid > 1 && c.Err() == nil {
		return sys.SignalGroup(e.pid, sys.Interrupt)
	}
	return c.tell(control, "interrupt_request", fields{})
}

func (elsewhere) keep(context.Context, *Client) error { return nil }

func (e elsewhere) stop(c *Client) error {
	if c.Err() != nil {
		return nil
	}
	_ = e.interrupt(c) // it may be busy with work from before we came
	if err := c.askToEnd(); err != nil {
		return err
	}
	if e.pid > 1 {
		e.killAfter(exitGrace)
	} else if _, err := c.await(context.Background(), nil, time.After(exitGrace)); err == nil {
		return fmt.Errorf("kernel %s was asked to end, and is still running", c.ID)
	}
	return nil
}

// killAfter watches the process and not the link, since ipykernel can hang after it has closed that.
func (e elsewhere) killAfter(grace time.Duration) {
	for limit := time.Now().Add(grace); sys.Exists(e.pid) && time.Now().Before(limit); {
		time.Sleep(10 * time.Millisecond)
	}
	_ = sys.SignalGroup(e.pid, sys.Kill) // its children too, if there are any
}

func (elsewhere) explain(cause error) error { return fmt.Errorf("lost the kernel: %w", cause) }
