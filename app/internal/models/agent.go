package models

import (
	"fmt"
	"slices"
	"strings"
)

// ForAgent finds the model that a named sub-agent asks for. An empty id is the session's own, which an
// error explains. Only an agent that may leave the provider can name another.
func (m *Models) ForAgent(wish string, mayLeaveProvider bool) (id string, err error) {
	wish = strings.TrimSuffix(wish, "[1m]")
	if wish == "" || strings.EqualFold(wish, "inherit") {
		return "", nil
	}
	provider, current, err := m.Locate(m.opts.Config.Get().Model)
	if err != nil {
		return "", err
	}
	family := strings.ToLower(wish)
	isFamily := slices.Contains([]string{"haiku", "sonnet", "opus", "fable"}, family)
	switch {
	case (isFamily || strings.HasPrefix(family, "claude-")) && !strings.Contains(current, "claude"):
		return "", fmt.Errorf("%s applies only while your model is a Claude", wish)
	case isFamily && strings.Contains(current, family):
		return "", nil
	case isFamily:
		for _, name := range slices.Backward(m.registry.Names(provider)) {
			if strings.Contains(name, "claude-"+family) {
				return provider.Name + "/" + name, nil
			}
		}
		return "", fmt.Errorf("%s is not known to have %s", provider.Name, wish)
	}
	wanted, name, err := m.Locate(wish)
	if err != nil {
		return "", err
	}
	if wanted.Name != provider.Name && !mayLeaveProvider {
		return "", fmt.Errorf("a project's agent cannot change the provider to %s", wanted.Name)
	}
	return wanted.Name + "/" + name, nil
}
