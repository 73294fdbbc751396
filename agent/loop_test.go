package agent_test

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

func TestCallsOfOneReplyTakeEffectInOrder(t *testing.T) {
	p := hosttest.New(t, script.Call(
		"write", args("path", "a.txt", "content", "one\n"), "Read_File", args("file_path", "a.txt"), "bash", args("command", "cat a.txt"),
		"edit", args("path", "a.txt", "old_string", "one", "new_string", "two"), "read", args("path", "a.txt"), "teleport", "{}"), done)
	start(t, p, yes).turn("go", agent.StopAnswered)
	results := p.Last().Results()
	verify.InOrder(t, strings.Join(results[1:], "\n"), "one", "one", "two", `Error: there is no tool named "teleport"`)
}

func TestRepliesThatAreNoAnswerAreAskedAgain(t *testing.T) {
	for name, first := range map[string]script.Step{"cut off": script.CutOff("Sail to "), "dropped": script.Drop("Sail to ")} {
		t.Run(name, func(t *testing.T) {
			p := hosttest.New(t, first, done)
			start(t, p, yes).turn("go", agent.StopAnswered)
			verify.InOrder(t, words(p.Last()), "go", "Sail to", "Go on from exactly where it ended")
		})
	}
	t.Run("empty", func(t *testing.T) {
		p := hosttest.New(t, script.Say(""))
		verify.InOrder(t, start(t, p, yes).turn("go", agent.StopError).Err.Error(), "empty reply, 4 times")
		equal(t, "requests", len(p.Requests()), 4)
		equal(t, "the last request", string(p.Last().Body), string(p.Requests()[0].Body))
	})
	t.Run("a call earns the allowance back", func(t *testing.T) {
		empty := script.Say("")
		p := hosttest.New(t, empty, empty, empty, bash("pwd"), empty, empty, empty, done)
		start(t, p, yes).turn("go", agent.StopAnswered)
	})
}

func TestWholeCallsOfACutOffReplyRun(t *testing.T) {
	p := hosttest.New(t, script.Events(mock.CallEvent(0, "write", args("path", "a.txt", "content", "whole")),
		mock.CallEvent(1, "write", `{"path":"b.txt","content":"half`), mock.Finish("length")), done)
	start(t, p, yes).turn("go", agent.StopAnswered)
	equal(t, "the files", p.Read("a.txt")+p.Read("b.txt"), "whole"+hosttest.Missing)
	verify.InOrder(t, lastWords(p.Last()), "cut off", "make the rest again")
}

func TestBudgetsEndATurnBetweenRequests(t *testing.T) {
	p := hosttest.New(t, script.WithUsage(3000, 10, script.Call("glob", args("pattern", "*"))))
	p.Configure(`"maxTurns": 2, "maxTokens": 8000`)
	r := start(t, p, yes)
	r.turn("go", agent.StopTurnBudget)
	r.turn("go on", agent.StopTokenBudget)
	equal(t, "requests", len(p.Requests()), 3)
	verify.InOrder(t, r.items(sessions.Note)[1].Shown, "9030 of 8000")
}

func TestTheBudgetHoldsWhenTheEndpointReportsNoUsage(t *testing.T) {
	p := hosttest.New(t, script.Call("glob", args("pattern", "*")))
	p.Configure(`"maxTokens": 3000`)
	r := start(t, p, yes)
	r.turn("go", agent.StopTokenBudget)
	equal(t, "usage shown", r.Status().Usage.Total(), 0)
}

func TestTheSameFailingCallIsWarnedOfAndThenStopped(t *testing.T) {
	p := hosttest.New(t, script.Call("read", args("path", "absent.txt")))
	verify.InOrder(t, start(t, p, yes).turn("go", agent.StopError).Err.Error(), "same failing read call")
	equal(t, "requests", len(p.Requests()), 4)
	verify.InOrder(t, p.Last().Results()[2], "failed three times")
}

func TestAFailingCallIsNoticedAcrossReadsButNotAcrossChanges(t *testing.T) {
	absent, look := script.Call("read", args("path", "absent.txt")), script.Call("glob", args("pattern", "*"))
	change := script.Call("write", args("path", "a.txt", "content", "x"), "bash", args("command", "false"))
	for name, test := range map[string]struct {
		cycle    []script.Step
		stop     agent.Stop
		requests int
	}{
		"with reads between":     {[]script.Step{absent, look}, agent.StopError, 7},
		"a command":              {[]script.Step{bash("false")}, agent.StopError, 7},
		"with changes between":   {[]script.Step{absent, change}, agent.StopTurnBudget, 10},
		"a command that differs": {[]script.Step{bash("echo x >> log; cat log; false")}, agent.StopTurnBudget, 10},
	} {
		p := hosttest.New(t, slices.Repeat(test.cycle, 10)...)
		p.Configure(`"maxTurns": 10`)
		start(t, p, yes).turn("go", test.stop)
		equal(t, name, len(p.Requests()), test.requests)
	}
}

