//go:build unix

package sys

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASocketCarriesAFileAtAnyLengthOfPath(t *testing.T) {
	folder := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	require.NoError(t, os.Mkdir(folder, 0o700))
	listener, err := ListenSocket(filepath.Join(folder, "socket"))
	require.NoError(t, err)
	defer listener.Close()
	client, err := DialSocket(filepath.Join(folder, "socket"))
	require.NoError(t, err)
	server, err := listener.Accept()
	require.NoError(t, err)
	defer server.Close()
	require.Equal(t, os.Getpid(), server.Peer())

	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	_, err = writer.WriteString("in the file")
	require.NoError(t, err)
	require.NoError(t, client.Send([]byte("beside it"), reader))
	for _, end := range []io.Closer{writer, reader, client} {
		require.NoError(t, end.Close())
	}
	text, err := io.ReadAll(server)
	require.NoError(t, err)
	require.Equal(t, "beside it", string(text))
	text, err = io.ReadAll(server.TakeFile())
	require.NoError(t, err)
	require.Equal(t, "in the file", string(text))
}

func TestAListenerTurnsAwayAnotherUser(t *testing.T) {
	const python, nobody = "/usr/bin/python3", 65534
	folder, err := os.MkdirTemp("/tmp", "socket")
	require.NoError(t, err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "socket")
	listener, err := ListenSocket(path)
	require.NoError(t, err)
	defer listener.Close()
	// So that only the check of the peer is left.
	require.NoError(t, os.Chmod(folder, 0o755))
	require.NoError(t, os.Chmod(path, 0o777))
	go func() {
		if socket, err := listener.Accept(); err == nil {
			_ = socket.Send([]byte("served"), nil)
			_ = socket.Close()
		}
	}()
	other := exec.Command(python, "-c", "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.recv(9))", path)
	other.Dir = "/"
	other.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := other.CombinedOutput()
	if other.Process == nil {
		t.Skipf("it takes root and Python to be another user: %v", err)
	}
	require.Equal(t, "b''\n", string(output))
}
