package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// isolation leaves out --die-with-parent, which follows the thread that
// started the command; package process ends it instead. Without --cap-drop,
// root could undo the mounts.
func isolation() []string {
	return strings.Fields("--unshare-all --cap-drop ALL --ro-bind / / --dev /dev --proc /proc")
}

// bubblewrap finds the program and tries it, since a kernel or a container may forbid what it needs.
var bubblewrap = sync.OnceValues(func() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("bubblewrap (bwrap) is not installed")
	}
	if output, err := exec.Command(path, append(isolation(), "/bin/sh", "-c", ":")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("bubblewrap cannot run here (%w: %.200s)", err, strings.TrimSpace(string(output)))
	}
	return path, nil
})

func usable() error {
	_, err := bubblewrap()
	return err
}

func (b *Box) launcher(dir string) []string {
	program, _ := bubblewrap()
	// The sockets of most services are in /run. NixOS keeps its programs there too.
	arguments := slices.Concat([]string{program}, isolation(),
		strings.Fields("--tmpfs /run --ro-bind-try /run/current-system /run/current-system"))
	var emptied []string
	for _, m := range b.mounts {
		switch {
		case m.access <= pinned:
			arguments = append(arguments, "--bind", m.path, m.path)
		case m.access == readable:
			arguments = append(arguments, "--ro-bind", m.path, m.path)
		case m.dir:
			arguments = append(arguments, "--tmpfs", m.path)
			emptied = append(emptied, "--remount-ro", m.path)
		default: // a device on a mount that allows none cannot be opened
			arguments = append(arguments, "--ro-bind", os.DevNull, m.path)
		}
	}
	return slices.Concat(arguments, emptied, []string{"--chdir", dir, "--"})
}

// hostSockets lists the sockets that a command could connect to by path, which
// a network namespace and a read-only mount both leave open.
func hostSockets() []string {
	table, _ := os.ReadFile("/proc/net/unix")
	candidates := []string{os.Getenv("SSH_AUTH_SOCK"), strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://")}
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok {
			candidates = append(candidates, "/"+path)
		}
	}
	slices.Sort(candidates)
	var paths []string
	for _, path := range slices.Compact(candidates) {
		path, _ = filepath.EvalSymlinks(path)
		if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeSocket != 0 && !within("/dev", path) {
			paths = append(paths, path)
		}
	}
	// Whole folders, for the servers that start while the command runs.
	return append(paths, fmt.Sprintf("/tmp/tmux-%d", os.Getuid()), "/tmp/.X11-unix")
}
