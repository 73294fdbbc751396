//go:build unix

package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"kicode/sessions"
)

// stored returns every byte under the home, and checks that it is private.
func (p *project) stored() (all []byte) {
	check(filepath.WalkDir(filepath.Join(p.home, "checkpoints"), func(path string, entry fs.DirEntry, err error) error {
		if mode := must(entry.Info()).Mode(); mode&0o077 != 0 {
			p.Errorf("%s has mode %v", path, mode)
		}
		if !entry.IsDir() {
			all = append(all, must(os.ReadFile(path))...)
		}
		return err
	}))
	return all
}

func TestAKeyNeverReachesTheDisk(t *testing.T) {
	const key = "sk-0123456789abcdef"
	p := newProject(t, "echo KEY="+key+" >env")
	p.keys.Add("KEY", key)
	before := p.picture()
	changes := p.call("echo more >>env")
	p.expect(must(p.Diff(changes))[0].Unified, "@@ -1 +1,2 @@\n KEY=[redacted key]\n+more\n")
	p.revert(changes, "M env +0 -1")
	p.expectPicture(before)
	changes = p.call("echo none >env")
	p.restart()
	p.revert(changes, "left env "+errNoCopy.Error())
	if bytes.Contains(p.stored(), []byte(key)) {
		t.Error("the key was stored")
	}
}

func TestAContentIsStoredOnce(t *testing.T) {
	p := newProject(t, "echo same-words >a")
	p.call("cp a b")
	p.restart()
	p.call("mv a c")
	if n := bytes.Count(p.stored(), []byte("same-words")); n != 1 {
		t.Errorf("stored %d times", n)
	}
}

func TestStorageIsBoundedAndTheOldestGoesFirst(t *testing.T) {
	p := newProject(t, "seq 5000 5300 >idle; seq 300 >f")
	p.limits.pack, p.limits.storage = 1000, 12_000
	var turns [][]sessions.FileChange
	for i := range 25 {
		turns = append(turns, p.call(fmt.Sprintf("{ echo %d; seq 300; } >f", i)))
	}
	if size := int64(len(p.stored())); size > p.limits.storage+p.limits.pack {
		t.Errorf("%d bytes are stored", size)
	}
	p.revert(p.call("rm idle"), "A idle +301 -0")
	p.revert(turns[24], "M f +1 -1")
	p.revert(turns[0], "left f "+errNoCopy.Error())
	p.expect(must(p.Diff(turns[0]))[0].Why, errNoCopy.Error())
}

func TestDamagedStorageIsNamedAndHeals(t *testing.T) {
	p := newProject(t, "echo one >a")
	changes := p.call("echo two >a")
	p.sh("cd " + p.blobs.dir + "; for f in *.pack; do echo damaged >$f; done; for f in *.index; do printf torn >>$f; done; echo junk >tree")
	p.restart()
	p.revert(changes, "left a "+errNoCopy.Error())
	p.sh("echo one >a")
	changes = p.call("echo three >a")
	p.restart()
	p.revert(changes, "M a +1 -1")
	check(os.RemoveAll(p.home))
	p.revert(p.call("echo four >a"), "M a +1 -1")
}

func TestNothingIsRevertedUnlessItCanBeStoredFirst(t *testing.T) {
	p := newProject(t, "seq 5 >f")
	changes := p.call("echo 6 >>f")
	p.sh("{ echo mine; seq 6; } >f; cd " + p.blobs.dir + "; rm lock; ln -s no/such/folder lock")
	before := p.picture()
	if _, err := p.Revert(changes); err == nil || !strings.Contains(err.Error(), "cannot save a checkpoint") {
		t.Errorf("Revert gave %v", err)
	}
	p.expectPicture(before)
}

func TestProcessesAndFoldersShareTheStorage(t *testing.T) {
	p := newProject(t, "for i in 0 1 2 3; do echo first$i >$i; done")
	before := p.picture()
	changes := make([][]sessions.FileChange, 4)
	var group sync.WaitGroup
	for i := range changes {
		group.Go(func() {
			other := &project{t, Open(p.home, p.dir, p.keys)}
			for n := range 3 {
				changes[i] = append(changes[i], other.call(fmt.Sprintf("echo %d-%d >%[1]d", i, n), fmt.Sprint(i))...)
			}
		})
	}
	group.Wait()
	elsewhere := Open(p.home, t.TempDir(), p.keys)
	for _, list := range changes {
		must(elsewhere.Revert(list))
	}
	p.expectPicture(before)
}

const sample = "../../testdata/formats/checkpoints-1"

func TestFormat1StillOpens(t *testing.T) {
	p := newProject(t, "echo new >calc.go; chmod 644 calc.go")
	check(os.CopyFS(filepath.Join(p.home, "checkpoints"), os.DirFS(sample)))
	state := func(text string) sessions.FileState {
		sum := sha256.Sum256([]byte(text))
		return sessions.FileState{Hash: hex.EncodeToString(sum[:]), Mode: 0o644}
	}
	p.revert([]sessions.FileChange{{Path: filepath.Join(p.dir, "calc.go"), Before: state("old\n"), After: state("new\n")}}, "M calc.go +1 -1")
	p.expect(p.sh("cat calc.go"), "old\n")
	saved := loadTree(filepath.Join(sample, "0123456789abcdef", treeFile))
	if e := saved["src/calc.go"]; e == nil || e.state != state("old\n") || e.stat.Size != 4 || !saved.hides("src/ignored.log") {
		t.Errorf("the tree is %+v", saved)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	p := newProject(t, "echo x >a")
	p.sh("cd " + p.home + `; umask 077; mkdir checkpoints; printf '{"version":2}' >checkpoints/format.json`)
	if _, err := p.Begin(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("Begin gave %v", err)
	}
	p.expect(string(p.stored()), `{"version":2}`)
}

func TestARestartTrustsTheSavedTree(t *testing.T) {
	p := newProject(t, "mkdir d; echo x >d/f; echo y >d/g")
	must(p.begin().End())
	for _, e := range p.tree {
		e.settled = e.path != "."
	}
	check(p.tree.save(filepath.Join(p.blobs.dir, treeFile)))
	p.restart()
	span := p.begin()
	if p.unsaved > 1 || !span.whole["d/f"].settled {
		t.Errorf("%d entries were read again", p.unsaved)
	}
	p.sh("echo longer >d/f; echo z >d/new")
	p.revert(must(span.End()), "M d/f +1 -1; D d/new +0 -1")
}

// BenchmarkGoSource sets a checkpoint beside git status, on a copy of Go's own source.
func BenchmarkGoSource(b *testing.B) {
	p := newProject(b, `cp -R "$(go env GOROOT)/src/." .; chmod -R u+w .; git init -q; git add -A
		git -c user.name=n -c user.email=n@example.com -c gc.auto=0 commit -qm all; sync; git status`)
	run := func(name string, prepare func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				prepare()
				p.begin()
				p.open = nil
			}
		})
	}
	run("first", func() { p.home = b.TempDir(); p.restart() })
	run("restarted", p.restart)
	run("warm", func() {})
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			p.sh("exec git status --porcelain")
		}
	})
}
