package agent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent"
	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

// undo takes back the last request, and returns the reasons for what it left, then the unattributed files.
func (r *rig) undo() (left string) {
	r.t.Helper()
	undone, err := r.Undo()
	if err != nil {
		r.t.Fatal(err)
	}
	for _, entry := range append(undone.Files, undone.Folders...) {
		left += entry.Why
	}
	for _, path := range undone.Unattributed {
		left += filepath.Base(path)
	}
	return left
}

func TestUndoTakesBackWhatHooksDid(t *testing.T) {
	p := hosttest.New(t, script.Call("write", args("path", "new.txt", "content", "written\n")), done)
	p.Configure(`"hooks": {
		"afterEdit": [{"command": "echo formatted >>\"$KICODE_FILE\"; echo generated >index"}],
		"turnEnd": [{"command": "echo tidied >>new.txt; echo ended >>journal"}]}`)
	p.Write("index", "old\n")
	files := func() string { return p.Read("new.txt") + p.Read("index") + p.Read("journal") }
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	equal(t, "left", r.undo(), "")
	equal(t, "after undo", files(), hosttest.Missing+"old\nended\n")
	if _, err := r.Redo(); err != nil {
		t.Fatal(err)
	}
	equal(t, "after redo", files(), "written\nformatted\ntidied\ngenerated\nended\n")
}

func TestUndoCoversABackgroundCommandWhileItIsAwaited(t *testing.T) {
	p := hosttest.New(t, done)
	// The command goes on once the storage has seen the user's file, which it does when the wait begins.
	p.Play(background(`until grep -rqs "saved between" "$KICODE_HOME/checkpoints"; do sleep 0.01; done; echo new >out`),
		script.Func(func(script.Request) script.Step {
			p.Write("mine", "saved between calls")
			return job("wait")
		}), done)
	p.Write("out", "old\n")
	r := start(t, p, yes)
	r.turn("go", agent.StopAnswered)
	equal(t, "left", r.undo(), "mine")
	equal(t, "after undo", p.Read("out")+p.Read("mine"), "old\nsaved between calls")
}

func TestChangesBetweenCallsAreNamedAndUndoneOnlyOnRequest(t *testing.T) {
	const work = "until [ -e ../release ]; do sleep 0.01; done; echo new >out; rm gone; echo x >made; echo worked"
	for name, ending := range map[string]string{"ended": "", "still running": "; sleep 600", "after a restart": "; sleep 601"} {
		t.Run(name, func(t *testing.T) {
			p := hosttest.New(t, script.Call("write", args("path", "kept", "content", "turn")), background(work+ending), done)
			p.Write("out", "old\n")
			p.Write("gone", "here\n")
			files := func() string { return p.Read("kept") + p.Read("out") + p.Read("gone") + p.Read("made") }
			r := start(t, p, yes)
			r.turn("go", agent.StopAnswered)
			p.Write("../release", "")
			await[agent.CallOutput](r)
			switch name {
			case "ended":
				r.ends(agent.StopAnswered) // its report starts a turn
			case "after a restart":
				if err := r.Close(); err != nil {
					t.Fatal(err)
				}
				r = start(t, p, yes)
			}
			worked := "new\n" + hosttest.Missing + "x\n"

			diffs, err := r.Diff(true)
			if err != nil || len(diffs) != 1 {
				t.Fatalf("the session is credited with %+v (%v)", diffs, err)
			}
			verify.InOrder(t, r.undo(), "gone", "made", "out")
			equal(t, "after undo", files(), hosttest.Missing+worked)
			for _, step := range []struct {
				do   func() (agent.Undone, error)
				want string
			}{{r.Redo, "turn" + worked}, {r.UndoAll, hosttest.Missing + "old\nhere\n" + hosttest.Missing}, {r.Redo, "turn" + worked}} {
				if undone, err := step.do(); err != nil || undone.Unattributed != nil {
					t.Fatalf("%+v (%v)", undone, err)
				}
				equal(t, "the files", files(), step.want)
			}
		})
	}
}

func TestAnEditWhileAServerRunsStaysWithItsOwnRequest(t *testing.T) {
	p := hosttest.New(t, background(hold), done, bash("echo turn >theirs"), done)
	r := start(t, p, yes)
	r.turn("start the server", agent.StopAnswered)
	p.Write("first", "mine")
	r.turn("change something", agent.StopAnswered)
	p.Write("second", "mine")
	equal(t, "left by one undo", r.undo(), "second")
	equal(t, "left by another", r.undo(), "first")
	equal(t, "the files", p.Read("first")+p.Read("second")+p.Read("theirs"), "minemine"+hosttest.Missing)
}

func TestUndoCoversASubagentThatOutlastsItsTurn(t *testing.T) {
	p, changed := hosttest.New(t, done), make(chan struct{})
	p.Play(script.Func(func(request script.Request) script.Step {
		switch last := lastWords(request); {
		case last == "delegate":
			return script.Call("task", args("prompt", "errand", "background", "true"))
		case last == "errand":
			return bash("until [ -e ../release ]; do sleep 0.01; done; echo x >made; echo errand-over")
		case strings.Contains(last, "errand-over"):
			close(changed)
			return script.Hang("…")
		}
		return done
	}))
	r := start(t, p, yes)
	r.turn("delegate", agent.StopAnswered)
	r.Wait()
	p.Write("../release", "")
	<-changed
	r.turn("something else", agent.StopAnswered)
	r.undo()
	equal(t, "after one undo", p.Read("made"), "x\n")
	r.undo()
	equal(t, "after two", p.Read("made"), hosttest.Missing)
}

func TestUndoAfterACrashRestoresFinishedCallsAndNamesTheRest(t *testing.T) {
	p := hosttest.New(t, script.Call("compose", args("script", `write(path="first", content="x")`+"\n"+`bash(command="`+hold+`")`)), done)
	r := start(t, p, yes)
	r.send("go")
	await[agent.CallOutput](r)
	path := r.LogPath()
	crashed := p.Read(path)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	p.Write(path, crashed)
	verify.InOrder(t, start(t, p, yes).undo(), "when kicode died")
	equal(t, "the script's first file", p.Read("first"), hosttest.Missing)
}
