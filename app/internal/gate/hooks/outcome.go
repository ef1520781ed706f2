package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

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
	// by names the hooks that gave Permission.
	by []string
}

// Explain says which hooks decided, what they did and why.
func (o Outcome) Explain(did string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", strings.Join(o.by, " and "), did, o.Reason), ": ")
}

func (o *Outcome) decide(hook Hook, permission Permission, reason string) {
	if permission < o.Permission || permission == Allow && hook.mayNotAllow {
		return
	}
	if permission > o.Permission {
		o.Permission, o.Reason = permission, ""
		o.by = nil
	}
	if !slices.Contains(o.by, hook.name()) {
		o.by = append(o.by, hook.name())
	}
	if !strings.Contains(o.Reason, strings.TrimSpace(reason)) {
		o.Reason = strings.TrimSpace(o.Reason + "\n" + strings.TrimSpace(reason))
	}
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
	name := job.name()
	switch {
	case res.exit == 2:
		o.decide(job.Hook, Deny, cmp.Or(res.stderr.String(), said.Reason, said.HookSpecificOutput.PermissionDecisionReason))
	case res.broken != nil:
		o.Messages = append(o.Messages, fmt.Sprintf("%s %v", name, res.broken))
		o.decide(job.Hook, Ask, "it "+res.broken.Error())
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
			o.decide(job.Hook, Allow, decision[1])
		case "deny", "block":
			o.decide(job.Hook, Deny, decision[1])
		default: // ask, defer, or a typo
			o.decide(job.Hook, Ask, decision[1])
		}
	}
	if said.Continue != nil && !*said.Continue || specific.Decision.Interrupt {
		o.Halt = true
		if o.Permission < Deny {
			o.by = []string{job.name()}
		}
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
