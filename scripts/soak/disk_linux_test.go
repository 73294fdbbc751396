package soak

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent/host/hosttest"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

// confined runs a shell script with its own mounts. In it, kicode is "$0".
func confined(t *testing.T, p *hosttest.Project, lines string) string {
	t.Helper()
	if out, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("this system gives no mount namespace: %v %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c", lines, binary)
	cmd.Dir = p.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestAFullDiskDamagesNoFileAndNoSession(t *testing.T) {
	grow := `{"path":"notes.txt","old_string":"mine","new_string":"` + strings.Repeat("more ", 20_000) + `"}`
	p := hosttest.New(t, script.Say("first answer"), script.Call("edit", grow), script.Say("could not"), script.Say("last answer"))
	out := confined(t, p, `
		mkdir disk && mount -t tmpfs -o size=256k none disk && cp -r "$KICODE_HOME" disk/home && cd disk
		export KICODE_HOME=$PWD/home
		mkdir project && cd project && echo mine >notes.txt
		"$0" --continue first prompt
		cat /dev/zero >../filler 2>/dev/null
		"$0" --yes edit it
		"$0" --continue "$(seq 5000)"; echo "status $?"
		cat notes.txt; ls -A
		rm ../filler
		"$0" --continue last prompt`)
	verify.InOrder(t, out, "first answer", "no space left", "could not be saved", "no space left", "status 1", "mine\nnotes.txt\nlast answer")
	verify.InOrder(t, string(p.Last().Body), "first prompt", "first answer", "last prompt")
}

func TestAReadOnlyHomeStillAnswersAndSaysWhatCannotBeSaved(t *testing.T) {
	p := hosttest.New(t, script.Say("answer"))
	out := confined(t, p, `
		mount --bind -o ro "$KICODE_HOME" "$KICODE_HOME"
		"$0" unrecorded; echo "status $?"
		"$0" --continue recorded; echo "status $?"`)
	verify.InOrder(t, out, "answer\nstatus 0", "could not be saved", "read-only file system", "status 1")
}

func TestADeletedWorkingFolderIsNamedAndNotMadeAgain(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	p.Play(script.Func(func(script.Request) script.Step {
		if err := os.Remove(p.Dir); err != nil {
			t.Error(err)
		}
		return script.Call("bash", `{"command":"touch made"}`, "glob", `{"pattern":"*"}`, "write", `{"path":"sub/new.txt","content":"x"}`)
	}), script.Say("done"))
	if status, said := run(t, command(t, p, "--yes", "--continue", "go")); status != 0 {
		t.Fatal(said)
	}
	for _, result := range p.Last().Results() {
		verify.InOrder(t, result, "Error:", "working folder")
	}

	gone := exec.CommandContext(t.Context(), "sh", "-c", `mkdir "$1" && cd "$1" && rmdir "$1" && "$0" go`, binary, p.Dir)
	if status, said := run(t, gone); status != 2 || !strings.Contains(said, "folder") {
		t.Errorf("status %d: %s", status, said)
	}
}

func TestALogDeletedWhileOpenComesBackWhole(t *testing.T) {
	p := hosttest.New(t, script.Say("done"))
	p.Play(script.Func(func(script.Request) script.Step {
		if err := os.RemoveAll(filepath.Join(p.Home, "sessions")); err != nil {
			t.Error(err)
		}
		return script.Say("first answer")
	}), script.Say("done"))
	for _, prompt := range []string{"first prompt", "second prompt"} {
		if status, said := run(t, command(t, p, "--continue", prompt)); status != 0 {
			t.Fatal(said)
		}
	}
	verify.InOrder(t, string(p.Last().Body), "first prompt", "first answer", "second prompt")
}
