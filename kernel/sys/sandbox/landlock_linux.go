package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// marker is the child's first argument. Offline and Sealed follow, then each list of the policy,
// ended by "--", and then the command.
const marker = "--workbench-sandbox"

func init() {
	if len(os.Args) > 3 && os.Args[1] == marker {
		fmt.Fprintln(os.Stderr, "workbench: the sandbox did not start:", become(os.Args[2:]))
		os.Exit(126)
	}
}

var version = sync.OnceValue(func() int {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
})

// Available reports whether commands can be confined.
func Available() bool { return version() > 0 }

// ClosesNetwork reports whether a command can be kept off the network.
func ClosesNetwork() bool { return version() >= 4 }

// Status says what the sandbox can do on this machine.
func Status() string {
	switch v := version(); {
	case v == 0:
		return "off: this kernel has no Landlock, so the parser alone judges"
	case !ClosesNetwork():
		return fmt.Sprintf("on for files, not for the network (Landlock %d)", v)
	default:
		return fmt.Sprintf("on (Landlock %d)", v)
	}
}

// Confine rewrites a command that has not started, so that it runs under the policy.
func (p Policy) Confine(cmd *exec.Cmd) {
	// This name of the program stays good when its file is replaced.
	self := fmt.Sprintf("/proc/%d/exe", os.Getpid())
	args := []string{self, marker, strconv.FormatBool(p.Offline), strconv.FormatBool(p.Sealed)}
	for _, list := range p.lists() {
		args = append(append(args, *list...), "--")
	}
	cmd.Path, cmd.Args = self, slices.Concat(args, []string{cmd.Path}, cmd.Args)
}

func (p *Policy) lists() []*[]string {
	return []*[]string{&p.Writable, &p.Closed, &p.Open, &p.Unlisted}
}

// become returns only if the command could not be confined or started.
func become(args []string) error {
	p := Policy{Offline: args[0] == "true", Sealed: args[1] == "true"}
	args = args[2:]
	for _, list := range p.lists() {
		end := slices.Index(args, "--")
		if end < 0 || end == len(args)-1 {
			return syscall.EINVAL
		}
		*list, args = args[:end], args[end+1:]
	}
	if err := p.restrict(); err != nil {
		return err
	}
	if p.Sealed {
		if err := seal(); err != nil {
			return err
		}
	}
	return syscall.Exec(args[0], args[1:], os.Environ())
}

func (p Policy) restrict() error {
	read, list := around("/", p.Closed), around("/", p.Unlisted)
	for _, open := range p.Open {
		read, list = append(read, around(open, p.Closed)...), append(list, open)
	}
	list = slices.DeleteFunc(list, func(path string) bool { return !is(os.ModeDir, path) })
	devices := slices.DeleteFunc([]string{
		"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/proc/self/fd/0", "/proc/self/fd/1", "/proc/self/fd/2",
	}, func(path string) bool { return !is(os.ModeCharDevice, path) })
	rules := []landlock.Rule{
		landlock.ROFiles(read...).IgnoreIfMissing(),
		landlock.PathAccess(ll.AccessFSReadDir, list...).IgnoreIfMissing(),
		landlock.RWFiles(devices...).WithIoctlDev(),
	}
	if len(p.Writable) == 0 {
		return landlock.V10.BestEffort().Restrict(rules...)
	}
	writable := landlock.RWDirs(p.Writable...).IgnoreIfMissing()
	if version() >= 2 {
		writable = writable.WithRefer()
	}
	if p.Offline {
		return landlock.V10.BestEffort().Restrict(append(rules, writable)...)
	}
	terminals := landlock.RWFiles("/dev/ptmx", "/dev/pts").IgnoreIfMissing()
	return landlock.V3.BestEffort().RestrictPaths(append(rules, writable, terminals)...)
}

func is(kind os.FileMode, path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&kind != 0
}
