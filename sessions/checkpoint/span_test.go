//go:build unix

package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kicode/sessions"
	"kicode/tools/search"
)

func (p *project) expectChanged(changes []sessions.FileChange, want string) {
	p.Helper()
	var names []string
	for _, change := range changes {
		names = append(names, p.short(change.Path))
	}
	p.expect(strings.Join(names, " "), want)
}

func TestIgnoredFilesCountOnlyWhenNamed(t *testing.T) {
	p := newProject(t, "echo '*.log' >.gitignore; echo x >a.log; mkdir .git; ln -s a.log link")
	p.expectChanged(p.call("echo y >a.log; echo y >b.log; echo y >.git/index; mkfifo pipe"), "")
	p.revert(p.call("echo z >link; echo z >unnamed", "link"), "M a.log +1 -1")
	outside := filepath.Join(t.TempDir(), "new", "deep", "file")
	must(p.Revert(p.call("mkdir -p "+filepath.Dir(outside)+"; echo x >"+outside, outside)))
	if _, err := os.Stat(filepath.Dir(filepath.Dir(outside))); err == nil {
		t.Error("the folders that the call made are still there")
	}
}

func TestANewIgnoreRuleCreatesAndDeletesNothing(t *testing.T) {
	p := newProject(t, "printf 'build\n.env\n' >.gitignore; mkdir build src; echo x >build/out; echo x >.env; echo x >src/a; echo x >src/b")
	changes := p.call("echo src >.gitignore; echo y >>.env; echo y >src/b; echo x >made")
	p.revert(changes, "M .gitignore +2 -1; D made +0 -1; M src/b +1 -1")
	p.expect(p.sh("cat .env build/out src/a"), "x\ny\nx\nx\n")
}

func TestTheStorageIsNotPartOfTheFolder(t *testing.T) {
	p := newProject(t, "echo x >a")
	p.home = filepath.Join(p.dir, ".kicode")
	p.expectChanged(p.call("echo y >a; echo log >.kicode/session"), "a")
}

func TestOverlappingCallsKeepTheirOwnChanges(t *testing.T) {
	p := newProject(t, "echo 0 >early; echo 0 >inside; echo 0 >late; echo 0 >undone; seq 5 >shared")
	undone := p.call("echo 1 >undone")
	early := p.begin("early")
	command := p.begin()
	p.sh("echo 1 >early; echo 1 >own; { echo one; seq 2 5; } >shared")
	p.expectChanged(must(early.End()), "early")
	p.expectChanged(p.call("echo 1 >inside; echo 6 >>shared", "inside", "shared"), "inside shared")
	p.expectChanged(p.call("echo 1 >short"), "short")
	p.revert(undone, "M undone +1 -1")
	late := p.begin("late")
	p.sh("echo 1 >late")
	changes := must(command.End())
	p.expectChanged(must(late.End()), "late")
	p.revert(changes, "D own +0 -1; merged shared +1 -1")
	p.expect(p.sh("cat shared"), "1\n2\n3\n4\n5\n6\n")
}

func TestAChangeThatAnotherCancelledIsStillTheCommands(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	command := p.begin()
	p.sh("echo 1 >f")
	p.call("echo 0 >f", "f")
	p.expectChanged(must(command.End()), "f")
}

func TestAWriteInTheSameTickIsSeen(t *testing.T) {
	now := time.Unix(1000, 500e6)
	for stat, want := range map[search.Stat]bool{
		{Changed: 1000_499e6}:                  false,
		{Changed: 1000_100e6}:                  true,
		{Changed: 1000_499e6, Modified: 5_1e8}: false, // its time was set back
		{Modified: 999e9}:                      false, // whole seconds only
		{Modified: 990e9}:                      true,
		{Modified: 2000_1e8}:                   false,
	} {
		if settled(stat, now) != want {
			t.Errorf("settled(%+v) is %v", stat, !want)
		}
	}
	p := newProject(t, "echo a >f; touch -t 202001010000 f")
	p.expectChanged(p.call("echo b >f; touch -t 202001010000 f"), "f")
}

func TestAFolderThatIsTooLargeIsRefusedAndRemembered(t *testing.T) {
	p := newProject(t, "echo x >a")
	p.limits.entries = 4
	span := p.begin()
	p.sh("echo y >a; touch b c d e")
	changes, err := span.End()
	if p.expectChanged(changes, "a"); !errors.Is(err, errTooLarge) {
		t.Errorf("End gave %v", err)
	}
	p.sh("rm b c d e")
	if _, err := p.Begin(t.Context(), nil); !errors.Is(err, errTooLarge) {
		t.Errorf("Begin gave %v", err)
	}
	p.revert(p.call("echo z >a", "a"), "M a +1 -1")
}

func TestALargeFileIsNamedAndLeft(t *testing.T) {
	p := newProject(t, "seq 100 >big; seq 100 >idle; echo x >small")
	p.limits.file = 100
	changes := p.call("echo x >big; seq 100 >made; echo y >small")
	p.revert(changes, "left big "+errUncovered.Error()+"; left made "+errUncovered.Error()+"; M small +1 -1")
}
