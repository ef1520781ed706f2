package command

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

const maxRunningJobs = 16

// Jobs are the model's commands in the background, numbered from 1. Any goroutine may use it.
type Jobs struct {
	mu  sync.Mutex
	all []*Job
}

// Job is a command in the background.
type Job struct {
	Number  int
	Command string
	Process
	out transcript.Scope

	mu       sync.Mutex
	reported string // the output at the last poll
}

// List returns every job, also those that have ended.
func (js *Jobs) List() []*Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.Clone(js.all)
}

// Find returns the job with a number.
func (js *Jobs) Find(number int) (*Job, error) {
	if all := js.List(); number >= 1 && number <= len(all) {
		return all[number-1], nil
	}
	return nil, fmt.Errorf("there is no job %d; jobs end with the session that started them", number)
}

// Clear stops and forgets every job.
func (js *Jobs) Clear() {
	js.mu.Lock()
	all := js.all
	js.all = nil
	js.mu.Unlock()
	var stopping sync.WaitGroup
	for _, job := range all {
		stopping.Go(job.Stop)
	}
	stopping.Wait()
}

func (j *Job) hasEnded() bool {
	select {
	case <-j.Done():
		return true
	default:
		return false
	}
}

// State says in a few words whether the job runs.
func (j *Job) State() string {
	switch {
	case j.hasEnded():
		return fmt.Sprintf("ended with status %d", j.Wait())
	case j.WaitsForInput():
		return "running, and open to input"
	}
	return "running"
}

// output is what the job has printed, unless the user has hidden it.
func (j *Job) output() string {
	var text strings.Builder
	for _, b := range j.out.Log.Snapshot().Group(j.out.Parent) {
		if b.Kind != transcript.Notice && !b.Withheld {
			text.WriteString(b.Plain())
		}
	}
	return text.String()
}

func (s Shell) startJob(ctx context.Context, grant tools.Grant, cmd *exec.Cmd, source string) error {
	job := &Job{Command: source}
	if running := slices.DeleteFunc(s.Jobs.List(), (*Job).hasEnded); len(running) >= maxRunningJobs {
		return fmt.Errorf("%d jobs are running, which is the limit: stop one first", len(running))
	}
	// Under a notice the output is live for the user, while the model's history stays as it was sent.
	job.out = grant.Out.Under(grant.Out.Add(transcript.Block{Kind: transcript.Notice, Text: "In the background; /jobs can stop it."}))
	var err error
	job.Process, err = s.Spawn(cmd, job.out)
	if err != nil {
		grant.Out.Log.Remove(job.out.Parent)
		return err
	}
	s.Jobs.add(job)
	const toFailAtOnce = 300 * time.Millisecond
	return job.report(ctx, grant, toFailAtOnce)
}

func (js *Jobs) add(job *Job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = append(js.all, job)
	job.Number = len(js.all)
}

type pollArguments struct {
	ID   int  `json:"id"`
	Wait int  `json:"wait,omitempty" help:"Seconds to wait for its end"`
	Stop bool `json:"stop,omitempty"`
}

func (s Shell) planPoll(_ context.Context, a pollArguments) (*tools.Action, error) {
	job, err := s.Jobs.Find(a.ID)
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("job %d", a.ID)
	if a.Stop {
		title = "stop " + title
	}
	return &tools.Action{Title: title, Run: func(ctx context.Context, grant tools.Grant) error {
		if a.Stop {
			job.Stop()
		}
		return job.report(ctx, grant, seconds(a.Wait))
	}}, nil
}

// report waits a while for the job to end, and answers with its state and the lines that are new.
func (j *Job) report(ctx context.Context, grant tools.Grant, wait time.Duration) error {
	select {
	case <-j.Done():
	case <-time.After(wait):
	case <-ctx.Done():
		return ctx.Err()
	}
	state := j.State() // first, so that "ended" comes with all of the output
	j.mu.Lock()
	defer j.mu.Unlock()
	output := j.output()
	same := 0
	for same < min(len(output), len(j.reported)) && output[same] == j.reported[same] {
		same++
	}
	fresh := ""
	if same < len(output) {
		fresh = strings.TrimRight(output[strings.LastIndexByte(output[:same], '\n')+1:], "\n") + "\n"
	}
	j.reported = output
	grant.Answer(fmt.Sprintf("%s[job %d: %s]", fresh, j.Number, state), "")
	return nil
}
