package lines

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// WellFormed passes on the lines of in that are JSON-RPC messages, for a reader that would drop the rest
// in silence. It answers each other one on replies, with an error in a single Write.
func WellFormed(in io.Reader, replies io.Writer) io.Reader {
	passed, pass := io.Pipe()
	go func() {
		reader := bufio.NewReader(in)
		for {
			line, err := reader.ReadBytes('\n')
			if len(line) > 0 {
				to := io.Writer(pass)
				if reply := faultOf(line); reply != nil {
					to, line = replies, reply
				}
				if _, failure := to.Write(line); failure != nil {
					err = failure
				}
			}
			if err != nil {
				pass.CloseWithError(err)
				return
			}
		}
	}()
	return passed
}

// faultOf is the reply to a line that is no message, or nil.
func faultOf(line []byte) []byte {
	const reply = `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}` + "\n"
	if !json.Valid(line) {
		return fmt.Appendf(nil, reply, "null", -32700, "the message is not JSON")
	}
	var message struct {
		JSONRPC, Method string
		ID, Result      json.RawMessage
		Error           *struct {
			Code    int
			Message string
		}
	}
	err := json.Unmarshal(line, &message)
	id := string(message.ID)
	hasID := id != "" && (id[0] == '"' || id[0] == '-' || '0' <= id[0] && id[0] <= '9')
	isCall := message.Method != "" && (hasID || id == "")
	isResponse := message.Method == "" && (message.Result != nil && hasID || message.Error != nil)
	if err == nil && message.JSONRPC == "2.0" && (isCall || isResponse) {
		return nil
	}
	if !hasID {
		id = "null"
	}
	return fmt.Appendf(nil, reply, id, -32600, "the message is not a request, a notification or a response of JSON-RPC 2.0")
}
