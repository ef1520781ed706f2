package agent

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// tally is what a program did on one task, or on all.
type tally struct {
	solved, steps, calls, failed int
	input, output                int
	reply                        string
	lastStep                     map[int64]int64 // by turn
}

func (t *tally) add(other tally) {
	t.solved += other.solved
	t.steps += other.steps
	t.calls += other.calls
	t.failed += other.failed
	t.input += other.input
	t.output += other.output
}

// player is a program that takes tasks and prints its events as lines of JSON.
type player struct {
	// arguments is nil for a task that the program cannot take.
	arguments func(task) []string
	count     func(*tally, gjson.Result)
	// stopAfter is the step after which it is ended, if it has no limit of its own.
	stopAfter int
}

func workbench(model string, steps int, settings []string) player {
	return player{
		arguments: func(t task) []string {
			arguments := []string{"run", "--json", "-y", "-m", model, fmt.Sprint("--set=agent.max_steps=", steps)}
			for _, setting := range settings {
				arguments = append(arguments, "--set="+setting)
			}
			if t.Cell {
				arguments = append(arguments, salesCell)
			}
			return append(arguments, "."+t.Prompt)
		},
		count: countWorkbench,
	}
}

func countWorkbench(t *tally, event gjson.Result) {
	if event.Get("type").Str != "end" {
		return
	}
	// A sub-agent counts its own steps.
	if step, turn := event.Get("step").Int(), event.Get("parent").Int(); step > t.lastStep[turn] {
		t.lastStep[turn] = step
		t.steps++
	}
	switch event.Get("kind").Str {
	case "reply":
		t.reply = event.Get("text").Str
	case "tool_call":
		t.calls++
		if event.Get("state").Str == "failed" {
			t.failed++
		}
	case "prompt":
		if event.Get("usage").Exists() {
			t.steps = max(t.steps, 1) // an empty reply leaves no block
		}
		t.input += int(event.Get("usage.input").Int())
		t.output += int(event.Get("usage.output").Int())
	}
}

func pi(model string, steps int) player {
	return player{
		arguments: func(t task) []string {
			if t.Cell {
				return nil
			}
			return []string{"--mode", "json", "--no-session", "--model", model, "-p", t.Prompt}
		},
		count: countPi, stopAfter: steps,
	}
}

func countPi(t *tally, event gjson.Result) {
	switch event.Get("type").Str {
	case "tool_execution_end":
		t.calls++
		if event.Get("isError").Bool() {
			t.failed++
		}
	case "turn_end":
		usage := event.Get("message.usage")
		t.steps++
		t.input += int(usage.Get("input").Int() + usage.Get("cacheRead").Int() + usage.Get("cacheWrite").Int())
		t.output += int(usage.Get("output").Int())
		if text := event.Get(`message.content.#(type=="text").text`); text.Exists() {
			t.reply = text.Str
		}
	}
}
