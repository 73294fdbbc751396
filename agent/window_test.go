package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

// within refuses, naming the window, what does not fit it.
func within(tokens int, step script.Step) script.Step {
	return script.Func(func(request script.Request) script.Step {
		if len(request.Body) > tokens*4 {
			return script.Error(400, fmt.Sprintf("the maximum context length is %d tokens", tokens))
		}
		return step
	})
}

func TestLongInstructionsAreCutToAWindowThatOnlyAnOverflowReveals(t *testing.T) {
	p := hosttest.New(t, within(4096, done))
	p.Write("AGENTS.md", "first rule\n"+strings.Repeat("another rule\n", 4000))
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	r.turn("again", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "first rule", "Cut to fit the window")
	notices := seen[agent.Notice](r)
	verify.InOrder(t, fmt.Sprint(notices), "AGENTS.md is too long", "no MCP tools")
	equal(t, "notices", len(notices), 2)
}

func TestAResultMadeForALargerWindowIsCutAndNeedsNoSummary(t *testing.T) {
	p := hosttest.New(t, bash("cat big.txt"), within(8192, done))
	p.Write("big.txt", strings.Repeat("a line of output\n", 2500)+"the verdict\n")
	start(t, p, yes).turn("go", agent.StopAnswered)
	equal(t, "requests", len(p.Requests()), 3)
	verify.InOrder(t, p.Last().Results()[0], "a line of output", "the verdict")
}

func TestTheRequestInHandOutlastsEverySummaryWordForWord(t *testing.T) {
	p := longTask(t, 12, script.Say("BRIEFING"), noisyCommand)
	p.Configure(`"compaction": {"contextTokens": 8192}`)
	asked := strings.Repeat("Mind this detail. ", 200)
	r := start(t, p, yes)
	r.turn(asked, agent.StopAnswered)
	if len(r.items(sessions.Summary)) < 2 || r.Close() != nil {
		t.Fatal("the test needs two compactions")
	}
	start(t, p, yes).turn("resumed", agent.StopAnswered)
	requests := p.Requests()
	for _, request := range requests[:len(requests)-2] {
		if len(request.Tools) > 0 {
			equal(t, "copies of the request", strings.Count(words(request), asked), 1)
		}
	}
	verify.InOrder(t, words(p.Last()), "Mind this detail", "resumed")
}

func TestASummaryRequestThatOverflowsIsMadeSmaller(t *testing.T) {
	p := longTask(t, 12, script.Func(func(request script.Request) script.Step {
		if len(request.Body) > 9000 {
			return script.Error(400, "prompt is too long")
		}
		return script.Say("BRIEFING")
	}), noisyCommand)
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	lacks(t, fmt.Sprint(seen[agent.Notice](r)), "could not be summarised")
	verify.InOrder(t, words(p.Last()), "BRIEFING")
}

func TestPlanModeIsRepeatedStraightAfterASummary(t *testing.T) {
	p := longTask(t, 12, script.Say("BRIEFING"), noisyCommand)
	start(t, p, host.Options{Mode: "plan"}).turn("go", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "BRIEFING")
	for _, request := range p.Requests() {
		if len(request.Tools) > 0 {
			verify.InOrder(t, words(request), "Plan mode is on")
		}
	}
}

func TestASmallWindowGetsTheJobToolWithItsFirstJob(t *testing.T) {
	p := hosttest.New(t, script.Call("bash", `{"command":"sleep 600","background":true}`, "todo", `{"todos":[]}`), done)
	p.Configure(`"compaction": {"contextTokens": 8192}`)
	open(t, p.Host(yes), host.Open{OneShot: true}).turn("go", agent.StopAnswered)
	equal(t, "offered at first", slices.Contains(p.Requests()[0].ToolNames(), "job"), false)
	equal(t, "offered later", slices.Contains(p.Last().ToolNames(), "job"), true)
	verify.InOrder(t, strings.Join(p.Last().Results(), "\n"), "killed when you give your final answer", "0 of 0 done")
}

func TestAWindowThatNobodyNamesIsFound(t *testing.T) {
	p := hosttest.New(t, script.Call("read", args("path", "big.txt"), "read", args("path", "big.txt"), "read", args("path", "big.txt")),
		script.Func(func(request script.Request) script.Step {
			if len(request.Body) > 8192*4 {
				return script.Error(400, "prompt is too long")
			}
			return done
		}))
	p.Write("big.txt", strings.Repeat("a line of a file with some words in it\n", 3000))
	start(t, p, yes).turn("go", agent.StopAnswered)
	verify.InOrder(t, p.Last().Results()[2], "a line of a file")
}

func TestAnEndpointThatRefusesEverySizeIsSoonReported(t *testing.T) {
	p := hosttest.New(t, noisyCommand(1), script.Call("read", args("path", "big.txt")), noisyCommand(2), script.Error(400, "prompt is too long"))
	p.Write("big.txt", strings.Repeat("a line of a file with some words in it\n", 3000))
	start(t, p, yes).turn("go", agent.StopError)
	if refused := len(p.Requests()) - 3; refused > 7 {
		t.Errorf("%d requests were refused", refused)
	}
}

func TestABackupIsAskedForItsWindowBeforeItIsSentALongHistory(t *testing.T) {
	backup := script.Serve(t, done)
	backup.OnGet("/v1/models", `{"data": [{"id": "small", "context_length": 8192}]}`)
	p := hosttest.New(t, bash("cat big.txt"), script.Error(402, "no credit"))
	p.Configure(fmt.Sprintf(`"fallback": [{"baseUrl": %q, "model": "small"}]`, backup.URL))
	p.Write("big.txt", strings.Repeat("a line of output\n", 3000))
	start(t, p, yes).turn("go", agent.StopAnswered)
	if requests := backup.Requests(); len(requests) != 1 || len(requests[0].Body) > 8192*4 {
		t.Errorf("the first of %d requests had %d bytes", len(requests), len(requests[0].Body))
	}
}

func TestASummaryThatBreaksOffIsAskedForAgain(t *testing.T) {
	asked := 0
	p := longTask(t, 12, script.Func(func(script.Request) script.Step {
		if asked++; asked == 1 {
			return script.Drop("half a sum")
		}
		return script.Say("BRIEFING")
	}), noisyCommand)
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	lacks(t, fmt.Sprint(seen[agent.Notice](r)), "could not be summarised")
	verify.InOrder(t, words(p.Last()), "BRIEFING")
}
