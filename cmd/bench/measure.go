package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"workbench/app"
	"workbench/cmd/testkit/drive"
	"workbench/modes/prompt/llm/apis"
)

// endMark ends every reply and output. No input holds it.
const endMark = "Ψ"

// scope stands in for a test, so that trials can use the scenario driver. A failure ends the program.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Helper()           {}
func (s *scope) Name() string      { return "bench" }
func (s *scope) Cleanup(fn func()) { s.cleanups = append(s.cleanups, fn) }

func (s *scope) Errorf(format string, args ...any) { fmt.Fprintf(os.Stderr, "\n"+format+"\n", args...) }

func (s *scope) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	s.FailNow()
}

func (s *scope) FailNow() {
	s.end()
	os.Exit(1)
}

func (s *scope) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func (b *bench) must(err error) {
	if err != nil {
		b.T.Fatalf("%v", err)
	}
}

// notePeak reads a process's peak memory, on Linux. What the system reports at exit would include this program's.
func (b *bench) notePeak(pid int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int
	_, _ = fmt.Sscan(figure, &kilobytes)
	b.peak = max(b.peak, kilobytes<<10)
}

// notingPeak keeps reading the peak during a wait, for a process that will be gone after it.
func (b *bench) notingPeak(pid int, wait func()) {
	over := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(3 * time.Millisecond):
				b.notePeak(pid)
			case over <- struct{}{}:
				return
			}
		}
	}()
	wait()
	<-over
}

// onScreen times from an action until the screen shows some texts.
func (b *bench) onScreen(s *drive.Screen, act func(), texts ...string) time.Duration {
	start := time.Now()
	act()
	s.WaitFor(texts...)
	took := time.Since(start)
	b.notePeak(s.Host())
	return took
}

// repeated is the median time from an action until the screen has changed.
func (b *bench) repeated(s *drive.Screen, act func(round int)) time.Duration {
	var times []time.Duration
	for round := range 40 {
		time.Sleep(60 * time.Millisecond) // so that each is a first change after a pause
		before := s.Text()
		start := time.Now()
		act(round)
		s.Until("a change", func(text string) bool { return text != before })
		times = append(times, time.Since(start))
	}
	b.notePeak(s.Host())
	return median(times)
}

// headless times workbench from its start to its exit.
func (b *bench) headless(args ...string) time.Duration {
	return b.toExit(b.Command(drive.Binary(b.T), args...))
}

// throughAPI times a program that submits inputs through the Go API.
func (b *bench) throughAPI(inputs ...string) time.Duration {
	return b.toExit(b.Command(b.self(), append([]string{"api"}, inputs...)...))
}

func (b *bench) self() string {
	path, err := os.Executable()
	b.must(err)
	return path
}

func (b *bench) toExit(cmd *exec.Cmd) time.Duration {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	start := time.Now()
	b.must(cmd.Start())
	b.notingPeak(cmd.Process.Pid, func() {
		if err := cmd.Wait(); err != nil {
			b.T.Fatalf("%v: %v\n%s", cmd.Args, err, complaints.String())
		}
	})
	return time.Since(start)
}

// helpers are the programs that trials need. This one plays them.
var helpers = map[string]func(args []string) error{
	"api": func(inputs []string) error {
		session, err := app.Open(app.Options{Connect: apis.Connect})
		if err != nil {
			return err
		}
		session.OnEvent(func(event app.Event) { fmt.Print(event.Text) })
		for _, text := range inputs {
			if !session.Run(context.Background(), app.Input{Text: text}).OK() {
				err = errors.New(text + " failed")
			}
		}
		return errors.Join(err, session.Close())
	},
	"mcp": func([]string) error {
		s := server.NewMCPServer("bench", "1")
		s.AddTool(mcp.NewTool("time"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(time.Now().String()), nil
		})
		return server.ServeStdio(s)
	},
}