func TestStoppingKeepsWordsAndAnswersEveryCall(t *testing.T) {
	p := hosttest.New(t, script.Hang("half a thought"),
		script.Call("bash", args("command", hold), "bash", args("command", "touch never")), done)
	r := start(t, p, yes)
	r.send("one")
	await[agent.Text](r)
	r.Stop()
	r.ends(agent.StopCancelled)

	r.send("two")
	await[agent.CallOutput](r)
	r.send("a late thought")
	equal(t, "what was handed back", r.Stop()[0].Text, "a late thought")
	r.ends(agent.StopCancelled)

	r.turn("three", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "one", "half a thought", "two", "holding", "stopped", "Error: the user stopped", "three")
	lacks(t, words(p.Last()), "late thought")
	equal(t, "the second command's file", p.Read("never"), hosttest.Missing)
}

func TestSteeringJoinsTheTurnAndAQueuedPromptFollowsIt(t *testing.T) {
	p := hosttest.New(t, bash("touch made"), done)
	r := start(t, p, attended)
	r.send("first")
	request := await[agent.ApprovalNeeded](r)
	if err := r.Queue(agent.Prompt{Text: "afterwards"}); err != nil {
		t.Fatal(err)
	}
	r.send("use tabs")
	r.Approve(request.ID, gate.Answer{Message: "not that file"})
	r.ends(agent.StopAnswered)
	r.ends(agent.StopAnswered)

	requests := p.Requests()
	verify.InOrder(t, words(requests[1]), "first", "not that file", "use tabs")
	equal(t, "the next turn's prompt", lastWords(requests[2]), "afterwards")
	if got := seen[agent.Pending](r)[1]; !reflect.DeepEqual(got, agent.Pending{Steering: []string{"use tabs"}, Queued: []string{"afterwards"}}) {
		t.Errorf("pending: %v", got)
	}
}

func TestStoppingWithdrawsAnApproval(t *testing.T) {
	p := hosttest.New(t, bash("touch made"))
	r := start(t, p, attended)
	r.send("go")
	request := await[agent.ApprovalNeeded](r)
	r.Stop()
	equal(t, "withdrawn", await[agent.Withdrawn](r).ID, request.ID)
	r.Approve(request.ID, gate.Answer{Decision: gate.Once})
	r.ends(agent.StopCancelled)
	equal(t, "the file", p.Read("made"), hosttest.Missing)
}

func TestQuestionsComeBackAnsweredOrDismissed(t *testing.T) {
	p := hosttest.New(t, script.Call("ask", `{"questions":[{"question":"Store?","options":[{"label":"Redis"}]},{"question":"Name?","options":[]}]}`), done)
	r := start(t, p, attended)
	r.send("go")
	r.Answer(await[agent.AnswersNeeded](r).ID, []string{"SQLite", ""})
	r.ends(agent.StopAnswered)
	verify.InOrder(t, p.Last().Results()[0], "Store?", "SQLite", "Name?", "dismissed")
}

func TestEachRequestExtendsTheLastAcrossModesAndAResume(t *testing.T) {
	p := hosttest.New(t, script.Call("read", args("path", "lib/a.txt")), script.Call("read", args("path", "lib/a.txt")), done)
	p.Write("AGENTS.md", "root rule")
	p.Write("lib/AGENTS.md", "lib rule")
	p.Write("lib/a.txt", "apricot")
	first := start(t, p, yes)
	first.turn("one", agent.StopAnswered)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	p.Play(bash("touch made"), done)
	r := start(t, p, host.Options{Yes: true, Mode: gate.Plan})
	r.turn("two", agent.StopAnswered)
	if err := r.SetMode(gate.Build); err != nil {
		t.Fatal(err)
	}
	r.turn("three", agent.StopAnswered)

	verify.InOrder(t, words(p.Last()), "root rule", "apricot", "lib rule", "Plan mode is on", "two", "Error: plan mode", "Plan mode is off", "three")
	equal(t, "times that the nested file joined", strings.Count(words(p.Last()), "lib rule"), 1)
	requests := p.Requests()
	for i, later := range requests[1:] {
		if earlier := requests[i]; !reflect.DeepEqual(later.Messages[:len(earlier.Messages)], earlier.Messages) || !reflect.DeepEqual(later.Tools, earlier.Tools) {
			t.Fatalf("request %d does not extend the one before", i+1)
		}
	}
}

