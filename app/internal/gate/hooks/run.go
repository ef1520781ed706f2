package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"workbench/kernel/sys"
)

// Runner runs the hooks of a session.
type Runner struct {
	Hooks []Hook
	// Dir is the project's folder. Hooks run there, wherever the shell has gone.
	Dir     string
	Environ []string
	// Common is the input that every hook gets.
	Common map[string]any
}

// Permission is what hooks say of a call. A later one outranks an earlier one.
type Permission int

// The permissions.
const (
	Undecided Permission = iota
	Allow
	Ask
	Deny // also blocks a prompt, a stop or a result
)

// Outcome is what the hooks of one event said, together.
type Outcome struct {
	Permission Permission
	Reason     string
	// Halt is set when a hook ends the turn.
	Halt bool
	// Arguments replace those of the call.
	Arguments json.RawMessage
	// Context is for the model, and Messages are for the user.
	Context, Messages []string
}

func (o *Outcome) decide(permission Permission, reason string) {
	if reason = strings.TrimSpace(reason); permission > o.Permission {
		o.Permission, o.Reason = permission, reason
	} else if permission == o.Permission && !strings.Contains(o.Reason, reason) {
		o.Reason = strings.TrimSpace(o.Reason + "\n" + reason)
	}
}

// job is a hook with its input.
type job struct {
	Hook
	fields map[string]any
	// restore turns a hook's updatedInput into the call's arguments.
	restore func(map[string]any) map[string]any
}

// Fire runs the hooks of an event that is about no tool. subject is what matchers see, if anything.
func (r Runner) Fire(ctx context.Context, event Event, subject string, fields map[string]any) Outcome {
	var jobs []job
	for _, hook := range r.Hooks {
		if hook.Event == event && (subject == "" || hook.pattern.MatchString(subject)) {
			jobs = append(jobs, job{Hook: hook, fields: fields})
		}
	}
	return r.runAll(ctx, jobs)
}

// runAll runs jobs side by side, the same one only once, and joins what they say in order.
func (r Runner) runAll(ctx context.Context, jobs []job) (outcome Outcome) {
	results := make([]*result, len(jobs))
	seen := map[string]bool{}
	slots := make(chan struct{}, 16)
	var running sync.WaitGroup
	for i, job := range jobs {
		fields := map[string]any{"hook_event_name": job.Event}
		maps.Copy(fields, r.Common)
		maps.Copy(fields, job.fields)
		// Hooks often search the raw text, so > and & must stay as they are.
		var input bytes.Buffer
		encoder := json.NewEncoder(&input)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(fields) // all of it came from JSON or is plain text
		if key := job.Command + "\x00" + input.String(); !seen[key] {
			seen[key] = true
			slots <- struct{}{}
			running.Go(func() { results[i] = r.run(ctx, job.Hook, &input); <-slots })
		}
	}
	running.Wait()
	for i, result := range results {
		if result != nil && ctx.Err() == nil {
			outcome.add(jobs[i], result)
		}
	}
	return outcome
}

type result struct {
	stdout, stderr capped
	exit           int
	// broken is why the hook gave no answer.
	broken error
}

const maxOutput = 1 << 20

// capped keeps the start of what is written to it, and calls full, if any, once there is more.
type capped struct {
	text []byte
	full func()
}

func (c *capped) Write(data []byte) (int, error) {
	c.text = append(c.text, data[:min(len(data), maxOutput+1-len(c.text))]...)
	if len(c.text) > maxOutput && c.full != nil {
		c.full()
	}
	return len(data), nil
}

func (c *capped) String() string { return strings.Trim(string(c.text), " \t\r\n\ufeff") }

// grace is how long what a hook leaves in the background, such as a chime, may go on.
const grace = 10 * time.Second

