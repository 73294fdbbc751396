package local

import (
	"path/filepath"
	"strings"
	"testing"

	"kicode/tools/verify"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestIndex(t *testing.T) {
	paths, err := Index(t.Context(), verify.Folder(t, map[string]string{
		".gitignore": "*.log", "a.log": "", "main.go": "", "src/deep/lexer_rules.go": "", "src/deep/x.go": "",
	}))
	verify.OK(t, err)
	verify.Equal(t, paths.Match("", 9), []string{"main.go", "src/", ".gitignore", "src/deep/", "src/deep/lexer_rules.go", "src/deep/x.go"})
	verify.Equal(t, paths.Match("lexrul", 9), []string{"src/deep/lexer_rules.go"})
	verify.Equal(t, paths.Match(`.\src\de`, 1), []string{"src/deep/"})
}

func TestBranch(t *testing.T) {
	dir := verify.Folder(t, map[string]string{
		"a/.git/HEAD": "ref: refs/heads/fix/it\r\n", "a/sub/file": "",
		"a/.git/worktrees/b/HEAD": strings.Repeat("abc12", 8) + "\n", "b/.git": "gitdir: ../a/.git/worktrees/b\n", "c/.git/HEAD": "other",
	})
	for name, want := range map[string]string{"a/sub": "fix/it", "b": "abc12ab", "c": ""} {
		verify.Equal(t, Branch(filepath.Join(dir, name)), want)
	}
}
