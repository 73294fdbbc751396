//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// tree is known by its process group, and by a mark in the environment that
// members keep when they leave the group.
type tree struct{ mark string }

var launched atomic.Int64

// ownMark begins the mark of every tree of this program.
var ownMark = sync.OnceValue(func() string {
	return fmt.Sprintf("KICODE_CHILD_%d=%d.", os.Getpid(), time.Now().UnixNano())
})

func (p *Process) launch(start func(*exec.Cmd) error) error {
	if p.cmd.SysProcAttr == nil {
		p.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	p.cmd.SysProcAttr.Setsid = true
	p.tree.mark = ownMark() + strconv.FormatInt(launched.Add(1), 10) + "."
	p.cmd.Env = append(p.cmd.Environ(), p.tree.mark)
	watchdog()
	return start(p.cmd)
}

// group returns the id of the child's group and session, or 0 if that number
// has since been given to some other process.
func (p *Process) group() int {
	pid := p.cmd.Process.Pid
	if p.hasExited() && syscall.Kill(pid, 0) != syscall.ESRCH {
		return 0
	}
	return pid
}

func (p *Process) signal(signal syscall.Signal) (delivered bool) {
	group := p.group()
	return group != 0 && syscall.Kill(-group, signal) == nil
}

// release reports whether the tree is empty and can be forgotten.
func (p *Process) release() bool { return !p.signal(0) }

func (p *Process) stop() {
	signalAll(members(p.group(), p.tree.mark), syscall.SIGTERM)
	p.signal(syscall.SIGTERM)
	for deadline := time.Now().Add(grace); p.running() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond) // no event tells of the end of another process's child
	}
	p.signal(syscall.SIGKILL)
	signalAll(members(p.group(), p.tree.mark), syscall.SIGKILL)
}

// endDaemons kills what has left its group and been forgotten.
func endDaemons() {
	if launched.Load() > 0 {
		signalAll(members(0, ownMark()), syscall.SIGKILL)
	}
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have ended by itself
	}
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// watchdogScript keeps the last line that it was sent, and kills those groups
// when its input closes. A negative number is a group with a living leader. A
// positive one has lost its leader, so a process of that number is a stranger.
const watchdogScript = `while read -r line; do groups=$line; done
for g in $groups; do
	case $g in
	-*) kill -s KILL -- "$g" ;;
	*) kill -0 "$g" || kill -s KILL -- "-$g" ;;
	esac
done`

// watchdog is the pipe to a shell that outlives us just long enough to end our
// children, even after kill -9. It is nil where none could be started.
var watchdog = sync.OnceValue(func() *os.File {
	input, pipe, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer input.Close()
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "kicode-watchdog")
	cmd.Stdin, cmd.Dir, cmd.Env = input, "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if cmd.Start() != nil {
		pipe.Close()
		return nil
	}
	return pipe
})

func watch(list []*Process) {
	var line []byte
	for _, p := range list {
		if !p.hasExited() {
			line = append(line, '-')
		}
		line = fmt.Appendf(line, "%d ", p.cmd.Process.Pid)
	}
	_, _ = watchdog().Write(append(line, '\n')) // without a watchdog, EndAll still does its work
}
