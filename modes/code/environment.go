package code

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"workbench/kernel"
)

// followedNow has the value of each variable that kernels follow, or the empty string for one that is not set.
func (m *Mode) followedNow() map[string]string {
	environment := m.opts.Machine().Env
	values := map[string]string{}
	for _, name := range m.opts.Follows {
		values[name] = environment.Get(name)
	}
	return values
}

// followEnvironment sends only what has changed, so a cell's own setting lasts.
func (m *Mode) followEnvironment(ctx context.Context, k *instance) error {
	now := m.followedNow()
	changed := maps.Clone(now)
	maps.DeleteFunc(changed, func(name, value string) bool { return k.followed[name] == value })
	if len(changed) == 0 {
		return nil
	}
	err := k.Setenv(ctx, changed)
	if exception, refused := errors.AsType[kernel.Exception](err); refused {
		m.warn(fmt.Errorf("the kernel keeps the ssh agent and the display that it had (%s)", exception.Class))
		err = nil
	}
	if err == nil {
		k.followed = now
	}
	return err
}
