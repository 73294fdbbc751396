package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kicode/sessions"
	"kicode/tools"
)

const jobName = "job"

type jobArgs struct {
	Action string `json:"action" enum:"list output wait stop"`
	ID     string `json:"id,omitempty" alias:"job job_id name"`
}

func (a *Agent) jobTool() tools.Tool {
	return tools.Define(jobName, "Manage background calls. stop also closes a subagent.", func(args jobArgs) (*tools.Action, error) {
		return &tools.Action{Kind: tools.KindInternal, Title: strings.TrimSpace(args.Action + " " + args.ID),
			Run: func(ctx context.Context, _ tools.Runtime) (tools.Result, error) {
				if args.Action == "list" {
					return tools.Result{Text: a.listJobs()}, nil
				}
				// Without an id, the newest job is meant.
				j := a.jobs.newest(func(j *job) bool { return j.id != "" && (args.ID == "" || j.id == args.ID || j.id == "j"+args.ID) })
				if j != nil {
					return a.attend(ctx, j, args.Action)
				}
				if child := a.team.find(args.ID); child != nil && args.Action == "stop" {
					a.dismiss(child)
					return tools.Result{Text: "The subagent is closed."}, nil
				}
				return tools.Result{}, fmt.Errorf("there is no job %q\n%s", args.ID, a.listJobs())
			}}, nil
	}).Named("jobs")
}

func (a *Agent) listJobs() string {
	var lines []string
	a.jobs.Lock()
	for _, j := range a.jobs.all {
		state := "running"
		if j.ended {
			state = "ended"
		}
		if j.id != "" {
			lines = append(lines, fmt.Sprintf("%s %s: %s %s", j.id, state, j.call.Name, headline(j.call.action.Title)))
		}
	}
	a.jobs.Unlock()
	for _, child := range a.team.list() {
		info := child.describe()
		lines = append(lines, fmt.Sprintf("subagent %q %s: %s", info.Name, info.Phase, info.Task))
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no jobs.")
}

// attend reads, waits for or stops a job, and returns its result if it has one by then.
func (a *Agent) attend(ctx context.Context, j *job, action string) (tools.Result, error) {
	a.jobs.Lock()
	j.awaited++
	a.jobs.Unlock()
	if action == "stop" {
		j.cancel()
	}
	if action != "output" {
		select {
		case <-j.done:
		case <-ctx.Done():
		case <-time.After(maxWait):
		}
	}
	a.jobs.Lock()
	j.awaited--
	ended, output := j.ended, string(j.output)
	j.output = nil
	a.jobs.Unlock()

	if !ended {
		return tools.Result{Outcome: "running",
			Text: fmt.Sprintf("Job %s is still running. New output:\n%s", j.id, cmp.Or(output, "(none)"))}, ctx.Err()
	}
	<-j.done
	a.dropReport(j)
	if action == "stop" {
		return tools.Result{Outcome: "stopped", Text: fmt.Sprintf("Job %s is stopped.\n%s", j.id, j.result.Text)}, nil
	}
	return j.result, j.err
}

// dropReport spares the model a report of a result that it has just been given.
func (a *Agent) dropReport(j *job) {
	a.inbox.Lock()
	defer a.inbox.Unlock()
	a.inbox.reports = slices.DeleteFunc(a.inbox.reports, func(item *sessions.Item) bool { return item == j.report })
}
