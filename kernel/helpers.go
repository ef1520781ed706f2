package kernel

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

const python = "python"

//go:embed workbench_kernel/*.py
var pythonFiles embed.FS

// installer is a Python expression of one line that makes workbench_kernel importable.
var installer = sync.OnceValue(func() string {
	sources := map[string]string{}
	names, _ := fs.Glob(pythonFiles, "*/*.py") // embedded, so neither this nor the read can fail
	for _, name := range names {
		source, _ := pythonFiles.ReadFile(name)
		module := strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__")
		sources[strings.ReplaceAll(module, "/", ".")] = string(source)
	}
	return `(lambda sources, scope: exec(sources["workbench_kernel"], scope) or scope["install"](sources))(` + literal(sources) + `, {})`
})

// literal writes strings as JSON does, which Python and R read as their own.
func literal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func languageName(name string) string {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, python) {
		return python
	}
	return name
}

// helper calls a function of workbench_kernel, and leaves no trace in the user's names or history.
// The user may have shadowed any built-in name but those with underscores.
func (c *Client) helper(ctx context.Context, module, call string, answer any) error {
	expression := fmt.Sprintf("__import__('workbench_kernel.%s').%s.%s", module, module, call)
	if !c.hasHelpers.Load() {
		expression = fmt.Sprintf("__import__('builtins').eval(%s, {}) or %s", literal(installer()), expression)
	}
	reply, err := c.execute(ctx, Cell{}, fields{"user_expressions": fields{"answer": expression}})
	if err != nil {
		return err
	}
	switch value := reply.Expressions["answer"]; {
	case reply.Interrupted:
		return context.Cause(ctx)
	case value.Status == "error":
		return value.Exception
	case value.Status != "ok":
		return Exception{Class: "this kernel does not evaluate expressions"}
	case answer != nil:
		err = json.Unmarshal([]byte(value.Data.Text("text/plain")), answer)
	}
	c.hasHelpers.Store(true)
	return err
}

// Variable is one name in the kernel.
type Variable struct{ Name, Type, Shape, Value string }

// Variables lists the user's variables in a Python kernel.
func (c *Client) Variables(ctx context.Context) (variables []Variable, err error) {
	if c.Language != python {
		return nil, fmt.Errorf("variables are listed for Python, and this kernel runs %s", c.Language)
	}
	err = c.helper(ctx, "values", "variables("+userNames+")", &variables)
	return variables, err
}

// Describe evaluates an expression. It returns a small value whole, and a summary of a large one.
func (c *Client) Describe(ctx context.Context, expression string) (text string, err error) {
	if c.Language != python {
		return c.printed(ctx, expression)
	}
	err = c.helper(ctx, "values", fmt.Sprintf("describe(__import__('builtins').eval(%s))", literal(strings.TrimSpace(expression))), &text)
	return text, err
}

// printed runs code outside the history, and returns the start of what it shows.
func (c *Client) printed(ctx context.Context, code string) (string, error) {
	const most = 4000
	text, err := c.output(ctx, code, most)
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…", err
	}
	return text, err
}

// output runs code outside the history, and gathers what it shows until that passes a number of bytes.
func (c *Client) output(ctx context.Context, code string, most int) (string, error) {
	var mu sync.Mutex
	var shown strings.Builder
	reply, err := c.execute(ctx, Cell{Code: code, Show: func(o Output) {
		mu.Lock()
		defer mu.Unlock()
		if shown.Len() <= most {
			shown.WriteString(o.Text + o.Data.Text("text/plain"))
		}
	}}, nil)
	if err == nil && !reply.OK() {
		err = errors.Join(context.Cause(ctx), reply.Exception)
	}
	mu.Lock()
	defer mu.Unlock()
	return strings.TrimRight(shown.String(), "\n"), err
}

// canMove reports whether a kernel can start outside the project and go there later.
func canMove(language string) bool { return language == python || language == "r" }

// Chdir moves a kernel on this machine to a directory, if its language is Python or R.
func (c *Client) Chdir(ctx context.Context, dir string) error {
	switch {
	case c.Gateway != "" || !canMove(c.Language):
		return nil
	case c.Language == python:
		// As bytes, because a path need not be UTF-8.
		return c.helper(ctx, "setup", fmt.Sprintf("enter('%x')", dir), nil)
	}
	_, err := c.printed(ctx, "setwd("+literal(dir)+")")
	return err
}

// Setenv sets variables in a kernel on this machine, if its language is Python or R. An empty value unsets one.
func (c *Client) Setenv(ctx context.Context, values map[string]string) error {
	switch {
	case c.Gateway != "" || !canMove(c.Language):
		return nil
	case c.Language == python:
		return c.helper(ctx, "setup", "set_environment("+literal(values)+")", nil)
	}
	var code strings.Builder
	for name, value := range values {
		if value == "" {
			fmt.Fprintf(&code, "Sys.unsetenv(%s)\n", literal(name))
		} else {
			fmt.Fprintf(&code, "Sys.setenv(%s = %s)\n", literal(name), literal(value))
		}
	}
	_, err := c.printed(ctx, code.String())
	return err
}
