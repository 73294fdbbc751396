// Package shell runs command lines, and judges from their syntax what they would do.
package shell

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Shell is the program that runs command lines.
type Shell struct {
	Path  string
	Name  string // such as "bash" or "cmd"
	POSIX bool
}

// Choose picks the shell: KICODE_SHELL, else bash, else sh. On Windows it is Git Bash, else cmd.exe.
func Choose() Shell {
	path := os.Getenv("KICODE_SHELL")
	switch {
	case path != "":
		path = cmp.Or(lookPath(path), path)
	case runtime.GOOS == "windows":
		path = cmp.Or(gitBash(lookPath("git"), os.Getenv), os.Getenv("ComSpec"), "cmd.exe")
	default:
		path = cmp.Or(lookPath("bash"), "/bin/sh")
	}
	name := programName(path)
	switch name {
	case "cmd", "powershell", "pwsh", "fish", "nu", "csh", "tcsh":
		return Shell{Path: path, Name: name}
	}
	return Shell{Path: path, Name: name, POSIX: true}
}

func lookPath(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	return path
}

// programName makes /bin/RM and C:\bin\rm.exe both "rm".
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// gitBash looks only where Git for Windows installs. The bash.exe on PATH may
// be WSL's, which sees another file system.
func gitBash(git string, getenv func(string) string) string {
	var roots []string
	if git != "" {
		roots = append(roots, filepath.Join(git, "..", ".."), filepath.Join(git, "..", "..", ".."))
	}
	for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
		if dir := getenv(variable); dir != "" {
			roots = append(roots, filepath.Join(dir, "Git"), filepath.Join(dir, "Programs", "Git"))
		}
	}
	for _, root := range roots {
		bash := filepath.Join(root, "bin", "bash.exe")
		if _, err := os.Stat(bash); err == nil {
			return bash
		}
	}
	return ""
}

// Describe tells a model which commands it can use.
func (s Shell) Describe() string {
	switch {
	case s.Name == "cmd":
		return "cmd.exe (use dir, type, findstr, copy, del; there is no ls, cat, grep or rm)"
	case !s.POSIX:
		return s.Name + " (use its own syntax, not bash's)"
	case runtime.GOOS == "windows":
		return "Git Bash (POSIX commands such as ls and grep; write paths with forward slashes)"
	}
	return s.Name
}

// arguments returns what follows the shell's name to make it run line.
func (s Shell) arguments(line string) []string {
	switch s.Name {
	case "cmd":
		return []string{"/d", "/s", "/c", `"` + line + `"`}
	case "powershell", "pwsh":
		return []string{"-NoProfile", "-NonInteractive", "-Command", line}
	case "bash":
		// Without --norc, bash reads ~/.bashrc when it believes that sshd started it.
		return []string{"--norc", "-c", "--", line}
	}
	return []string{"-c", line}
}
