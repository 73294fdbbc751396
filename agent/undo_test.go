package agent_test

import (
	"errors"
	"testing"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

func TestUndoAndRedoSurviveARestartAndSpareTheUsersWork(t *testing.T) {
	p := hosttest.New(t, done)
	p.Play(done, bash("echo changed >keep.txt; rm gone.txt; echo x >made.txt"), script.Func(func(script.Request) script.Step {
		p.Write("mine.txt", "saved between calls")
		return script.Call("todo", `{"todos":[{"text":"tidy"}]}`)
	}), done)
	p.Write("keep.txt", "original\n")
	p.Write("gone.txt", "precious\n")
	files := func() string {
		return p.Read("keep.txt") + p.Read("gone.txt") + p.Read("made.txt") + p.Read("mine.txt")
	}
	restart := func(r *rig) *rig {
		if err := r.Close(); err != nil {
			t.Fatal(err)
		}
		return start(t, p, yes)
	}

	r := start(t, p, yes)
	r.turn("hello", agent.StopAnswered)
	r.turn("make a mess", agent.StopAnswered)
	messy := files()
	if diffs, err := r.Diff(false); err != nil || len(diffs) != 3 {
		t.Fatalf("the diff is %v, %v", diffs, err)
	}

	r = restart(r)
	undone, err := r.Undo()
	if err != nil || undone.Prompt.Text != "make a mess" || len(undone.Files) != 3 {
		t.Fatalf("undo gave %+v, %v", undone, err)
	}
	equal(t, "after undo", files(), "original\nprecious\n"+hosttest.Missing+"saved between calls")
	equal(t, "todos after undo", len(r.Status().Todos), 0)

	r = restart(r)
	if _, err := r.Redo(); err != nil {
		t.Fatal(err)
	}
	equal(t, "after redo", files(), messy)
	equal(t, "todos after redo", len(r.Status().Todos), 1)

	if _, err := r.Undo(); err != nil {
		t.Fatal(err)
	}
	r.turn("afresh", agent.StopAnswered)
	verify.InOrder(t, words(p.Last()), "hello", "afresh")
	lacks(t, words(p.Last()), "mess")
	_, err = r.Redo()
	verify.InOrder(t, err.Error(), "nothing to redo")
}

func TestRewindAndForkFromAnyPrompt(t *testing.T) {
	p := hosttest.New(t, done, bash("echo 1 >>log"), done, bash("echo 2 >>log"), done)
	r := start(t, p, yes)
	for _, prompt := range []string{"zeroth", "earlier", "later"} {
		r.turn(prompt, agent.StopAnswered)
	}
	prompts := r.items(sessions.Prompt)

	fork, err := r.Fork(prompts[2].Seq, host.Open{Emit: func(agent.Event) {}})
	if err != nil {
		t.Fatal(err)
	}
	if err := fork.Send(agent.Prompt{Text: "sideways"}); err != nil {
		t.Fatal(err)
	}
	fork.Wait()
	verify.InOrder(t, words(p.Last()), "zeroth", "earlier", "sideways")
	lacks(t, words(p.Last()), "later")

	if _, err := r.Rewind(prompts[1].Seq); err != nil {
		t.Fatal(err)
	}
	equal(t, "the file", p.Read("log"), hosttest.Missing)
}

func TestUndoWaitsForTheTurn(t *testing.T) {
	r := start(t, hosttest.New(t, script.Hang("…")), yes)
	_, err := r.Undo()
	verify.InOrder(t, err.Error(), "nothing to undo")
	r.send("go")
	if _, err := r.Undo(); !errors.Is(err, agent.ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestUndoEndsOnlyTheJobsOfTheDroppedTurn(t *testing.T) {
	p := hosttest.New(t, background(hold), done, background(hold), done, job("list"), done)
	r := start(t, p, yes)
	r.turn("start the server", agent.StopAnswered)
	r.turn("start another", agent.StopAnswered)
	if _, err := r.Undo(); err != nil {
		t.Fatal(err)
	}
	r.turn("what runs", agent.StopAnswered)
	verify.InOrder(t, lastWords(p.Last()), "j1 running", "j2 ended")
	equal(t, "reports", len(r.items(sessions.Report)), 0)
}
