package local

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"kicode/tools"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := tools.Canonical(t.TempDir())
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o700))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestIndex(t *testing.T) {
	paths, err := Index(t.Context(), folder(t, map[string]string{
		".gitignore": "*.log", "a.log": "", "main.go": "", "src/deep/lexer_rules.go": "", "src/deep/x.go": "",
	}))
	must(t, err)
	equal(t, paths.Match("", 9), []string{"main.go", "src/", ".gitignore", "src/deep/", "src/deep/lexer_rules.go", "src/deep/x.go"})
	equal(t, paths.Match("lexrul", 9), []string{"src/deep/lexer_rules.go"})
	equal(t, paths.Match(`.\src\de`, 1), []string{"src/deep/"})
}

func TestBranch(t *testing.T) {
	dir := folder(t, map[string]string{
		"a/.git/HEAD": "ref: refs/heads/fix/it\r\n", "a/sub/file": "",
		"a/.git/worktrees/b/HEAD": strings.Repeat("abc12", 8) + "\n", "b/.git": "gitdir: ../a/.git/worktrees/b\n", "c/.git/HEAD": "other",
	})
	for name, want := range map[string]string{"a/sub": "fix/it", "b": "abc12ab", "c": ""} {
		equal(t, Branch(filepath.Join(dir, name)), want)
	}
}
