package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kicode/agent/gate"
	"kicode/tools"
)

const (
	maxDepth   = 2
	maxWorking = 8  // children of one parent at once
	maxTeam    = 64 // beyond this, the oldest idle child is closed
	maxName    = 32
)

// Worker is a subagent: one of ours, or another program.
type Worker interface {
	// Work runs one prompt and returns the answer, or what there is of it.
	Work(ctx context.Context, prompt string) (string, error)
	Close() error
}

// Harness starts another program as a Worker.
type Harness func(ctx context.Context, liaison Liaison) (Worker, error)

// Liaison is a foreign Worker's line to the session.
type Liaison struct {
	Dir string
	// Emit takes the events of the worker's own transcript.
	Emit func(Event)
	// Permit puts what the worker wants to do to the session's gate.
	Permit func(ctx context.Context, tool string, action *tools.Action) error
}

// place is where an agent stands in its session's tree. The zero value is the root.
type place struct {
	id, name string
	depth    int
}

// team is an agent's children.
type team struct {
	slots chan struct{}

	mu       sync.Mutex
	children []*child
	made     int
}

type child struct {
	harness string // empty for one of ours
	root    *Agent

	mu     sync.Mutex
	info   Subagent
	worker Worker
	cancel context.CancelFunc // of the prompt in hand
	idle   chan struct{}      // closed when that has ended
}

func (c *child) describe() Subagent {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.info
}

// update changes what the roster shows of a child, unless it is closed.
func (c *child) update(change func(*Subagent)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.info.Phase != Closed {
		change(&c.info)
		c.root.emit(c.info)
	}
}

// relay passes a child's event to the session, and keeps its cost up to date.
func (c *child) relay(id string) func(Event) {
	return func(event Event) {
		if status, ok := event.(Status); ok {
			c.update(func(info *Subagent) { info.Usage = status.Usage })
		}
		c.root.emit(FromSubagent{ID: id, Event: event})
	}
}

// claim reserves a child for one prompt. The returned function ends that.
func (c *child) claim(ctx context.Context, task string) (context.Context, func(failed bool), error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil || c.info.Phase == Closed {
		return nil, nil, fmt.Errorf("the subagent %q is busy or closed", c.info.Name)
	}
	ctx, cancel := context.WithCancel(ctx)
	idle := make(chan struct{})
	c.cancel, c.idle = cancel, idle
	c.info.Task, c.info.Phase, c.info.Failed = task, Starting, false
	c.info.Started, c.info.Finished = time.Now(), time.Time{}
	c.root.emit(c.info)
	return ctx, func(failed bool) {
		cancel()
		c.update(func(info *Subagent) { info.Phase, info.Failed, info.Finished = Idle, failed, time.Now() })
		c.mu.Lock()
		defer c.mu.Unlock()
		c.cancel = nil
		close(idle)
	}, nil
}

func (t *team) list() []*child {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.children)
}

func (t *team) find(name string) *child {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.named(name)
}

func (t *team) named(name string) *child {
	for _, c := range t.children {
		if strings.EqualFold(c.describe().Name, name) {
			return c
		}
	}
	return nil
}

// hire adds a child under a name that no sibling has.
func (a *Agent) hire(name, harness string) *child {
	t := &a.team
	if all := t.list(); len(all) >= maxTeam {
		if i := slices.IndexFunc(all, func(c *child) bool { return c.describe().Phase == Idle }); i >= 0 {
			a.dismiss(all[i])
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.made++
	name = strings.TrimSpace(name)
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' }) {
		name = fmt.Sprintf("Agent %d", t.made)
	}
	unique := name
	for n := 2; t.named(unique) != nil; n++ {
		unique = fmt.Sprintf("%s %d", name, n)
	}
	id := fmt.Sprintf("%s/%d", a.place.id, t.made)
	c := &child{harness: harness, root: a.root, info: Subagent{ID: id, Parent: a.place.id, Name: unique}}
	t.children = append(t.children, c)
	return c
}

// dismiss stops a child and closes it for good.
func (a *Agent) dismiss(c *child) {
	a.team.mu.Lock()
	a.team.children = slices.DeleteFunc(a.team.children, func(other *child) bool { return other == c })
	a.team.mu.Unlock()

	c.update(func(info *Subagent) { info.Phase = Closed })
	c.mu.Lock()
	cancel, idle := c.cancel, c.idle
	c.mu.Unlock()
	if cancel != nil {
		cancel()
		<-idle
	}
	c.mu.Lock()
	worker := c.worker
	c.worker = nil
	c.mu.Unlock()
	if worker == nil {
		return
	}
	if err := worker.Close(); err != nil {
		a.root.Notify(fmt.Sprintf("closing the subagent %s: %v", c.describe().Name, err), true)
	}
}

// Dismiss closes every subagent.
func (a *Agent) Dismiss() {
	for _, c := range a.team.list() {
		a.dismiss(c)
	}
}

// liaison connects a foreign worker to the session's transcript and gate.
func (a *Agent) liaison(c *child) Liaison {
	info, setup := c.describe(), a.setup.Load()
	return Liaison{Dir: setup.Workspace.Dir, Emit: c.relay(info.ID),
		Permit: func(ctx context.Context, tool string, action *tools.Action) error {
			confinement, err := setup.Gate.Check(ctx, tool, action, a.root.askerFor(info.Name, ""))
			if err != nil || confinement != tools.ProjectSandbox || setup.Gate.Approval() == gate.Yes {
				return err
			}
			// Our sandbox cannot hold another program's command, so that needs an answer.
			unconfined := *action
			unconfined.Unconfined = true
			_, err = setup.Gate.Check(ctx, tool, &unconfined, a.root.askerFor(info.Name, ""))
			return err
		}}
}
