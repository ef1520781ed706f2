// Bench times the built program through the screen, ask, run and the Go API, each at a usual size
// and at ten times that, on inputs made from a seed. It prints a markdown table.
//
//	go run ./cmd/bench [-n RUNS] [-seed N] [PATTERN]
//
// With "agent", it gives a real model small tasks instead.
//
//	go run ./cmd/bench agent -m MODEL [PATTERN]
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"

	"workbench/cmd/bench/agent"
	"workbench/cmd/testkit/drive"
)

// A trial times one thing at one size.
type trial struct {
	name, through string
	// size is the usual one, in unit.
	size int
	unit string
	run  func(b *bench) time.Duration
}

// bench is one run of a trial.
type bench struct {
	*drive.Home
	size   int
	random *rand.Rand
	// peak is the most memory that the program held, in bytes.
	peak int
}

func main() {
	helpers["agent"] = agent.Bench{Workbench: func() string { return drive.Binary(&scope{}) }, Environ: os.Environ(), Out: os.Stdout}.Run
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		if err := helpers[os.Args[1]](os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	runs := flag.Int("n", 3, "runs of each trial, of which the median counts")
	seed := flag.Uint64("seed", 1, "the seed of the inputs")
	flag.Parse()
	pattern, err := regexp.Compile(flag.Arg(0))
	if err != nil || *runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	fmt.Print("| What | Through | Usual size | ms | MiB | At 10x, ms | MiB |\n|---|---|--:|--:|--:|--:|--:|\n")
	for _, t := range slices.Concat(sessionTrials(), replyTrials(), outputTrials(), workTrials()) {
		if !pattern.MatchString(t.name + " " + t.through) {
			continue
		}
		fmt.Printf("| %s | %s | %d %s |", t.name, t.through, t.size, t.unit)
		for _, size := range []int{t.size, 10 * t.size} {
			took, peak := t.measure(size, *runs, *seed)
			fmt.Printf(" %.1f | %d |", took.Seconds()*1000, peak>>20)
		}
		fmt.Println()
	}
}

func (t trial) measure(size, runs int, seed uint64) (took time.Duration, peak int) {
	var times []time.Duration
	for range runs {
		owner := &scope{}
		b := &bench{Home: drive.New(owner), size: size, random: rand.New(rand.NewPCG(seed, 0))}
		times = append(times, t.run(b))
		peak = max(peak, b.peak)
		owner.end()
	}
	return median(times), peak
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
