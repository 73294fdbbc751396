//go:build unix

package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kicode/providers/secrets"
	"kicode/sessions"
	"kicode/tools"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// project is a folder with its store.
type project struct {
	testing.TB
	*Store
}

func newProject(t testing.TB, setup string) *project {
	p := &project{t, Open(tools.Canonical(t.TempDir()), tools.Canonical(t.TempDir()), new(secrets.Keys))}
	p.sh(setup)
	return p
}

func (p *project) restart() {
	limits := p.limits
	p.Store = Open(p.home, p.dir, p.keys)
	p.limits = limits
}

func (p *project) sh(script string) string {
	p.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = p.dir
	output, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

func (p *project) begin(paths ...string) *Span { return must(p.Begin(context.Background(), paths)) }

// call runs script inside a span.
func (p *project) call(script string, paths ...string) []sessions.FileChange {
	span := p.begin(paths...)
	p.sh(script)
	return must(span.End())
}

// picture is every name in the folder, with its mode and content.
func (p *project) picture() map[string]string {
	all := map[string]string{}
	check(filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			content = string(must(os.ReadFile(path)))
		}
		all[p.short(path)] = fmt.Sprint(must(entry.Info()).Mode(), "\n", content)
		return err
	}))
	return all
}

func (p *project) short(path string) string { return must(filepath.Rel(p.dir, path)) }

func (p *project) expectPicture(want map[string]string) {
	p.Helper()
	if got := p.picture(); !maps.Equal(got, want) {
		p.Fatalf("the folder is\n%q, want\n%q", got, want)
	}
}

// revert checks the report, and returns what was applied.
func (p *project) revert(changes []sessions.FileChange, want string) []sessions.FileChange {
	p.Helper()
	report := must(p.Revert(changes))
	var lines []string
	for _, f := range report.Files {
		detail := fmt.Sprintf("+%d -%d", f.Added, f.Removed)
		if f.Status == Left {
			detail = f.Why
		}
		lines = append(lines, fmt.Sprint(f.Status, " ", p.short(f.Path), " ", detail))
	}
	p.expect(strings.Join(lines, "; "), want)
	return report.Applied
}

func (p *project) expect(got, want string) {
	p.Helper()
	if got != want {
		p.Errorf("got %q, want %q", got, want)
	}
}

func TestUndoAndRedoAreExactAcrossRestarts(t *testing.T) {
	for name, c := range map[string]struct{ setup, turn, report string }{
		"files": {
			`printf 'a\r\nb' >keep; echo x >gone; printf '\0\377' >binary`,
			`echo changed >keep; rm gone; : >made; printf '\0' >binary`,
			"M binary +0 -0; A gone +1 -0; M keep +2 -1; D made +0 -0",
		},
		"modes": {
			"echo x >run; chmod 4750 run; echo y >secret; chmod 400 secret; mkdir d",
			"chmod 644 run; rm -f secret; chmod 700 d",
			"M d +0 -0; M run +0 -0; A secret +1 -0",
		},
		"links": {
			"echo x >a; echo y >b; ln -s a link; ln -s nowhere dangling",
			"ln -sf b link; rm dangling a; echo z >dangling; ln -s b a",
			"M a +1 -1; M dangling +1 -1; M link +1 -1",
		},
		"folders": {
			"mkdir -p old/empty stays; echo x >old/file; chmod 750 old",
			"rm -r old; mkdir -p new/deep; echo x >new/deep/file; echo x >stays/file",
			"D new/deep/file +0 -1; A old/empty +0 -0; A old/file +1 -0; D stays/file +0 -1",
		},
		"kinds": {
			"mkdir d e other; echo x >d/f; echo y >e/f; echo z >other/f; echo w >file",
			"rm -r d e file; ln -s other d; echo x >e; mkdir file; echo x >file/f",
			"M d +0 -1; A d/f +1 -0; M e +0 -1; A e/f +1 -0; M file +1 -0; D file/f +0 -1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.setup)
			before := p.picture()
			changes := p.call(c.turn)
			after := p.picture()
			p.restart()
			applied := p.revert(changes, c.report)
			p.expectPicture(before)
			p.restart()
			must(p.Revert(applied))
			p.expectPicture(after)
		})
	}
}

