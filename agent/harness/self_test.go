package harness_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/acp"
	"kicode/agent/gate"
	"kicode/agent/harness"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
)

// TestMain lets the test binary stand in for kicode --acp, and for another agent.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "impersonate":
		harness.Impersonate(os.Args[2])
	case "--acp":
		h, err := host.New(host.Options{Approvals: true})
		if err == nil {
			err = errors.Join(acp.Serve(context.Background(), h, os.Stdin, os.Stdout), h.Close())
		}
		fmt.Fprintln(os.Stderr, "served:", err)
	default:
		m.Run()
	}
}

var delegate = script.Call("task", `{"prompt":"write it","name":"Twin","harness":"self"}`)

// converse runs one turn with kicode declared as a harness, and returns the approvals that it gave one decision on.
func converse(t *testing.T, p *hosttest.Project, environment string, mode gate.Mode, decision gate.Decision) (asked []string) {
	p.Configure(fmt.Sprintf(`"harnesses": {"self": {"command": [%q, "--acp"], "environment": {%s}}}`, os.Args[0], environment))
	h, events := p.Host(host.Options{Approvals: true, Mode: mode}), make(chan agent.Event, 1000)
	s, err := h.Open(host.Open{Emit: func(event agent.Event) { events <- event }})
	if err == nil {
		err = s.Send(agent.Prompt{Text: "go"})
	}
	if err != nil {
		t.Fatal(err)
	}
	for {
		switch e := (<-events).(type) {
		case agent.ApprovalNeeded:
			asked = append(asked, fmt.Sprintf("%s>%s %s", e.From, e.Tool, e.Title))
			s.Approve(e.ID, gate.Answer{Decision: decision})
		case agent.TurnEnded:
			if listed, err := h.Store().List(); len(listed) != 1 || err != nil || e.Err != nil {
				t.Errorf("ended with %v, and the sessions are %v, %v", e.Err, listed, err)
			}
			return asked
		}
	}
}

const withKey = `"TEST_KEY": "{env:TEST_KEY}"`

func told(t *testing.T, request script.Request, want string) {
	t.Helper()
	if got := string(request.Messages[len(request.Messages)-1].Text); !strings.Contains(got, want) {
		t.Errorf("the model was told %q, which lacks %q", got, want)
	}
}

func TestKicodeIsItsOwnHarness(t *testing.T) {
	p := hosttest.New(t, delegate,
		delegate, script.Call("write", `{"path":"a.txt","content":"hello\n"}`), script.Say("it is ", "written"),
		script.Call("task", `{"prompt":"and?","resume":"Twin"}`), script.Say("no more"), script.Say("done"))
	asked := fmt.Sprintf("%q", converse(t, p, withKey, gate.Build, gate.Once))
	if want := `[">task Twin: write it" "Twin>edit write a.txt" ">task Twin: and?"]`; asked != want || p.Read("a.txt") != "hello\n" {
		t.Errorf("asked %s, and wrote %q", asked, p.Read("a.txt"))
	}
	requests := p.Requests()
	told(t, requests[2], `there is no harness named "self"`)
	told(t, requests[4], "it is written\n\n(subagent \"Twin\")")
	told(t, requests[6], "no more")
	if !strings.Contains(string(requests[5].Body), "it is written") {
		t.Error("the harness forgot its first prompt")
	}
}

func TestStartingAHarnessIsGated(t *testing.T) {
	for mode, want := range map[gate.Mode]string{gate.Build: "the user refused", gate.Plan: "plan mode is read-only"} {
		p := hosttest.New(t, delegate, script.Say("done"))
		if asked := converse(t, p, withKey, mode, gate.Refuse); (len(asked) == 0) != (mode == gate.Plan) || len(p.Requests()) != 2 {
			t.Errorf("%s: asked %q, with %d requests", mode, asked, len(p.Requests()))
		}
		told(t, p.Last(), want)
	}
}

func TestAHarnessHasNoKeyUnlessItIsPassed(t *testing.T) {
	for environment, want := range map[string]bool{"": false, withKey: true} {
		p := hosttest.New(t, delegate, script.Say("done"))
		converse(t, p, environment, gate.Build, gate.Once)
		if header := p.Requests()[1].HTTP.Header.Get("Authorization"); strings.Contains(header, hosttest.Key) != want {
			t.Errorf("with {%s} the harness sent %q", environment, header)
		}
	}
}
