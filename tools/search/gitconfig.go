package search

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxIncludes ends a loop of config files that include each other.
const maxIncludes = 5

// gitConfig is the part of git's settings that decides what is ignored. Asking git would cost more than most walks.
type gitConfig struct {
	excludesFile string
	ignoreCase   bool
	hashSize     int
}

func readGitConfig(gitDir string) gitConfig {
	home, _ := os.UserHomeDir()
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	global := []string{filepath.Join(xdg, "config"), filepath.Join(home, ".gitconfig")}
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		global = []string{file}
	}
	config := gitConfig{excludesFile: filepath.Join(xdg, "ignore"), hashSize: 20}
	for _, file := range slices.Concat([]string{"/etc/gitconfig"}, global, []string{filepath.Join(gitDir, "config")}) {
		config.read(file, maxIncludes)
	}
	return config
}

func (c *gitConfig) read(file string, includes int) {
	section := ""
	for line := range strings.Lines(readText(file)) {
		if header, ok := strings.CutPrefix(strings.TrimSpace(line), "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		key, value, _ := strings.Cut(line, "=")
		value = configValue(strings.TrimSpace(value))
		switch strings.ToLower(section + "." + strings.TrimSpace(key)) {
		case "core.excludesfile":
			c.excludesFile = value
		case "core.ignorecase":
			c.ignoreCase = slices.Contains([]string{"", "true", "yes", "on", "1"}, strings.ToLower(value))
		case "extensions.objectformat":
			if value == "sha256" {
				c.hashSize = 32
			}
		case "include.path":
			if includes > 0 {
				c.read(relativeTo(filepath.Dir(file), value), includes-1)
			}
		}
	}
}

// configValue takes off quotes or a comment.
func configValue(text string) string {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		text, _ = strconv.Unquote(quoted)
	} else if comment := strings.IndexAny(text, "#;"); comment >= 0 {
		text = strings.TrimSpace(text[:comment])
	}
	return text
}

// gitDirs finds the folders with a repository's index and its config, which a worktree or submodule only points to.
func gitDirs(top string) (own, common string) {
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readText(dir), "gitdir:"); ok {
		dir = relativeTo(top, strings.TrimSpace(target))
	}
	return dir, relativeTo(dir, strings.TrimSpace(readText(filepath.Join(dir, "commondir"))))
}

func relativeTo(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		dir, _ = os.UserHomeDir()
		path = rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