func TestTheFirstRequestIsSmall(t *testing.T) {
	for settings, want := range map[string]struct{ tools, bytes int }{"": {12, 6500}, `"compaction": {"contextTokens": 16384}`: {6, 3500}} {
		p := hosttest.New(t, done)
		p.Configure(settings)
		start(t, p, attended).turn("go", agent.StopAnswered)
		if request := p.Last(); len(request.Tools) != want.tools || len(request.Body) >= want.bytes {
			t.Errorf("%d bytes with the tools %v; want %+v", len(request.Body), request.ToolNames(), want)
		}
	}
}

func TestAnAsideLeavesNoTrace(t *testing.T) {
	p := hosttest.New(t, done, script.Say("a heron"), done)
	r := start(t, p, yes)
	r.turn("remember", agent.StopAnswered)
	answer := ""
	if err := r.Aside(context.Background(), "which bird", func(text string) { answer += text }); err != nil {
		t.Fatal(err)
	}
	equal(t, "the answer", answer, "a heron")
	equal(t, "tool_choice", p.Last().ToolChoice, "none")
	r.turn("next", agent.StopAnswered)
	lacks(t, words(p.Last()), "bird")
}

func TestTheUsersOwnCommandJoinsTheConversationUnasked(t *testing.T) {
	p := hosttest.New(t, done)
	r := start(t, p, attended)
	r.Shell("touch made; echo $((6*7))")
	r.ends(agent.StopAnswered)
	equal(t, "requests", len(p.Requests()), 0)
	r.turn("why", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "$ touch made", "42", "why")
}

func TestTheKeyReachesNeitherTheModelNorTheDisk(t *testing.T) {
	p := hosttest.New(t, bash("cat deploy.sh; true "+hosttest.Key), script.Say("it is "+hosttest.Key), done)
	p.Write("deploy.sh", "send "+hosttest.Key)
	r := start(t, p, yes)
	r.turn("my key is "+hosttest.Key, agent.StopAnswered)
	r.turn("again", agent.StopAnswered)
	if bytes.Contains(p.Last().Body, []byte(hosttest.Key)) {
		t.Errorf("the key was sent: %s", p.Last().Body)
	}
	if err := filepath.WalkDir(p.Home, func(path string, _ fs.DirEntry, err error) error {
		lacks(t, p.Read(path), hosttest.Key)
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestPromptsPastTheLimitsAreRefused(t *testing.T) {
	r := start(t, hosttest.New(t, done), yes)
	verify.InOrder(t, r.Send(agent.Prompt{Text: " \n"}).Error(), "empty")
	verify.InOrder(t, r.Send(agent.Prompt{Text: strings.Repeat("x", agent.MaxPrompt+1)}).Error(), "16 MiB")
}

func TestHooksVetoComplainAndSeeTheEnd(t *testing.T) {
	edit := func(from, to string) script.Step {
		return script.Call("edit", args("path", "a $(b).go", "old_string", from, "new_string", to))
	}
	p := hosttest.New(t, bash("touch made"), edit("one", "two"), edit("two", "three"), done)
	p.Write("a $(b).go", "one\n")
	p.Configure(`"hooks": {
		"beforeTool": [{"match": "bash", "command": "grep -q touch && echo no touching && exit 1; true"}],
		"afterEdit": [{"match": "*.go", "command": "echo formatted >>\"$KICODE_FILE\"; echo lint complains; exit 3"}, {"match": "*.py", "command": "touch wrong"}],
		"turnEnd": [{"command": "echo $KICODE_STOP >ended"}]}`)
	start(t, p, yes).turn("go", agent.StopAnswered)
	results := p.Last().Results()
	verify.InOrder(t, results[0], "Error: the call was vetoed", "no touching")
	verify.InOrder(t, results[1], "exited with 3", "lint complains")
	equal(t, "the edited file", p.Read("a $(b).go"), "three\nformatted\nformatted\n")
	equal(t, "the other files", p.Read("ended")+p.Read("made")+p.Read("wrong"), "answered\n"+hosttest.Missing+hosttest.Missing)
}
