package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"workbench/kernel"
	"workbench/modes"
	"workbench/transcript"
)

// Local is the name of the project's Python, for when the default is a gateway's kernel.
const Local = "local"

// target says which kernel to start, or to attach to.
type target struct {
	name, attach string
	gateway      *kernel.Gateway
}

func (t target) remote() bool {
	return t.gateway != nil && (t.attach != "" || t.name != kernel.Builtin && t.name != Local)
}

// projectPython reports whether it runs in an interpreter that workbench looks for.
func (t target) projectPython() bool {
	return !t.remote() && t.attach == "" && (t.name == "" || t.name == Local || t.name == kernel.Builtin)
}

func (t target) localSpec() bool { return !t.remote() && t.attach == "" && !t.projectPython() }

// aim sets the kernel to start next.
func (m *Mode) aim(t target) {
	language := "python"
	if t.localSpec() {
		spec, _ := m.opts.Machine().Spec(t.name) // Missing reports the error
		language = cmp.Or(spec.Language, language)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next, m.language = t, language
}

func (m *Mode) aimed() target {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.next
}

// Language is the kernel's language, in lower case.
func (m *Mode) Language() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.language
}

// Missing says why no kernel can start, as far as files alone can tell.
func (m *Mode) Missing() error {
	m.mu.Lock()
	t, present := m.next, m.current != nil
	m.mu.Unlock()
	switch {
	case present:
	case t.localSpec():
		_, err := m.opts.Machine().Spec(t.name)
		return err
	case t.projectPython() && len(m.opts.Machine().Interpreters()) == 0:
		return kernel.ErrNoPython
	}
	return nil
}

func (m *Mode) connect(ctx context.Context, t target) (*kernel.Client, error) {
	switch {
	case t.attach == "":
	case t.remote():
		return t.gateway.Attach(ctx, t.attach)
	default:
		return m.opts.Machine().Attach(ctx, t.attach)
	}
	client, err := m.start(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("cannot start a kernel: %w", err)
	}
	return client, nil
}

func (m *Mode) start(ctx context.Context, t target) (*kernel.Client, error) {
	if t.remote() {
		return t.gateway.Start(ctx, t.name)
	}
	machine := m.opts.Machine()
	if t.localSpec() {
		spec, err := machine.Spec(t.name)
		if err != nil {
			return nil, err
		}
		return machine.StartSpec(ctx, spec)
	}
	interpreter, err := m.Interpreter(ctx)
	switch {
	case err != nil:
		return nil, err
	case t.name == kernel.Builtin:
		return machine.StartBuiltin(ctx, interpreter)
	}
	return machine.StartPython(ctx, interpreter)
}

// Interpreter is the Python on this machine that a new kernel would run in.
func (m *Mode) Interpreter(ctx context.Context) (kernel.Interpreter, error) {
	machine, missing := m.opts.Machine(), kernel.ErrNoPython
	for _, interpreter := range machine.Interpreters() {
		if why := machine.Shipped(ctx, interpreter); why == "" || m.allow(ctx, interpreter, why) {
			return interpreter, nil
		}
		missing = errors.New("the only Python here came with the project")
	}
	return kernel.Interpreter{}, missing
}

// allow asks once about an interpreter that came with the project.
func (m *Mode) allow(ctx context.Context, interpreter kernel.Interpreter, why string) bool {
	m.mu.Lock()
	allowed, asked := m.allowed[interpreter.Path]
	m.mu.Unlock()
	if asked {
		return allowed
	}
	allowed = modes.Confirm(ctx, m.opts.Host, modes.Question{
		Title: "Run the Python that came with this project?", Mode: modes.Code, Risky: true,
		Detail: fmt.Sprintf("%s can be any program that its author chose: %s.", interpreter.Path, why),
	})
	if ctx.Err() != nil {
		return false
	}
	if !allowed {
		m.say(transcript.Notice, fmt.Sprintf("Not using %s without your yes: %s.", interpreter.Path, why))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allowed[interpreter.Path] = allowed
	return allowed
}
