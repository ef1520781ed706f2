package shell

import "time"

// passwordQuiet is how long a command must have printed nothing before it counts as waiting for a password.
const passwordQuiet = time.Second

// watchForPassword looks once, when the running command has gone quiet. It runs with mu held.
func (m *machine) watchForPassword() {
	switch {
	case m.opts.AsksPassword == nil:
	case m.passwordWatch == nil:
		m.passwordWatch = time.AfterFunc(passwordQuiet, m.lookForPassword)
	default:
		m.passwordWatch.Reset(passwordQuiet)
	}
}

func (m *machine) lookForPassword() {
	var asks bool
	m.locked(func() { asks = m.running != nil && m.running.AsksSecret() && m.term.BeingRead() })
	if asks {
		m.opts.AsksPassword()
	}
}
