package shell

// TypeLate sends keys as if they had reached the terminal just after a command's end.
func (m *Mode) TypeLate(keys string) { _, _ = m.current().pty.Write([]byte(keys)) }
