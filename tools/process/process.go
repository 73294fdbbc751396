// Package process starts children so that each can be ended with all that it
// started, and none outlives this program.
package process

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// grace is how long a child has to tidy up, such as git removing its lock, before it is killed.
const grace = 500 * time.Millisecond

// Process is a started child and its descendants.
type Process struct {
	cmd    *exec.Cmd
	tree   tree
	exited chan struct{}
	err    error
}

// started holds every Process that may have a living member. It is global
// because it stands for something global: the children of this program.
var started struct {
	sync.Mutex
	list []*Process
}

// Start starts cmd in a session of its own, with no terminal. The caller must
// not call cmd.Wait, nor use cmd's Pipe methods, whose ends that call closes:
// give it the ends of an os.Pipe.
func Start(cmd *exec.Cmd) (*Process, error) {
	return StartWith(cmd, (*exec.Cmd).Start)
}

// StartWith is Start for a caller that has its own way to call cmd.Start.
func StartWith(cmd *exec.Cmd, start func(*exec.Cmd) error) (*Process, error) {
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = grace // a descendant that holds a pipe must not hold Wait
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	started.Lock()
	defer started.Unlock()
	if err := p.launch(start); err != nil {
		return nil, err
	}
	started.list = append(started.list, p)
	watch(started.list)
	go p.reap()
	return p, nil
}

func (p *Process) reap() {
	err := p.cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited && !errors.Is(err, exec.ErrWaitDelay) {
		p.err = err
	}
	started.Lock()
	defer started.Unlock()
	close(p.exited)
	started.list = slices.DeleteFunc(started.list, func(p *Process) bool { return p.hasExited() && p.release() })
	watch(started.list)
}

// Exited is closed once the child itself has ended. Its descendants may live on.
func (p *Process) Exited() <-chan struct{} { return p.exited }

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the child and returns its exit code, which is 128+N after signal N.
func (p *Process) Wait() (code int, err error) {
	<-p.exited
	if p.err != nil {
		return -1, p.err
	}
	return exitCode(p.cmd.ProcessState), nil
}

// End asks the child and its descendants to stop, and kills those that do not.
func (p *Process) End() {
	p.stop()
	<-p.exited
}

// EndAll ends everything that Start started. It is for the program's exit.
func EndAll() {
	started.Lock()
	list := slices.Clone(started.list)
	started.Unlock()
	var ending sync.WaitGroup
	for _, p := range list {
		ending.Go(p.stop)
	}
	ending.Wait()
	endDaemons()
}
