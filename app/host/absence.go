package host

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"workbench/app"
	"workbench/transcript"
)

const (
	// variablesWait is how long a kernel may take to say whether it has variables.
	variablesWait = 10 * time.Second
	// lookPause spaces the looks at a session whose output is streaming.
	lookPause = 250 * time.Millisecond
	// jobPause spaces the looks at a job, which can end without a word.
	jobPause = 10 * time.Minute
)

// work lists the running and waiting submissions, but not a brief command such as the one that detached.
func work(session *app.Session) []app.Activity {
	return slices.DeleteFunc(session.Activities(), func(a app.Activity) bool {
		return a.Command != nil && a.Command.Queue == "" && !a.Command.Slow
	})
}

// working reports whether ending the session now would cut something short.
func working(session *app.Session) bool {
	return len(work(session)) > 0 || session.QuitWarning() != "" || session.Unsaved() != nil
}

func hasSomethingToLose(ctx context.Context, session *app.Session) bool {
	if working(session) || len(session.Held()) > 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, variablesWait)
	defer cancel()
	variables, err := session.Variables(ctx)
	return len(variables) > 0 || err != nil // a kernel that cannot list them may still have some
}

// noteNotRun records the inputs that an ending session drops, since no screen may be there to print them.
func noteNotRun(session *app.Session) {
	dropped := session.Held()
	for _, a := range work(session) {
		if a.Since.IsZero() {
			dropped = append(dropped, a.Job)
		}
	}
	for _, job := range dropped {
		if job.Command != nil && job.Command.Confidential {
			continue
		}
		text := "Not run: " + transcript.Inert(job.Typed.Mode.Mark()+job.Typed.Text)
		session.Log().Add(transcript.Block{Kind: transcript.Notice, Text: text, Private: job.Input.Private || session.Private()})
	}
}

// absence is a time in which a session is kept with no screen.
type absence struct {
	session *app.Session
	began   time.Time
	// left are the submissions that were running or waiting then.
	left []app.Activity
	stop context.CancelFunc
}

// beginAbsence calls onIdle each time the session has had no work for as long as the settings allow.
func beginAbsence(ctx context.Context, session *app.Session, onIdle func(lastWords string)) *absence {
	ctx, stop := context.WithCancel(ctx)
	a := &absence{session: session, began: time.Now(), left: work(session), stop: stop}
	go a.watch(ctx, onIdle)
	return a
}

func (a *absence) watch(ctx context.Context, onIdle func(lastWords string)) {
	client := a.session.Join(app.ClientOptions{})
	defer client.Leave()
	idleSince, wasWorking := a.began, false
	for {
		limit := a.session.Settings().Detach.Idle
		isWorking := working(a.session)
		if isWorking || wasWorking {
			idleSince = time.Now()
		}
		wasWorking = isWorking
		wait := limit - time.Since(idleSince)
		if isWorking {
			wait = min(limit, jobPause)
		} else if wait <= 0 {
			onIdle(fmt.Sprintf("This session ended after %s detached and without work (detach.idle). Its variables and its shell are gone.", span(limit)))
			wait = jobPause // a client without a screen may be keeping it
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-client.Changed():
		case <-client.Ended():
			wasWorking = true
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookPause):
		}
	}
}

// end tells the user what has happened meanwhile.
func (a *absence) end() {
	a.stop()
	now := work(a.session)
	held := a.session.Held()
	var finished, failed int
	for _, was := range a.left {
		if slices.Contains(held, was.Job) || slices.ContainsFunc(now, func(is app.Activity) bool { return is.Job == was.Job }) {
			continue
		}
		if was.Wait().OK() {
			finished++
		} else {
			failed++
		}
	}
	var news []string
	note := func(count int, noun, state string) {
		if count > 0 {
			news = append(news, transcript.Count(count, noun)+" "+state)
		}
	}
	note(finished, "input", "finished")
	note(failed, "input", "failed")
	note(len(now), "input", "still going")
	note(len(held), "input", "held")
	note(len(a.session.Questions()), "question", "waiting")
	if news == nil {
		news = []string{"nothing ran meanwhile"}
	}
	a.session.Tell("Back after %s: %s.", span(time.Since(a.began)), strings.Join(news, ", "))
}

// span is a length of time in one rough unit.
func span(length time.Duration) string {
	switch {
	case length < 2*time.Minute:
		return fmt.Sprintf("%d s", length/time.Second)
	case length < 2*time.Hour:
		return fmt.Sprintf("%d min", length/time.Minute)
	}
	return fmt.Sprintf("%d h", length/time.Hour)
}
