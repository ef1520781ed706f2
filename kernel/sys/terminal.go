package sys

// Size is a terminal's size in cells.
type Size struct{ Cols, Rows int }

// TerminalMode is how a program has set its terminal up. That tells much of what the program is doing.
type TerminalMode struct {
	// Lines is whether input is handed over by the line, and not key by key.
	Lines bool
	// Echo is whether what is typed is shown.
	Echo bool
	// Signals is whether ctrl-C interrupts, and is not just a key.
	Signals bool
	// TranslatesOutput is whether a line feed returns the cursor too.
	TranslatesOutput bool
	// ReturnAsNewline and NewlineAsReturn are how line ends are translated on the way in.
	ReturnAsNewline, NewlineAsReturn bool
}

// EchoesLines is the mode of a terminal on which no program asks for single keys.
func (m TerminalMode) EchoesLines() bool { return m.Lines && m.Echo }

// HidesLines is the mode in which programs ask for a password.
func (m TerminalMode) HidesLines() bool { return m.Lines && !m.Echo }
