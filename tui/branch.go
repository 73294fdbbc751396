package tui

import (
	"os"
	"path/filepath"
	"strings"

	"kicode/sessions/disk"
)

// branch names what is checked out in the repository around a folder, without starting git.
func branch(dir string) string {
	for {
		gitDir := filepath.Join(dir, ".git")
		if _, err := os.Stat(gitDir); err == nil {
			// In a worktree or a submodule, .git is a file that names the real folder.
			if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
				if gitDir = target; !filepath.IsAbs(target) {
					gitDir = filepath.Join(dir, target)
				}
			}
			return headName(firstLine(filepath.Join(gitDir, "HEAD")))
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

func headName(head string) string {
	const shortHash = 7
	if name, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
		// A repository that keeps its refs in tables leaves this stand-in in HEAD.
		return strings.TrimPrefix(name, ".invalid")
	}
	if len(head) < 40 || strings.Trim(head, "0123456789abcdef") != "" {
		return ""
	}
	return head[:shortHash]
}

func firstLine(path string) string {
	data, _ := disk.Read(path, 4<<10) // what cannot be read names nothing
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
