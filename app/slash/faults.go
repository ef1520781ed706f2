package slash

import "sync"

// Faults shows each fault in the user's files once, however often the files are read.
type Faults struct {
	warn  func(error)
	shown sync.Map
}

// NewFaults returns a Faults that shows them with warn.
func NewFaults(warn func(error)) *Faults { return &Faults{warn: warn} }

// Report shows the faults that have not been shown yet. It skips nil.
func (f *Faults) Report(faults ...error) {
	for _, fault := range faults {
		if fault != nil && f.First(fault.Error()) {
			f.warn(fault)
		}
	}
}

// First reports whether a message is new, and counts it as shown.
func (f *Faults) First(message string) bool {
	_, shown := f.shown.LoadOrStore(message, true)
	return !shown
}

// Forget lets faults be shown again.
func (f *Faults) Forget(faults ...error) {
	for _, fault := range faults {
		f.shown.Delete(fault.Error())
	}
}

// Clear forgets what has been shown.
func (f *Faults) Clear() { f.shown.Clear() }
