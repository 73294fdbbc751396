package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// world is a home folder and a project beside it, made by running script in the project.
func world(t *testing.T, script string) Policy {
	t.Helper()
	if err := usable(); err != nil {
		t.Skip(err)
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("XDG_CONFIG_HOME", "")
	if output, ok := run(t, root, (*exec.Cmd).Start, "mkdir -p project home/.kicode/output home/.ssh; cd project; "+script); !ok {
		t.Fatal(output)
	}
	return Policy{
		Project: filepath.Join(root, "project"),
		Private: []string{filepath.Join(root, "home/.kicode")},
		Free:    []string{filepath.Join(root, "home/.kicode/output")},
		Hidden:  func(path string) bool { return filepath.Base(path) == ".env" },
	}
}

func run(t *testing.T, dir string, start func(*exec.Cmd) error, script string) (output string, ok bool) {
	t.Helper()
	var out strings.Builder
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	if err := start(cmd); err != nil {
		t.Fatal(err)
	}
	ok = cmd.Wait() == nil
	return out.String(), ok
}

func confined(t *testing.T, policy Policy, script string) (output string, ok bool) {
	t.Helper()
	box, err := New(policy)
	if err != nil {
		t.Fatal(err)
	}
	output, ok = run(t, policy.Project, box.Start, script)
	return output + strings.Join(box.Close(), "\n"), ok
}

func expect(t *testing.T, policy Policy, cases map[string]bool) {
	t.Helper()
	for script, want := range cases {
		if output, ok := confined(t, policy, script); ok != want {
			t.Errorf("%s: succeeded is %t: %s", script, ok, output)
		}
	}
}

func TestWhatACommandCanReach(t *testing.T) {
	expect(t, world(t, "mkdir api; echo x | tee api/.env ~/.ssh/id ~/.kicode/keys ~/.kicode/output/long ~/notes"), map[string]bool{
		"mkdir made; touch made/a; mv made/a b; rm $(mktemp)": true,
		"cat ~/notes ~/.kicode/output/long":                   true,
		"touch ~/marker":                                      false,
		"touch ~/.kicode/marker":                              false,
		"touch ~/.kicode/output/long":                         false,
		"cat ~/.ssh/id":                                       false,
		"cat ~/.kicode/keys":                                  false,
		"cat api/.env":                                        false,
		"mv api/.env api/plain":                               false,
		"grep -q 'CapEff:.0*$' /proc/self/status":             true,
	})
}

func TestLinksDoNotTurnTheLayoutAgainstItself(t *testing.T) {
	expect(t, world(t, "echo x > ~/.ssh/id; ln -s ~/.ssh/id kicode.json; ln -s /dev/null ~/.bash_history"), map[string]bool{
		"cat kicode.json":  false,
		"echo > /dev/null": true,
	})
}

func TestControlsCannotBeChangedOrMoved(t *testing.T) {
	policy := world(t, `git init -q; git init -q nested/inner; rm -rf .git/hooks; mkdir -p tools/hooks
		git config core.hooksPath tools/hooks; echo {} > kicode.json`)
	expect(t, policy, map[string]bool{
		"git add kicode.json; git -c user.name=T -c user.email=t@example.invalid commit -qm first": true,
		"git config core.fsmonitor x":        false,
		"touch .git/hooks/pre-commit":        false,
		"touch tools/hooks/pre-commit":       false,
		"echo >> nested/inner/.git/config":   false,
		"echo >> kicode.json":                false,
		"rm kicode.json":                     false,
		"mv .git old":                        false,
		"mv tools old":                       false,
		"ln .git/config alias; echo >>alias": false,
	})
}

func TestControlsThatAppearAreSetAside(t *testing.T) {
	policy := world(t, "git init -q")
	output, _ := confined(t, policy, "echo {} > kicode.json; echo .. > .git/commondir")
	check := "test ! -e kicode.json; test ! -e .git/commondir; grep -q {} kicode.json.blocked-*"
	if _, ok := run(t, policy.Project, (*exec.Cmd).Start, check); !ok || strings.Count(output, "was renamed") != 2 {
		t.Errorf("got %q", output)
	}
	policy = world(t, "echo ours > real.json; ln -s real.json kicode.json")
	confined(t, policy, "rm kicode.json; echo theirs > kicode.json")
	if content, _ := os.ReadFile(filepath.Join(policy.Project, "kicode.json")); string(content) != "ours\n" {
		t.Errorf("the link now leads to %q", content)
	}
}

func listen(t *testing.T, network, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestOnlyItsOwnServersAreInReach(t *testing.T) {
	if target := os.Getenv("DIAL"); target != "" { // this is the copy in the sandbox
		network, address, _ := strings.Cut(target, " ")
		if address == "own" {
			address = listen(t, network, "127.0.0.1:0").Addr().String()
		}
		if _, err := net.Dial(network, address); err != nil {
			t.Fatal(err)
		}
		return
	}
	policy := world(t, "")
	dir, _ := os.MkdirTemp("", "s") // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	dial := func(target string) string {
		return fmt.Sprintf("DIAL='%s' '%s' -test.run=%s", target, os.Args[0], t.Name())
	}
	expect(t, policy, map[string]bool{
		dial("tcp own"): true,
		dial("tcp " + listen(t, "tcp", "127.0.0.1:0").Addr().String()):             false,
		dial("unix " + listen(t, "unix", filepath.Join(dir, "s")).Addr().String()): false,
	})
}

func TestTheHomeFolderIsNoProject(t *testing.T) {
	policy := world(t, "")
	if err := Available(filepath.Dir(policy.Project)); err == nil {
		t.Error("a sandbox around the home folder would protect nothing")
	}
}

func TestReadOnlyBindsTheCommandAndNotUs(t *testing.T) {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 {
		t.Skip("the kernel has no Landlock")
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for script, want := range map[string]bool{"cat kept >/dev/null": true, "touch new": false, "echo >> kept": false, "rm kept": false} {
		if err := os.WriteFile(filepath.Join(dir, "kept"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if output, ok := run(t, dir, ReadOnly(dir), script); ok != want {
			t.Errorf("%s: succeeded is %t: %s", script, ok, output)
		}
	}
}
