package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

const window = 20_000

// longTask makes rounds calls of about 1,500 tokens each, and meets summary requests with summary.
func longTask(t *testing.T, rounds int, summary script.Step, call func(round int) script.Step) *hosttest.Project {
	round := 0
	p := hosttest.New(t, script.Func(func(request script.Request) script.Step {
		if len(request.Tools) == 0 {
			return summary
		}
		if round++; round > rounds {
			return done
		}
		return call(round)
	}))
	p.Configure(fmt.Sprintf(`"maxTurns": 0, "compaction": {"contextTokens": %d}`, window))
	p.Write("big.txt", strings.Repeat("a line of a file that is read again and again and again\n", 100))
	return p
}

func noisyCommand(round int) script.Step {
	return bash(fmt.Sprintf("echo round-%d-out; cat big.txt", round))
}

func TestACheckpointKeepsInstructionsFilesAndTheChecklist(t *testing.T) {
	p := longTask(t, 30, script.Say("BRIEFING"), func(round int) script.Step {
		if round == 1 {
			return script.Call("write", args("path", "notes.md", "content", "x"), "todo", `{"todos":[{"content":"port the lexer","status":"in_progress"}]}`)
		}
		return noisyCommand(round)
	})
	r := start(t, p, yes)
	r.turn("never touch vendor", agent.StopAnswered)
	if len(r.items(sessions.Summary)) < 2 {
		t.Fatal("the test needs two compactions")
	}
	for _, request := range p.Requests() {
		if len(request.Body) > window*4 {
			t.Fatalf("a request of %d bytes does not fit", len(request.Body))
		}
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	start(t, p, yes).turn("resumed", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "BRIEFING", "notes.md", "[doing] port the lexer", "never touch vendor", "round-30-out", "resumed")
	lacks(t, words(p.Last()), "round-2-out")
}

func TestOutputThatCanBeReadAgainGoesBeforeAnySummary(t *testing.T) {
	p := longTask(t, 25, script.Error(400, "no summary is needed"), func(int) script.Step { return script.Call("read", args("path", "big.txt")) })
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	equal(t, "requests", len(p.Requests()), 26)
	results := p.Last().Results()
	verify.InOrder(t, results[0], "dropped")
	verify.InOrder(t, results[24], "a line of a file")
}

func TestAFailedSummaryDropsNothing(t *testing.T) {
	for _, summary := range []script.Step{script.Error(400, "not today"), script.Say(" "), script.Drop("half a sum")} {
		p := longTask(t, 12, summary, noisyCommand)
		r := start(t, p, yes)
		r.turn("go", agent.StopAnswered)
		verify.InOrder(t, words(p.Last()), "round-1-out", "round-12-out")
		verify.InOrder(t, fmt.Sprint(seen[agent.Notice](r)), "could not be summarised")
	}
}

func TestReportedUsageCorrectsTheEstimate(t *testing.T) {
	// Four rounds are estimated at well under half of the window.
	p := longTask(t, 4, script.Say("BRIEFING"), func(round int) script.Step { return script.WithUsage(round*4500, 10, noisyCommand(round)) })
	start(t, p, yes).turn("go", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "BRIEFING")
}

func TestAnOverflowIsCompactedOrReported(t *testing.T) {
	round := 0
	p := hosttest.New(t, script.Func(func(request script.Request) script.Step {
		switch round++; {
		case len(request.Body) > 40_000:
			return script.Error(400, "prompt is too long")
		case len(request.Tools) == 0 || round > 12:
			return done
		}
		return noisyCommand(round)
	}))
	p.Write("big.txt", strings.Repeat("words ", 1000))
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	verify.InOrder(t, r.items(sessions.Summary)[0].Shown, "compacted")
	verify.InOrder(t, r.turn(strings.Repeat("huge ", 20_000), agent.StopError).Err.Error(), "too long", "cannot make the context fit")

	// The prompt that did not fit must not spoil the session.
	r.turn("something short", agent.StopAnswered)
}

func TestCompactOnRequestThenPrompts(t *testing.T) {
	p := longTask(t, 7, script.Say("BRIEFING"), noisyCommand)
	r := start(t, p, yes)
	r.Compact(agent.Prompt{})
	verify.InOrder(t, await[agent.Notice](r).Text, "nothing to compact")
	r.ends(agent.StopAnswered)
	r.turn("go", agent.StopAnswered)
	r.Compact(agent.Prompt{Text: "now the tests"})
	r.ends(agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "BRIEFING", "now the tests")
}
