package kernel

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
)

// linesTransport marks the connection file of a kept built-in kernel, whose IP is its socket.
const linesTransport = "workbench-lines"

// connection is a Jupyter connection file.
type connection struct {
	Transport  string `json:"transport"`
	IP         string `json:"ip"`
	Shell      int    `json:"shell_port"`
	IOPub      int    `json:"iopub_port"`
	Stdin      int    `json:"stdin_port"`
	Control    int    `json:"control_port"`
	Heartbeat  int    `json:"hb_port"`
	Key        string `json:"key"`
	Scheme     string `json:"signature_scheme"`
	KernelName string `json:"kernel_name"`
	// PID is where to send interrupts, for a kernel that workbench kept.
	PID int `json:"workbench_pid,omitempty"`
}

// newConnection chooses a kernel's sockets and key, and writes them down for it at path.
func newConnection(files files, name string, tcp bool) (c connection, path string, err error) {
	c = connection{
		Transport: "ipc", IP: filepath.Join(files.sockets, "kernel"),
		Key: rand.Text(), Scheme: "hmac-sha256", KernelName: name,
	}
	for i, port := range []*int{&c.Shell, &c.IOPub, &c.Stdin, &c.Control, &c.Heartbeat} {
		*port = i + 1
		if tcp {
			c.Transport, c.IP = "tcp", "127.0.0.1"
			free, err := net.Listen("tcp", c.IP+":0")
			if err != nil {
				return c, "", err
			}
			defer free.Close() // held until all five differ
			*port = free.Addr().(*net.TCPAddr).Port
		}
	}
	if err := os.Mkdir(files.sockets, 0o700); err != nil {
		return c, "", err
	}
	if c.write(files.connection) == nil {
		return c, files.connection, nil
	}
	// The home is full or read-only. Other programs will not find the kernel, but it can run.
	_ = os.Remove(files.connection) // an empty file, if there is any
	path = filepath.Join(files.sockets, "connection.json")
	if err := c.write(path); err != nil {
		return c, "", errors.Join(err, os.RemoveAll(files.sockets))
	}
	return c, path, nil
}

func (c connection) write(path string) error {
	data, _ := json.MarshalIndent(c, "", " ")
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the kernel's connection file: %w", err)
	}
	return nil
}

func (c connection) dial(ctx context.Context, port int) (net.Conn, error) {
	var dialer net.Dialer
	switch c.Transport {
	case linesTransport:
		return dialer.DialContext(ctx, "unix", c.IP)
	case "ipc":
		conn, err := dialer.DialContext(ctx, "unix", fmt.Sprintf("%s-%d", c.IP, port))
		if errors.Is(err, os.ErrNotExist) {
			// Some kernels write every address in the form of TCP's.
			return dialer.DialContext(ctx, "unix", fmt.Sprintf("%s:%d", c.IP, port))
		}
		return conn, err
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(c.IP, strconv.Itoa(port)))
}
