package tools

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSavingKeepsModeOwnerAttributesAndLinks(t *testing.T) {
	f := newFixture(t)
	path := f.put("bin/real", "one")
	f.must(os.Symlink("bin/real", filepath.Join(f.ws.Dir, "f")))
	f.must(os.Chmod(path, 0o750))
	owned, tagged := os.Chown(path, 1234, 1234) == nil, unix.Setxattr(path, "user.tag", []byte("x"), 0) == nil
	f.call("edit", replacing("one", "three"))
	f.must(os.Link(path, filepath.Join(f.ws.Dir, "twin")))
	f.call("edit", replacing("three", "seventeen"))
	f.call("edit", replacing("seventeen", "two"))
	f.holds("twin", "two")
	f.gives("read", arguments{"path": "bin"}, "real")
	info, err := os.Stat(path)
	f.must(err)
	_, err = unix.Getxattr(path, "user.tag", nil)
	if info.Mode() != 0o750 || owned && info.Sys().(*syscall.Stat_t).Uid != 1234 || tagged && err != nil {
		t.Errorf("the file is now %+v, %v", info, err)
	}
}

func TestASaveThatRunsOutOfRoomLosesNothing(t *testing.T) {
	f := newFixture(t)
	f.put("plain", "short")
	f.must(os.Link(f.put("linked", "short"), filepath.Join(f.ws.Dir, "twin")))
	var before unix.Rlimit
	f.must(unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
	f.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: before.Max}))
	defer func() { f.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &before)) }()
	long := make([]byte, 2<<20)
	for _, name := range []string{"plain", "linked"} {
		if replaceFile(filepath.Join(f.ws.Dir, name), []byte("short"), long) == nil {
			t.Error("the limit did not hold")
		}
		f.holds(name, "short")
	}
	if createFile(filepath.Join(f.ws.Dir, "new"), long) == nil {
		t.Error("the limit did not hold")
	}
	f.gives("read", arguments{"path": "."}, "linked\nplain\ntwin")
}

func TestPipesAndLinksNeverHoldUpOrMisleadATool(t *testing.T) {
	f := newFixture(t)
	f.put("in/plain", "oak")
	f.must(unix.Mkfifo(filepath.Join(f.ws.Dir, "in/pipe"), 0o600))
	f.must(os.Symlink(f.put("outside", "oak"), filepath.Join(f.ws.Dir, "in/out")))
	f.must(os.Symlink("self", filepath.Join(f.ws.Dir, "in/self")))
	f.gives("grep", arguments{"pattern": "oak", "path": "in"}, "in/plain:1:oak")
	f.says("grep", arguments{"pattern": "oak", "path": "in/pipe"}, "neither a file nor a folder")
	f.says("read", arguments{"path": "in/pipe"}, "pipe or socket")
	f.says("read", arguments{"path": "in/pipe/é"}, "needs a folder")
	f.says("read", arguments{"path": "in/self"}, "symbolic links")
	f.says("write", arguments{"path": "in/pipe", "content": "x"}, "pipe or socket")
}
