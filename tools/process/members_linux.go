package process

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// members lists the living processes that are in a session or carry a mark. It
// finds what signals to a group miss: the children of timeout, setsid and job control.
func members(session int, mark string) []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := "/proc/" + entry.Name()
		if sid, _ := unix.Getsid(pid); session != 0 && sid == session {
			if stat, err := os.ReadFile(dir + "/stat"); err == nil && !bytes.Contains(stat, []byte(") Z ")) {
				pids = append(pids, pid)
			}
		} else if environ, _ := os.ReadFile(dir + "/environ"); bytes.Contains(environ, []byte(mark)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// running does not count zombies, which a container's first process may never reap.
func (p *Process) running() bool { return len(members(p.group(), p.tree.mark)) > 0 }
