package local

import (
	"path/filepath"
	"strings"

	"kicode/agent/instructions"
	"kicode/sessions/disk"
)

// Branch names what is checked out at dir: a branch, a short commit id, or "" outside a repository.
func Branch(dir string) string {
	read := func(path string) string {
		data, _ := disk.Read(path, 4096)
		return strings.TrimSpace(string(data))
	}
	root := instructions.Root(dir)
	git := filepath.Join(root, ".git")
	// In a worktree or submodule, .git is a file that says where the folder is.
	if elsewhere, ok := strings.CutPrefix(read(git), "gitdir: "); ok {
		if git = elsewhere; !filepath.IsAbs(git) {
			git = filepath.Join(root, git)
		}
	}
	head := read(filepath.Join(git, "HEAD"))
	// A reftable repository leaves ".invalid" here.
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok && branch != ".invalid" {
		return branch
	}
	if len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == "" {
		return head[:7]
	}
	return ""
}
