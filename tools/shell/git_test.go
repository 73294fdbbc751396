//go:build unix

package shell

import (
	"os/exec"
	"strings"
	"testing"
)

const history = `repository; mkdir src; echo one > .env; echo a > src/a.txt; git add .; git commit -qm first
	echo b >> src/a.txt; git commit -qam second; git tag -am note v1 HEAD~1; echo c >> src/a.txt
	`

func TestGitReportsAreProvenAndItsChangesAreNot(t *testing.T) {
	expect(t, project(t, history), `
		git status -sb
		git --no-pager log --oneline --graph -n 5 --format='%h %s' --stat main@{0}..HEAD
		git diff -U5 HEAD~1 -- src ':!docs'
		git -C src show HEAD HEAD~1:src/a.txt HEAD:./a.txt
		git log -p -1
		git blame -L1,2 src/a.txt
		git branch -avv; git tag -l 'v*'; git stash list
		git grep -n a -- src
		git config user.name; git config --get remote.origin.url; git symbolic-ref --short HEAD; git for-each-ref refs/heads
		git config user.name other ⇒ git config
		git config http.extraheader ⇒ git config
		git symbolic-ref HEAD refs/heads/other ⇒ git symbolic-ref
		git diff --output=marker ⇒ git diff --output
		git log --outp marker ⇒ git log --outp
		git reflog expire ⇒ git reflog expire
		git branch marker ⇒ would create
		git tag marker ⇒ would create
		git stash ⇒ git stash
		git stash -- list ⇒ git stash
		git remote add a b ⇒ git remote add
		git -c diff.external=x diff ⇒ git -c
		git grep -Otouch a ⇒ git grep -O
		git push ⇒ git push`)
}

func TestGitShowsNoGuardedFile(t *testing.T) {
	scope := project(t, history+"echo two >> .env")
	blob, err := exec.Command("git", "-C", scope.Dir, "rev-parse", "HEAD:.env").Output()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, scope, `
		git diff --stat
		git diff src
		git diff ⇒ .env
		git diff --stat -p ⇒ .env
		git log -p --oneline ⇒ .env
		git log -p --graph -2 ⇒ .env
		git show v1 ⇒ .env
		git show HEAD:.env ⇒ .env
		git -C src show HEAD:../.env ⇒ .env
		git show :.env ⇒ cannot be checked
		git show HEAD:src/a.txt..HEAD:.env ⇒ cannot be checked
		git show `+strings.TrimSpace(string(blob))+` ⇒ no path to check
		git show HEAD~1^{tree} ⇒ no path to check
		git blame .env ⇒ .env
		git grep one ⇒ .env
		git grep -- one HEAD ⇒ in a revision
		git status -v ⇒ git status -v
		git diff --no-index a b ⇒ --no-index
		git diff ../outside/diary src/a.txt ⇒ outside the repository
		git -C ../outside status ⇒ outside`)
}

func TestGitStaysInAProjectThatIsPartOfARepository(t *testing.T) {
	expect(t, project(t, "touch a; cd ..; repository; git add .; git commit -qm first; echo more >> outside/diary"), `
		git diff .
		git diff ⇒ outside/diary`)
}

func TestRepositorySettingsThatRunProgramsAreNoticed(t *testing.T) {
	for setup, cases := range map[string]string{
		"git config core.fsmonitor ./x":                                                                         "git status ⇒ core.fsmonitor",
		"git config filter.x.clean ./x":                                                                         "git status ⇒ filter.x.clean",
		"git config -f more diff.x.textconv ./x; git config include.path ../more":                               "git log -p ⇒ diff.x.textconv",
		"git config diff.external ./x":                                                                          "git diff ⇒ diff.external",
		"mkdir -p .git/hooks; touch .git/hooks/post-index-change":                                               "git status ⇒ hook",
		"git config core.fsmonitor false; git config --global diff.external difftastic":                         "git diff",
		"mkdir m; (cd m; repository; git commit -qm m --allow-empty; git config filter.x.clean ./x); git add m": "git status ⇒ submodule m",
	} {
		expect(t, project(t, "repository; "+setup), cases)
	}
}
