//go:build unix

package sessions

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFailedAppendCanBeTriedAgain(t *testing.T) {
	const room = 1 << 20
	var limit syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	s := newStore(t)
	for before, l := range map[string]*Log{"": s.Create(""), "one": add(s.Create(""), say(Prompt, "one"))} {
		big := say(Prompt, strings.Repeat("x", 2*room))
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
		err := l.Append(big)
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if !errors.Is(err, syscall.EFBIG) || big.Seq != 0 {
			t.Fatalf("Append gave %v and number %d", err, big.Seq)
		}
		expect(t, must(reopen(t, add(l, big)).History()), strings.TrimSpace(before+" "+big.Message.Text))
	}
}

func TestALogDeletedWhileOpenComesBackLockedAndPrivate(t *testing.T) {
	s := newStore(t)
	l := add(s.Create(""), say(Prompt, "one"))
	folder := filepath.Dir(l.Path())
	check(os.RemoveAll(folder))
	add(l, say(Prompt, "two"))
	if _, err := s.Open(l.ID()); !errors.Is(err, ErrLocked) {
		t.Errorf("Open gave %v", err)
	}
	expect(t, must(reopen(t, l).History()), "one two")
	for path, want := range map[string]fs.FileMode{folder: 0o700, l.Path(): 0o600} {
		if got := must(os.Stat(path)).Mode().Perm(); got != want {
			t.Errorf("%s has mode %o", path, got)
		}
	}
}

func TestAChildProcessDoesNotKeepTheLock(t *testing.T) {
	s := newStore(t)
	l := add(s.Create(""), say(Prompt, "one"))
	child := exec.Command("cat")
	input := must(child.StdinPipe())
	check(child.Start())
	check(l.file.Close()) // as when kicode is killed
	check(must(s.Open(l.ID())).Close())
	check(errors.Join(input.Close(), child.Wait()))
}

func TestALinkToAWorkspaceSharesItsSessions(t *testing.T) {
	home, root, link := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "link")
	check(os.Symlink(root, link))
	saved(NewStore(home, root), "one")
	if got := titles(must(NewStore(home, link).List())); got != "one" {
		t.Errorf("listed %q", got)
	}
}
