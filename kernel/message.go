// Package kernel is a client of Jupyter kernels. It reaches them over the standard streams of the
// built-in Python kernel, over ZeroMQ, or over a Jupyter server's websocket.
package kernel

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
)

// maxMessage is the most bytes in one message from a kernel that is not on ZeroMQ.
const maxMessage = 256 << 20

// The channels of the protocol.
const (
	shell   = "shell"
	iopub   = "iopub"
	stdin   = "stdin"
	control = "control"
)

// transport carries messages. One goroutine receives, while any may send.
type transport interface {
	send(ctx context.Context, m *message) error
	receive() (*message, error)
	// close makes receive fail.
	close()
}

// message has the form that a Jupyter server's websocket uses.
type message struct {
	Channel  string          `json:"channel"`
	Header   header          `json:"header"`
	Parent   header          `json:"parent_header"`
	Metadata struct{}        `json:"metadata"`
	Content  json.RawMessage `json:"content"`
}

type header struct {
	ID       string `json:"msg_id,omitempty"`
	Type     string `json:"msg_type,omitempty"`
	Session  string `json:"session,omitempty"`
	Username string `json:"username,omitempty"`
	Date     string `json:"date,omitempty"`
	Version  string `json:"version,omitempty"`
}

// fields is the content of a request. Its values are plain, and always encode.
type fields map[string]any

func newMessage(session, channel, kind string, content fields) *message {
	encoded, _ := json.Marshal(content)
	return &message{Channel: channel, Content: encoded, Header: header{
		ID: uuid.NewString(), Type: kind, Session: session, Username: "workbench",
		Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: "5.3",
	}}
}

// decode reads what it can of a message's content. Kernels differ in the fields that they fill
// wrongly, and one such field must not cost the others.
func decode[T any](m *message) (content T) {
	_ = json.Unmarshal(m.Content, &content)
	return content
}

// OutputType says what an Output is.
type OutputType string

// The types of Output, as the protocol names them.
const (
	Stream  OutputType = "stream"
	Result  OutputType = "execute_result"
	Display OutputType = "display_data"
	Update  OutputType = "update_display_data"
	Clear   OutputType = "clear_output"
	Error   OutputType = "error"
)

// Output is something that a cell shows. Each type uses a few fields.
type Output struct {
	Type OutputType `json:"-"`
	// Name is stdout or stderr.
	Name      string          `json:"name"`
	Text      string          `json:"text"`
	Data      Bundle          `json:"data"`
	Metadata  json.RawMessage `json:"metadata"`
	Transient struct {
		DisplayID string `json:"display_id"`
	} `json:"transient"`
	// Wait puts a Clear off until the next output.
	Wait bool `json:"wait"`
	Exception
}

// Exception is a failure of the user's code.
type Exception struct {
	Class     string   `json:"ename"`
	Message   string   `json:"evalue"`
	Traceback []string `json:"traceback"`
}

func (e Exception) Error() string { return strings.TrimSuffix(e.Class+": "+e.Message, ": ") }

// Bundle is one value in several forms, by MIME type.
type Bundle map[string]json.RawMessage

// Text returns one form, which comes as a string or as a list of lines. Images are in base64.
func (b Bundle) Text(mime string) string {
	var text string
	var lines []string
	if json.Unmarshal(b[mime], &text) != nil && json.Unmarshal(b[mime], &lines) == nil {
		return strings.Join(lines, "")
	}
	return text
}
