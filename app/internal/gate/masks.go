package gate

import "fmt"

// refuseMasks stops a call that would use a mask as if it were the secret. The real value is never put
// in its place, since a command could then send it anywhere.
func (p *pass) refuseMasks() error {
	if p.MasksIn == nil || p.action.RestoresMasks {
		return nil
	}
	masks := p.MasksIn(string(p.arguments))
	if len(masks) == 0 {
		return nil
	}
	return p.stop("blocked", fmt.Sprintf("%s is a mask for a secret, not its value, and this call would use the mask as data. "+
		"To change a file that holds it, use edit_file, which keeps the value. Else have the code read the value from its file or variable", masks[0]))
}
