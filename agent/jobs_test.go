package agent_test

import (
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

// untilReleased is a command that ends once the file "release" exists.
const untilReleased = "echo waiting; until [ -e release ]; do sleep 0.01; done; echo released"

func background(command string) script.Step {
	return script.Call("bash", args("command", command, "background", "true"))
}

func job(action string) script.Step { return script.Call("job", args("action", action, "id", "j1")) }

func TestABackgroundResultWakesTheAgent(t *testing.T) {
	p := hosttest.New(t, background(untilReleased), done)
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	p.Write("release", "")
	r.ends(agent.StopAnswered)
	verify.InOrder(t, lastWords(p.Last()), "job j1", "released")
}

func TestADetachedCallOutlivesAStopUntilItIsKilled(t *testing.T) {
	p := hosttest.New(t, bash(hold), script.Hang("thinking"), job("output"), done)
	r := start(t, p, yes)
	r.send("go")
	await[agent.CallOutput](r)
	if err := r.Background(); err != nil {
		t.Fatal(err)
	}
	await[agent.Text](r)
	r.Stop()
	r.ends(agent.StopCancelled)
	r.turn("look", agent.StopAnswered)
	verify.InOrder(t, p.Last().Results()[1], "still running", "holding")

	r.StopJob("j1")
	r.ends(agent.StopAnswered)
	verify.InOrder(t, lastWords(p.Last()), "job j1", "stopped")
}

func TestAResultThatTheModelFetchedIsNotReportedAgain(t *testing.T) {
	for action, want := range map[string]string{"wait": "released", "stop": "stopped"} {
		p := hosttest.New(t, done)
		p.Play(background(untilReleased), job("list"), script.Func(func(script.Request) script.Step {
			if action == "wait" {
				p.Write("release", "")
			}
			return job(action)
		}), done)
		r := start(t, p, yes)
		r.turn("go", agent.StopAnswered)
		r.Wait()
		verify.InOrder(t, strings.Join(p.Last().Results(), "\n"), "job j1", "j1 running", want)
		equal(t, "reports", len(r.items(sessions.Report)), 0)
	}
}

func TestClosingEndsJobs(t *testing.T) {
	p := hosttest.New(t, background(hold), done)
	r := open(t, p.Host(yes), host.Open{OneShot: true, Unrecorded: true})
	r.turn("go", agent.StopAnswered)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	equal(t, "the job runs", await[agent.Job](r).Running, false)
	equal(t, "requests", len(p.Requests()), 2)
}

func TestAScriptsCallsPassTheGateAndOnlyItsPrintReturns(t *testing.T) {
	const source = `for name in ["a.txt", "b.txt"]:
    if "TODO" in read(path=name):
        print(name)
print(bash(command="touch made"))
fail("enough")`
	p := hosttest.New(t, script.Call("compose", args("script", source)), done)
	p.Write("a.txt", "bulk")
	p.Write("b.txt", "bulk TODO")
	r := start(t, p, host.Options{})
	r.turn("go", agent.StopAnswered)
	result := p.Last().Results()[0]
	verify.InOrder(t, result, "Error: line 5", "enough", "b.txt", "Error: this bash call needs approval")
	lacks(t, result, "bulk")
	verify.InOrder(t, strings.Join(r.items(sessions.Result)[0].Card.Steps, "\n"), "read a.txt", "read b.txt", "bash touch made · Error")
}
