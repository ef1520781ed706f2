package checkpoint

// ChangedByCommands reports whether the model's own commands, and nothing else, have made a file what
// it is from what the model last saw.
func (j Journal) ChangedByCommands(path string, f File) bool {
	hash := j.Log.Fact(seenFact + path)
	inForce, _ := j.replay()
	for _, c := range inForce {
		if c.ByCommand && string(c.Path) == path && c.Before.Hash == hash {
			hash = c.After.Hash
		}
	}
	return hash == versionOf(f).Hash
}
