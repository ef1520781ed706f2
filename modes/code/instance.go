package code

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"workbench/kernel"
	"workbench/transcript"
)

const variablesGone = "Its variables and imports are gone."

// instance is one kernel, from the moment that it is wanted.
type instance struct {
	*kernel.Client // set, or else err, when ready closes
	err            error
	target         target
	cancel         context.CancelFunc
	ready          chan struct{}
	// endReported closes when the kernel has ended and the transcript says so.
	endReported chan struct{}
	// awaited is whether someone will report a failed start. retired is whether we let it go.
	awaited, retired, warned atomic.Bool
	cells                    cells
	// dir is where it was last sent, and followed is what it was last given. Mode.turn guards them, and numbers.
	dir      string
	followed map[string]string
	numbers  numbering
}

// Warm starts the kernel in the background, once.
func (m *Mode) Warm() {
	m.mu.Lock()
	first := !m.warmed
	m.warmed = true
	m.mu.Unlock()
	if first && m.Missing() == nil {
		m.want(false)
	}
}

// want returns the current kernel, which it starts if there is none.
func (m *Mode) want(awaited bool) *instance {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		m.current = m.launch(m.next, awaited)
	} else if awaited {
		m.current.awaited.Store(true)
	}
	return m.current
}

// launch starts a kernel in the background. The caller holds mu.
func (m *Mode) launch(t target, awaited bool) *instance {
	ctx, cancel := context.WithCancel(m.ctx)
	k := &instance{target: t, cancel: cancel, ready: make(chan struct{}), endReported: make(chan struct{})}
	k.awaited.Store(awaited)
	k.err = ctx.Err()
	if k.err != nil {
		close(k.ready)
		close(k.endReported)
		return k
	}
	m.workers.Go(func() {
		defer close(k.endReported)
		defer cancel()
		k.followed = m.followedNow()
		k.Client, k.err = m.connect(ctx, t)
		if k.err != nil {
			m.failed(k)
			close(k.ready)
			return
		}
		if t.attach != "" {
			k.dir = m.opts.Machine().Dir // it stays where it is until the shell moves
		}
		if k.Fallback != nil {
			m.say(transcript.Notice, "The built-in kernel runs in place of ipykernel, which could not start: "+plain(k.Fallback.Error()))
		}
		m.adopt(k)
		close(k.ready)
		for k.Err() == nil {
			m.opts.Host.Notify()
			select {
			case <-k.Changed():
			case <-k.Done():
			}
		}
		k.cells.close()
		m.reportEnd(k)
	})
	m.opts.Host.Notify()
	return k
}

// release reports whether k was the current kernel, which it no longer is.
func (m *Mode) release(k *instance) bool {
	defer m.opts.Host.Notify()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != k {
		return false
	}
	m.current = nil
	return true
}

func (m *Mode) failed(k *instance) {
	if !m.release(k) || m.ctx.Err() != nil {
		return
	}
	if !k.awaited.Load() {
		m.warn(k.err)
	}
	if past := recorded(m.opts.Host.Log()); past.ID != "" && past.handle() == k.target.attach {
		m.aim(target{name: past.Name, gateway: k.target.gateway})
		m.lose(resumedWithout)
	}
}

// adopt notes what a kernel turned out to be, and that the next one is a new one of its kind.
func (m *Mode) adopt(k *instance) {
	next := k.target
	if next.attach != "" {
		next.attach, next.name = "", k.Name
		if _, err := m.opts.Machine().Spec(k.Name); err != nil && k.Gateway == "" && k.Name != kernel.Builtin {
			next.name = ""
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == k {
		m.next, m.language = next, k.Language
	}
}

// reportEnd tells of a kernel that ended by itself.
func (m *Mode) reportEnd(k *instance) {
	if !m.release(k) {
		return
	}
	if !k.Kept() {
		_ = k.Stop() // if only the link broke; the cause is told below
	}
	how := k.Err().Error()
	if death, died := errors.AsType[*kernel.Death](k.Err()); died {
		how = death.How
	}
	if !k.Used() {
		// Starting another could fail in the same way, for ever.
		m.warn(k.Err())
		return
	}
	m.lose(fmt.Sprintf("The kernel ended (%s). %s", how, variablesGone))
	m.want(false)
}

// await returns the current kernel once it has started.
func (m *Mode) await(ctx context.Context) (*instance, error) {
	for {
		k := m.want(true)
		switch err := k.started(ctx); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case k.retired.Load():
		case err != nil:
			return nil, err
		case k.Err() == nil:
			return k, nil
		}
		<-k.endReported
		m.release(k)
	}
}

func (k *instance) started(ctx context.Context) error {
	select {
	case <-k.ready:
		return k.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// running returns the current kernel if it has started, and else nil.
func (m *Mode) running() *instance {
	m.mu.Lock()
	k := m.current
	m.mu.Unlock()
	if k == nil {
		return nil
	}
	select {
	case <-k.ready:
		if k.err == nil {
			return k
		}
	default:
	}
	return nil
}

// outlastsInterrupt reports, once for each kernel, that it is still busy a while later.
func (k *instance) outlastsInterrupt(ctx context.Context) bool {
	select {
	case <-time.After(time.Second):
		return k.Busy() && !k.warned.Swap(true)
	case <-ctx.Done():
		return false
	}
}

// retire lets a kernel go. With force it ends even one that is kept or attached.
func (k *instance) retire(force bool) (err error) {
	k.retired.Store(true)
	k.cancel()
	<-k.ready
	if k.err == nil && force {
		err = k.Stop()
	} else if k.err == nil {
		err = k.Close()
	}
	<-k.endReported
	return err
}

// replace makes next the current kernel, or none if that is nil, and returns the one before.
func (m *Mode) replace(next *instance) *instance {
	defer m.opts.Host.Notify()
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.current
	m.current = next
	return old
}

// Close ends the kernel, unless it is kept or was attached to.
func (m *Mode) Close() (err error) {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	if k := m.replace(nil); k != nil {
		if err = k.retire(false); err == nil && k.err == nil && !k.Kept() {
			m.rememberEnd(k)
		}
	}
	m.workers.Wait()
	return err
}

// lose tells the user and the model, if this transcript's cells left anything to lose.
func (m *Mode) lose(news string) {
	kind, log := transcript.Notice, m.opts.Host.Log()
	if log.Fact(kernelFact) != "" {
		kind, news = transcript.Event, news+" /rerun rebuilds them."
		log.Set(kernelFact, "")
	}
	m.say(kind, news)
}
