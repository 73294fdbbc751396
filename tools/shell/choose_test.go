package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCmdIsDescribedAndProvesNothing(t *testing.T) {
	t.Setenv("KICODE_SHELL", "CMD.EXE")
	cmd := Choose()
	if cmd.Name != "cmd" || cmd.POSIX || !strings.Contains(cmd.Describe(), "findstr") || cmd.MayOverlap("echo hi") {
		t.Errorf("got %+v, described as %q", cmd, cmd.Describe())
	}
}

func TestGitBashIsFoundBesideGitOrWhereItInstalls(t *testing.T) {
	programs := t.TempDir()
	bash := filepath.Join(programs, "Git", "bin", "bash.exe")
	if err := os.MkdirAll(filepath.Dir(bash), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(bash, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	unset := func(string) string { return "" }
	beside := gitBash(filepath.Join(programs, "Git", "cmd", "git.exe"), unset)
	installed := gitBash("", func(string) string { return programs })
	if none := gitBash("", unset); beside != bash || installed != bash || none != "" {
		t.Errorf("got %q, %q and %q", beside, installed, none)
	}
}
