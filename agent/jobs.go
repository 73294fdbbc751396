package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"kicode/sessions"
	"kicode/tools"
)

const (
	maxJobs = 32 // running at once; as many finished ones are remembered
	// maxWait keeps a wait for a server, which never ends, from holding the turn for ever.
	maxWait = 5 * time.Minute
)

// job is a call that is running and can outlive its turn.
type job struct {
	call     *call
	cancel   context.CancelFunc
	detached chan struct{}
	done     chan struct{}

	// Guarded by the lock of jobs.
	id      string // empty while it is in the foreground
	output  []byte // the end of what the model has not read yet
	ended   bool
	awaited int // the model is waiting for the result, and needs no report

	// Valid once done.
	result tools.Result
	err    error
	report *sessions.Item
}

type jobs struct {
	sync.Mutex
	all  []*job
	made int
}

// runDetachable runs a call until it ends or goes to the background.
func (a *Agent) runDetachable(ctx context.Context, c *call, runtime tools.Runtime) (tools.Result, error) {
	life, cancel := context.WithCancel(a.life)
	j := &job{call: c, cancel: cancel, detached: make(chan struct{}), done: make(chan struct{})}
	a.jobs.Lock()
	a.jobs.all = append(a.jobs.all, j)
	a.jobs.Unlock()
	if c.action.Background {
		if err := a.detach(j); err != nil {
			a.finish(j)
			return tools.Result{}, err
		}
	}

	show := runtime.Progress
	runtime.Detached = j.detached
	runtime.Progress = func(text string) {
		a.jobs.Lock()
		if j.output = append(j.output, text...); len(j.output) > 2*tools.MaxResult {
			j.output = slices.Delete(j.output, 0, len(j.output)-tools.MaxResult)
		}
		a.jobs.Unlock()
		show(text)
	}
	a.running.Go(func() {
		j.result, j.err = a.guard(func() (tools.Result, error) { return c.action.Run(life, runtime) })
		a.finish(j)
	})

	select {
	case <-j.detached:
	case <-j.done:
	case <-ctx.Done():
	}
	select {
	case <-j.detached:
		fate := "You will be told when it ends"
		if !a.Wakes {
			fate = "It is killed when you give your final answer, so wait for it first if you need its result"
		}
		return tools.Result{Outcome: sessions.Detached + " as " + j.id, Text: fmt.Sprintf(
			"Running in the background as job %s. %s; the job tool reads, waits for or stops it.", j.id, fate)}, nil
	default:
		cancel()
		<-j.done
		return j.result, j.err
	}
}

func (a *Agent) detach(j *job) error {
	a.jobs.Lock()
	defer a.jobs.Unlock()
	if j.id != "" || j.ended {
		return errors.New("the call has already ended or is in the background")
	}
	if a.jobs.count(func(j *job) bool { return j.id != "" && !j.ended }) >= maxJobs {
		return fmt.Errorf("%d background jobs are running; stop one first", maxJobs)
	}
	a.jobs.made++
	j.id = fmt.Sprintf("j%d", a.jobs.made)
	close(j.detached)
	a.emit(a.jobEvent(j))
	return nil
}

func (a *Agent) jobEvent(j *job) Job {
	return Job{ID: j.id, CallID: j.call.ID, Tool: j.call.Name, Title: a.redact(j.call.action.Title), Running: !j.ended}
}

// finish retires a job, and reports one that was in the background to the model.
func (a *Agent) finish(j *job) {
	j.cancel()
	a.jobs.Lock()
	j.ended, j.output = true, nil
	retired := j
	if j.id != "" {
		a.emit(a.jobEvent(j))
		retired = nil
		if finished := func(j *job) bool { return j.ended }; a.jobs.count(finished) > maxJobs {
			retired = a.jobs.all[slices.IndexFunc(a.jobs.all, finished)]
		}
	}
	a.jobs.all = slices.DeleteFunc(a.jobs.all, func(j *job) bool { return j == retired })
	unheard := j.id != "" && j.awaited == 0
	a.jobs.Unlock()
	defer close(j.done)

	if unheard {
		text, card := a.describe(j.call, j.result, j.err)
		card.Call, card.Elapsed = j.call.ID, time.Since(j.call.started)
		j.report = &sessions.Item{Kind: sessions.Report, Card: card, Shown: text,
			Message: userMessage(fmt.Sprintf("Background job %s (%s) has ended:\n%s", j.id, headline(card.Title), text))}
		a.post(func(in *inbox) { in.reports = append(in.reports, j.report) })
	}
}

func (js *jobs) count(matches func(*job) bool) int {
	n := 0
	for _, j := range js.all {
		if matches(j) {
			n++
		}
	}
	return n
}

// newest returns the latest job that matches, or nil.
func (js *jobs) newest(matches func(*job) bool) *job {
	js.Lock()
	defer js.Unlock()
	for _, j := range slices.Backward(js.all) {
		if matches(j) {
			return j
		}
	}
	return nil
}

// Background sends the newest running call to the background.
func (a *Agent) Background() error {
	j := a.jobs.newest(func(j *job) bool { return j.id == "" })
	if j == nil {
		return errors.New("the model is running no command or subagent")
	}
	return a.detach(j)
}

// StopJob kills a background call. The model hears of it as a failed result.
func (a *Agent) StopJob(id string) {
	if j := a.jobs.newest(func(j *job) bool { return j.id == id }); j != nil {
		j.cancel()
	}
}

// endJobs kills the jobs that began after a time, and drops their reports that the model has not seen.
func (a *Agent) endJobs(since time.Time) {
	a.jobs.Lock()
	recent := slices.DeleteFunc(slices.Clone(a.jobs.all), func(j *job) bool { return j.call.started.Before(since) })
	a.jobs.Unlock()
	for _, j := range recent {
		j.cancel()
	}
	for _, j := range recent {
		<-j.done
		a.dropReport(j)
	}
}
