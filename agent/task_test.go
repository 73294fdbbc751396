package agent_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

func isChild(request script.Request) bool {
	return strings.Contains(string(request.Messages[0].Text), "You are a subagent")
}

// family plays parent, one step for each result so far and then an answer, and lets child play every subagent.
func family(child func(script.Request) script.Step, parent ...script.Step) script.Step {
	return script.Func(func(request script.Request) script.Step {
		if isChild(request) {
			return child(request)
		}
		if n := len(request.Results()); n < len(parent) {
			return parent[n]
		}
		return done
	})
}

func task(pairs ...string) script.Step { return script.Call("task", args(pairs...)) }

func tasks(n int) script.Step {
	return script.Call(slices.Repeat([]string{"task", args("prompt", "part", "name", "Worker")}, n)...)
}

func TestChildrenCanBeContinuedForkedAndClosed(t *testing.T) {
	p := hosttest.New(t, family(func(request script.Request) script.Step {
		var heard strings.Builder
		for _, m := range request.Messages {
			if m.Role == "user" {
				heard.WriteString(string(m.Text))
			}
		}
		return script.WithUsage(100, 1, script.Say(request.Model+" heard "+heard.String()+"."))
	}, task("prompt", "A", "name", "Scout"), task("prompt", "B", "fork", "scout", "name", "Twin"), task("prompt", "C", "resume", "Scout"),
		script.Call("job", args("action", "stop", "id", "Scout")), task("prompt", "D", "resume", "Scout")))
	p.Configure(`"subagentModel": "cheap"`)
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	verify.InOrder(t, strings.Join(p.Last().Results(), "\n"), "cheap heard A.", "cheap heard AB.", "cheap heard AC.", "closed", "Error: there is no subagent")
	equal(t, "the session's tokens", r.Status().Usage.Total(), 303)
}

func TestChildrenOfOneReplyWorkAtOnce(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(4)
	p := hosttest.New(t, family(func(script.Request) script.Step {
		arrived.Done()
		arrived.Wait()
		return script.Say("found")
	}, tasks(4)))
	start(t, p, yes).turn("go", agent.StopAnswered)
	results := p.Last().Results()
	slices.Sort(results)
	verify.InOrder(t, strings.Join(results, "\n"), `"Worker 2"`, `"Worker 3"`, `"Worker 4"`, `"Worker"`)
}

func TestAGrandchildAsksInItsOwnNameCannotDelegateAndIsUndone(t *testing.T) {
	p := hosttest.New(t, family(func(request script.Request) script.Step {
		switch {
		case len(request.Results()) > 0:
			return script.Say("finished")
		case slices.Contains(request.ToolNames(), "task"):
			return task("prompt", "deeper", "name", "Digger")
		}
		return bash("touch made")
	}, task("prompt", "delegate")))
	r := start(t, p, attended)
	r.send("go")
	request := await[agent.ApprovalNeeded](r)
	equal(t, "who asks", request.From, "Digger")
	r.Approve(request.ID, gate.Answer{Decision: gate.Once})
	r.ends(agent.StopAnswered)
	equal(t, "the file", p.Read("made"), "")

	roster := map[string]agent.Subagent{}
	for _, child := range seen[agent.Subagent](r) {
		roster[child.Name] = child
	}
	equal(t, "the grandchild's parent", roster["Digger"].Parent, roster["Agent 1"].ID)
	equal(t, "its phase", roster["Digger"].Phase, agent.Idle)
	if _, err := r.Undo(); err != nil {
		t.Fatal(err)
	}
	equal(t, "the file after undo", p.Read("made"), hosttest.Missing)
}

func TestAChildInheritsPlanModeAndItsFailureIsReported(t *testing.T) {
	p := hosttest.New(t, family(func(request script.Request) script.Step {
		if results := request.Results(); len(results) > 0 {
			return script.Error(400, "saw "+results[0])
		}
		return bash("touch made")
	}, task("prompt", "try")))
	r := start(t, p, host.Options{Yes: true, Mode: gate.Plan})
	r.turn("go", agent.StopAnswered)
	verify.InOrder(t, p.Last().Results()[0], "Error:", "saw Error: plan mode")
	roster := seen[agent.Subagent](r)
	equal(t, "marked as failed", roster[len(roster)-1].Failed, true)
}

func TestManyTabsOfChildrenStoppedAtRandomLeakNothing(t *testing.T) {
	p := hosttest.New(t, family(func(request script.Request) script.Step {
		if len(request.Results()) > 0 {
			return script.Hang("thinking")
		}
		return script.Call("glob", args("pattern", "*"), "bash", args("command", "echo $$ >>pids; "+hold, "background", fmt.Sprint(request.HTTP.RemoteAddr[len(request.HTTP.RemoteAddr)-1]%4 == 0)))
	}, tasks(8)))
	h := p.Host(yes)
	random := rand.New(rand.NewPCG(8, 8))
	var tabs sync.WaitGroup
	var ids []string
	for range 8 {
		r, patience := open(t, h, host.Open{}), random.IntN(40)
		ids = append(ids, r.ID())
		r.send("go")
		tabs.Go(func() {
			for range patience {
				await[agent.FromSubagent](r)
			}
			r.Stop()
			r.Wait()
			if err := r.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	tabs.Wait()

	for pid := range strings.FieldsSeq(strings.TrimPrefix(p.Read("pids"), hosttest.Missing)) {
		if stat := p.Read("/proc/" + pid + "/stat"); stat != hosttest.Missing && !strings.Contains(stat, ") Z ") {
			t.Errorf("a command is still running: %s", stat)
		}
	}
	p.Play(done)
	for _, id := range ids {
		// The endpoint refuses a history in which a call has no result.
		r := open(t, h, host.Open{ID: id})
		r.turn("again", agent.StopAnswered)
	}
	if err := h.Close(); err != nil {
		t.Fatal(err)
	}
	stacks := make([]byte, 1<<22)
	for deadline := time.Now().Add(time.Minute); ; runtime.Gosched() {
		all := string(stacks[:runtime.Stack(stacks, true)])
		if !strings.Contains(all, "kicode/agent.") && !strings.Contains(all, "kicode/tools.") {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("goroutines leaked:\n%s", all)
		}
	}
}