func TestLaterEditsAreMergedOrLeft(t *testing.T) {
	const lines = `printf 'a\nb\nc\nd\ne' >f`
	for _, c := range []struct{ turn, user, report, want string }{
		{`printf 'A\nb\nc\nd\ne' >f`, `printf '\nmine' >>f`, "merged f +1 -1", "a\nb\nc\nd\ne\nmine"},
		{`printf 'A\nb\nc\nd\ne' >f`, `printf 'Amine\nb\nc\nd\ne' >f`, "left f " + errConflict.Error(), "Amine\nb\nc\nd\ne"},
		{`printf 'A\nb\nc\nd\ne' >f`, `chmod +x f`, "merged f +1 -1", "a\nb\nc\nd\ne"},
		{`printf 'A\nb\nc\nd\ne' >f`, lines, "", "a\nb\nc\nd\ne"},
		{`echo x >f`, `rm f`, "left f it has been deleted since", ""},
		{`rm f`, `printf mine >f`, "left f it has been made again since", "mine"},
		{`mkdir d; echo x >d/g`, `echo mine >>d/g`, "left d/g it has been changed since", "a\nb\nc\nd\ne"},
		{`mkdir d; echo x >d/g`, `echo mine >d/h`, "D d/g +0 -1", "a\nb\nc\nd\ne"},
	} {
		p := newProject(t, lines)
		changes := p.call(c.turn)
		p.sh(c.user)
		edited := p.picture()
		applied := p.revert(changes, c.report)
		p.expect(p.sh("[ ! -e f ] || cat f"), c.want)
		must(p.Revert(applied))
		p.expectPicture(edited)
	}
}

func TestEditsBetweenCallsAreNotTheTurns(t *testing.T) {
	p := newProject(t, `printf '1\n2\n3\n4\n5\n' >f`)
	changes := p.call(`printf 'one\n2\n3\n4\n5\n' >f; echo x >passing`)
	p.sh(`printf 'one\n2\nmine\n4\n5\n' >f; echo mine >saved`)
	changes = append(changes, p.call(`printf 'one\n2\nmine\n4\nfive\n' >f; rm passing`)...)
	want := FileDiff{filepath.Join(p.dir, "f"), Modified, "@@ -1,5 +1,5 @@\n-1\n+one\n 2\n mine\n 4\n-5\n+five\n", 2, 2, ""}
	if diffs := must(p.Diff(changes)); len(diffs) != 1 || diffs[0] != want {
		t.Errorf("the diff is %+v", diffs)
	}
	p.revert(changes, "merged f +2 -2")
	p.expect(p.sh("cat f saved"), "1\n2\nmine\n4\n5\nmine\n")
}

func TestARevertNeverWritesThroughALink(t *testing.T) {
	p := newProject(t, "mkdir d other; echo old >d/f; echo old >d/gone; echo old >g")
	changes := p.call("echo new >d/f; echo new >g; rm d/gone")
	p.sh("echo new >other/f; rm -r d g; ln -s other d; ln -s other/f g")
	moved := p.picture()
	p.revert(changes, "left d/f it has been deleted since; left d/gone a folder above it has become a link; "+
		"left g it has been changed since")
	p.expectPicture(moved)
}

func TestAFileComesBackIntoAFolderDeletedSince(t *testing.T) {
	p := newProject(t, "mkdir -p a/b; echo x >a/b/f")
	changes := p.call("rm a/b/f")
	p.sh("rm -r a")
	without := p.picture()
	must(p.Revert(p.revert(changes, "A a/b/f +1 -0")))
	p.expectPicture(without)
}

func TestTheFolderItselfComesBack(t *testing.T) {
	p := newProject(t, "echo x >a")
	before := p.picture()
	p.revert(p.call(`rm -r "$PWD"`), "A a +1 -0")
	p.expectPicture(before)
}
