package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"workbench/kernel/sys/textfile"
)

// serversFile is the user's mcp.json.
func serversFile() string { return filepath.Join(Dir(), "mcp.json") }

// ServerKey is the key of an MCP server's section, or of a setting in it.
func ServerKey(name string, setting ...string) string {
	return slices.Concat(key{"mcp", "servers", name}, setting).String()
}

// listedServer is one server in an mcp.json.
type listedServer struct {
	name string
	// pointer is its JSON pointer.
	pointer string
	value   hujson.Value
}

func members(value hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// plain decodes a JSON value that may have comments and trailing commas.
func plain(value hujson.Value) (decoded any) {
	value = value.Clone()
	value.Standardize()
	_ = json.Unmarshal(value.Pack(), &decoded) // it has parsed once already
	return decoded
}

// listServers finds the servers of an mcp.json: a table of them by name, or a list of them with names.
func listServers(path, text string) (root hujson.Value, servers []listedServer, err error) {
	if strings.TrimSpace(text) == "" {
		return root, nil, nil
	}
	if root, err = textfile.ParseJSON(path, text); err != nil {
		return root, nil, err
	}
	at := slices.IndexFunc(members(root), func(m hujson.ObjectMember) bool {
		return slices.Contains([]string{"mcpservers", "mcp_servers", "servers"}, strings.ToLower(nameOf(m)))
	})
	if at < 0 {
		if strings.TrimSpace(text) == "{}" {
			return root, nil, nil
		}
		return root, nil, textfile.Problem{Path: path, Line: textfile.LineAt(text, root.StartOffset), Err: errors.New(`the servers belong in an object named "mcpServers"`)}
	}
	all := members(root)[at]
	for _, member := range members(all.Value) {
		escaped := strings.NewReplacer("~", "~0", "/", "~1").Replace(nameOf(member))
		servers = append(servers, listedServer{nameOf(member), "/" + nameOf(all) + "/" + escaped, member.Value})
	}
	if list, ok := all.Value.Value.(*hujson.Array); ok {
		for i, element := range list.Elements {
			fields, _ := plain(element).(map[string]any)
			name, _ := fields["name"].(string)
			servers = append(servers, listedServer{name, fmt.Sprintf("/%s/%d", nameOf(all), i), element})
		}
	}
	return root, servers, nil
}

// parseServers reads an mcp.json as settings under mcp.servers. A server with a fault is left out whole.
func parseServers(path, text string) (values layer, problems []error) {
	_, servers, err := listServers(path, text)
	if err != nil {
		return nil, []error{err}
	}
	for _, server := range servers {
		own, err := server.settings(path, text)
		if err != nil {
			problems = append(problems, err)
		}
		values = append(values, own...)
	}
	return values, problems
}

func (s listedServer) settings(path, text string) (values layer, err error) {
	if s.name == "" {
		return nil, textfile.Problem{Path: path, Line: textfile.LineAt(text, s.value.StartOffset), Err: errors.New("this server has no name")}
	}
	for _, member := range members(s.value) {
		line := textfile.LineAt(text, member.Name.StartOffset)
		leaves(key{nameOf(member)}, plain(member.Value), func(field key, raw any) {
			field, raw = translate(field, raw)
			row, k, known := locate(slices.Concat(key{"mcp", "servers", s.name}, field))
			if !known && err == nil && len(field) <= 2 {
				if meant := nearest(k); len(meant) > 3 && IsTypo(field[0], meant[3]) && field[0] != meant[3] {
					err = textfile.Problem{Path: path, Line: line, Err: fmt.Errorf("there is no key %s; the nearest is %s", field[0], meant[3])}
				}
			}
			if !known || raw == nil || err != nil { // other programs keep their own keys in this file
				return
			}
			if len(k) < len(row.key) {
				err = textfile.Problem{Path: path, Line: line, Err: fmt.Errorf(`%s takes an object such as {"NAME": "value"}`, k)}
				return
			}
			row.key = k
			value, fault := row.convert(raw)
			if fault != nil {
				err = textfile.Problem{Path: path, Line: line, Err: fault}
			}
			values = append(values, assignment{k, value, fmt.Sprintf("%s:%d", path, line)})
		})
	}
	if err == nil && !slices.ContainsFunc(values, assignment.definesServer) {
		err = textfile.Problem{Path: path, Line: textfile.LineAt(text, s.value.StartOffset), Err: fmt.Errorf(`the server %s needs a "command" or a "url"`, s.name)}
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}

// translate turns the spellings of other programs into the settings of a server. A nil value is left out.
func translate(field key, raw any) (key, any) {
	word := func(text string) string { return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(text)) }
	text, isText := raw.(string)
	switch word(strings.Join(field, ".")) {
	case "disabled":
		if off, ok := textfile.Bool(fmt.Sprint(raw)); ok {
			raw = !off
		}
		return key{"enabled"}, raw
	case "type", "transport":
		if word(text) == "streamablehttp" {
			raw = "http"
		}
		return key{"type"}, raw
	case "serverurl", "httpurl":
		return key{"url"}, raw
	case "requiresapproval":
		return key{"requires_approval"}, raw
	case "oauth.clientid":
		return key{"client_id"}, raw
	case "oauth.clientsecret":
		return key{"client_secret"}, raw
	case "oauth.callbackport":
		return key{"callback_port"}, raw
	case "args":
		items, _ := raw.([]any)
		for i, item := range items {
			if number, ok := item.(float64); ok { // ["--port", 8080]
				items[i] = strconv.FormatFloat(number, 'f', -1, 64)
			}
		}
	case "timeout":
		if !isText { // seconds to some programs, and milliseconds to others
			return field, nil
		}
	}
	if _, isList := raw.([]any); len(field) == 2 && raw != nil && !isText && !isList { // "PORT": 8080
		encoded, _ := json.Marshal(raw)
		raw = string(encoded)
	}
	return field, raw
}

func (a assignment) definesServer() bool {
	return len(a.key) == 4 && a.key[0] == "mcp" && (a.key[3] == "command" || a.key[3] == "url")
}

// then is l followed by the settings of a later file. A server that the later file defines replaces
// one of the same name, so that the headers meant for one address never go to another.
func (l layer) then(later layer) layer {
	defined := map[string]bool{}
	for _, a := range later {
		if a.definesServer() {
			defined[a.key[2]] = true
		}
	}
	replaced := func(a assignment) bool {
		return len(a.key) >= 4 && a.key[0] == "mcp" && defined[a.key[2]] && a.key[3] != "enabled"
	}
	return append(slices.DeleteFunc(slices.Clone(l), replaced), later...)
}

// ProjectDefinesServer reports whether an MCP server's command or address comes from the project's files.
func (c *Config) ProjectDefinesServer(name string) bool {
	return slices.ContainsFunc(c.state.Load().layers[projectLayer], func(a assignment) bool { return a.definesServer() && a.key[2] == name })
}

// RemoveServer takes an MCP server out of the user's config.toml and mcp.json.
func (c *Config) RemoveServer(name string) error {
	if text, err := textfile.Read(serversFile()); err == nil {
		if changed, err := withoutServer(text, name); err == nil && changed != text {
			if err := textfile.Update(serversFile(), func(text string) (string, error) { return withoutServer(text, name) }); err != nil {
				return err
			}
		}
	}
	return c.Remove(ServerKey(name))
}

func withoutServer(text, name string) (string, error) {
	root, servers, err := listServers(serversFile(), text)
	at := slices.IndexFunc(servers, func(s listedServer) bool { return s.name == name })
	if at < 0 {
		return text, err
	}
	patch, _ := json.Marshal([]map[string]string{{"op": "remove", "path": servers[at].pointer}}) // strings always encode
	err = root.Patch(patch)
	return root.String(), err
}
