package kernel

// Besides variables, Effects name things with these prefixes.
const (
	// FilePrefix comes before an absolute path.
	FilePrefix = "file:"
	// StatePrefix comes before what the interpreter or a library holds, such as a random generator.
	StatePrefix = "state:"
)

// Effects are what a cell read and wrote, as a Python kernel saw it. What is in doubt is included.
type Effects struct {
	// Reads are the things whose earlier value it may have used.
	Reads []string `json:"reads,omitempty"`
	// Writes got a new value, or were deleted.
	Writes []string `json:"writes,omitempty"`
	// Changes were changed in place, so their new value builds on the one before.
	Changes []string `json:"changes,omitempty"`
	// Repeats were given the value that they already had.
	Repeats []string `json:"repeats,omitempty"`
	// Modified is when each file in Reads had last been written, in Unix milliseconds.
	Modified map[string]int64 `json:"modified,omitempty"`
	// Left is the same for each file in Writes and Changes, as the cell left it.
	Left map[string]int64 `json:"left,omitempty"`
	// UnseenFiles is set if it may have used files that are not listed, as through another program.
	UnseenFiles bool `json:"unseen_files,omitempty"`
}

// Effects returns nil if the kernel did not tell them.
func (r Reply) Effects() *Effects {
	for _, payload := range r.Payload {
		if payload.Effects != nil {
			return payload.Effects
		}
	}
	return nil
}
