package agent_test

import (
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
)

// BenchmarkThirtyReads is a whole turn, with the scripted endpoint's own work counted in.
func BenchmarkThirtyReads(b *testing.B) {
	p := hosttest.New(b, script.Func(func(request script.Request) script.Step {
		if len(request.Results()) == 30 {
			return done
		}
		return script.Call("read", `{"path":"a.txt"}`)
	}))
	p.Write("a.txt", strings.Repeat("a line of a small file\n", 80))
	h := p.Host(yes)
	for b.Loop() {
		s, err := h.Open(host.Open{Unrecorded: true, Emit: func(agent.Event) {}})
		if err == nil {
			err = s.Send(agent.Prompt{Text: "go"})
		}
		if err != nil {
			b.Fatal(err)
		}
		s.Wait()
		s.Close()
	}
}
