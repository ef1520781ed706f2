package code

import (
	"cmp"
	"encoding/json"
	"strings"

	"workbench/kernel"
	"workbench/transcript"
)

// kernelFact is the key under which a log names the kernel that holds its variables.
const kernelFact = "kernel"

const resumedWithout = "This session was resumed without its kernel. The variables and imports of earlier cells are gone."

// record is the value of kernelFact. It never holds a token.
type record struct {
	ID      string `json:"id"`
	Name    string `json:"name,omitempty"`
	Gateway string `json:"gateway,omitempty"`
	// File is the connection file of a local kernel that was attached to, which may be anywhere.
	File string `json:"file,omitempty"`
	// Ended spares a resume the question to a server.
	Ended bool `json:"ended,omitempty"`
}

func recorded(log *transcript.Log) (r record) {
	_ = json.Unmarshal([]byte(log.Fact(kernelFact)), &r) // without a record there is nothing to resume
	return r
}

// handle is what attaches to the kernel.
func (r record) handle() string { return cmp.Or(r.File, r.ID) }

func (r record) save(log *transcript.Log) {
	text, _ := json.Marshal(r)
	log.Set(kernelFact, string(text))
}

func (m *Mode) remember(k *instance) {
	log := m.opts.Host.Log()
	if recorded(log).ID == k.ID {
		return
	}
	now := record{ID: k.ID, Name: m.aimed().name, Gateway: k.Gateway}
	if k.target.attach != "" && k.Gateway == "" {
		now.File = k.Place
	}
	now.save(log)
}

func (m *Mode) rememberEnd(k *instance) {
	log := m.opts.Host.Log()
	if past := recorded(log); past.ID == k.ID && k.Gateway != "" {
		past.Ended = true
		past.save(log)
	}
}

// Resume follows the session to a transcript. It attaches to the kernel that ran its cells if that
// still lives and no other is in use or asked for, and else says that the variables are gone.
func (m *Mode) Resume(log *transcript.Log) {
	past := recorded(log)
	now := m.running()
	asked := m.aimed()
	switch {
	case past.ID == "", now != nil && now.ID == past.ID, asked.attach != "" && m.names(asked, past):
		return
	case now != nil && now.Used(), asked.attach != "":
		m.lose(resumedWithout)
		return
	}
	next, lives := m.wayBack(past, asked)
	if !lives {
		m.lose(resumedWithout)
	}
	if next == asked {
		return
	}
	m.aim(next)
	unused := m.replace(nil)
	if unused != nil {
		_ = unused.retire(false) // it holds nothing
	}
	if lives || unused != nil {
		m.want(false)
	}
}

// wayBack leads to the recorded kernel, or else to a new one of its kind unless the user has chosen.
// Whether a server still has its kernel shows only in attaching.
func (m *Mode) wayBack(past record, asked target) (next target, lives bool) {
	machine, same := m.opts.Machine(), target{name: past.Name, gateway: asked.gateway}
	if past.Gateway == "" {
		_, err := machine.Find(m.ctx, past.handle())
		same.gateway, lives = nil, err == nil
	} else {
		if same.gateway == nil {
			same.gateway, _ = kernel.NewGateway(past.Gateway, machine.Env) // a bad one is nil
		}
		lives = !past.Ended && same.gateway != nil && same.gateway.URL() == past.Gateway
	}
	switch {
	case lives:
		same.attach = past.handle()
	case asked.name != "", asked.gateway != nil && asked.gateway.URL() != past.Gateway:
		return asked, false
	}
	return same, lives
}

// names reports whether a kernel to attach to is the recorded one.
func (m *Mode) names(t target, past record) bool {
	if t.remote() {
		return strings.HasPrefix(past.ID, t.attach)
	}
	found, err := m.opts.Machine().Find(m.ctx, t.attach)
	return err == nil && found.ID == past.ID
}