func (r Runner) run(ctx context.Context, hook Hook, input *bytes.Buffer) *result {
	if hook.Withheld != nil {
		return &result{broken: hook.Withheld}
	}
	res := &result{}
	ctx, cancel := context.WithTimeout(ctx, hook.Timeout)
	defer cancel()
	res.stdout.full = cancel
	cmd := exec.CommandContext(ctx, "bash", "-c", hook.Command)
	cmd.Dir, cmd.Env = r.Dir, slices.Concat(r.Environ, []string{"CLAUDE_PROJECT_DIR=" + r.Dir, "WORKBENCH_PROJECT_DIR=" + r.Dir, "PWD=" + r.Dir})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &res.stdout, &res.stderr
	cmd.WaitDelay = time.Second // what it left in the background may hold its output open
	process, err := sys.Start(cmd, sys.Tethered)
	if err != nil {
		return &result{broken: fmt.Errorf("could not start: %w", err)}
	}
	exit := process.Wait()
	time.AfterFunc(grace, func() { process.End() })
	res.exit = exit.Status
	switch {
	case len(res.stdout.text) > maxOutput:
		res.broken = fmt.Errorf("printed more than the limit of %d MB", maxOutput>>20)
	case exit.Signalled && errors.Is(ctx.Err(), context.DeadlineExceeded):
		res.broken = fmt.Errorf("timed out after %s", hook.Timeout)
	case exit.Signalled:
		res.broken = fmt.Errorf("did not finish: %w", exit.Err)
	case res.exit == 126 || res.exit == 127:
		res.broken = fmt.Errorf("could not start: %s", res.stderr.String())
	}
	return res
}

// reply is the JSON that a hook may print.
type reply struct {
	Continue                                    *bool
	StopReason, SystemMessage, Decision, Reason string
	HookSpecificOutput                          struct {
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    map[string]any
		Decision                                                        struct {
			Behavior, Message string
			Interrupt         bool
			UpdatedInput      map[string]any
		}
	}
}

func (o *Outcome) add(job job, res *result) {
	var said reply
	stdout := res.stdout.String()
	plainIsContext := job.Event == SessionStart || job.Event == UserPromptSubmit
	if !strings.HasPrefix(stdout, "{") {
		if plainIsContext && res.exit == 0 && stdout != "" {
			o.Context = append(o.Context, stdout)
		}
	} else if err := json.Unmarshal([]byte(stdout), &said); err != nil && res.broken == nil {
		res.broken = fmt.Errorf("printed JSON that cannot be read: %w", err)
	}
	name := fmt.Sprintf("The %s hook `%.80s`", job.Event, job.Command)
	switch {
	case res.exit == 2:
		o.decide(Deny, cmp.Or(res.stderr.String(), said.Reason, said.HookSpecificOutput.PermissionDecisionReason))
	case res.broken != nil:
		o.Messages = append(o.Messages, fmt.Sprintf("%s %v", name, res.broken))
		o.decide(Ask, fmt.Sprintf("%s %v", name, res.broken))
		return
	case res.exit != 0:
		o.Messages = append(o.Messages, strings.TrimSuffix(fmt.Sprintf("%s failed with status %d: %.500s", name, res.exit, res.stderr.String()), ": "))
	}
	o.addReply(job, said)
}

func (o *Outcome) addReply(job job, said reply) {
	specific := said.HookSpecificOutput
	for _, decision := range [][2]string{
		{said.Decision, said.Reason},
		{specific.PermissionDecision, specific.PermissionDecisionReason},
		{specific.Decision.Behavior, specific.Decision.Message},
	} {
		switch strings.ToLower(decision[0]) {
		case "":
		case "allow", "approve":
			o.decide(Allow, decision[1])
		case "deny", "block":
			o.decide(Deny, decision[1])
		default: // ask, defer, or a slip of the pen
			o.decide(Ask, decision[1])
		}
	}
	if said.Continue != nil && !*said.Continue || specific.Decision.Interrupt {
		o.Halt = true
		o.Messages = append(o.Messages, cmp.Or(said.StopReason, fmt.Sprintf("A %s hook ended the turn.", job.Event)))
	}
	if said.SystemMessage != "" {
		o.Messages = append(o.Messages, said.SystemMessage)
	}
	if specific.AdditionalContext != "" {
		o.Context = append(o.Context, specific.AdditionalContext)
	}
	for _, updated := range []map[string]any{specific.UpdatedInput, specific.Decision.UpdatedInput} {
		if updated != nil && job.restore != nil {
			o.Arguments, _ = json.Marshal(job.restore(updated)) // it came from JSON
		}
	}
}
