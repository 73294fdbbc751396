package agent_test

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
)

var (
	done     = script.Say("done")
	yes      = host.Options{Yes: true}
	attended = host.Options{Approvals: true, Questions: true}
)

// hold is a command that runs until it is stopped.
const hold = "echo holding; sleep 600"

// rig is a live session and all that it has emitted.
type rig struct {
	*host.Session
	t *testing.T

	mu     sync.Mutex
	events []agent.Event
	read   int // how far await has looked
	more   chan struct{}
}

func open(t *testing.T, h *host.Host, which host.Open) *rig {
	t.Helper()
	r := &rig{t: t, more: make(chan struct{}, 1)}
	which.Emit = func(event agent.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, event)
		select {
		case r.more <- struct{}{}:
		default:
		}
	}
	var err error
	if r.Session, err = h.Open(which); err != nil {
		t.Fatal(err)
	}
	return r
}

func start(t *testing.T, p *hosttest.Project, options host.Options) *rig {
	t.Helper()
	return open(t, p.Host(options), host.Open{Latest: true})
}

func (r *rig) send(text string) {
	r.t.Helper()
	if err := r.Send(agent.Prompt{Text: text}); err != nil {
		r.t.Fatal(err)
	}
}

// turn sends a prompt and checks how its turn ends.
func (r *rig) turn(text string, want agent.Stop) agent.TurnEnded {
	r.t.Helper()
	r.send(text)
	return r.ends(want)
}

func (r *rig) ends(want agent.Stop) agent.TurnEnded {
	r.t.Helper()
	ended := await[agent.TurnEnded](r)
	if ended.Stop != want {
		r.t.Fatalf("the turn ended with %s (%v), want %s", ended.Stop, ended.Err, want)
	}
	return ended
}

// await returns the next event of a type.
func await[E agent.Event](r *rig) E {
	r.t.Helper()
	for {
		r.mu.Lock()
		for r.read < len(r.events) {
			r.read++
			if event, ok := r.events[r.read-1].(E); ok {
				r.mu.Unlock()
				return event
			}
		}
		r.mu.Unlock()
		select {
		case <-r.more:
		case <-time.After(time.Minute):
			r.t.Fatalf("no %T came", *new(E))
		}
	}
}

// seen returns every event of a type so far.
func seen[E agent.Event](r *rig) (events []E) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.events {
		if e, ok := event.(E); ok {
			events = append(events, e)
		}
	}
	return events
}

func (r *rig) items(kind sessions.Kind) (items []*sessions.Item) {
	for _, added := range seen[agent.Added](r) {
		if added.Item.Kind == kind {
			items = append(items, added.Item)
		}
	}
	return items
}

// args makes a call's arguments of names and string values.
func args(pairs ...string) string {
	object := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		object[pairs[i]] = pairs[i+1]
	}
	data, _ := json.Marshal(object) // strings always marshal
	return string(data)
}

func bash(command string) script.Step { return script.Call("bash", args("command", command)) }

func words(request script.Request) string {
	var all []string
	for _, message := range request.Messages {
		all = append(all, string(message.Text))
	}
	return strings.Join(all, "\n")
}

func lastWords(request script.Request) string {
	return string(request.Messages[len(request.Messages)-1].Text)
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Fatalf("%q should not be in:\n%.3000s", part, text)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
