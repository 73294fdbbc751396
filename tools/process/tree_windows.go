package process

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, whose members Windows kills when its last handle closes, however we end.
type tree struct {
	mu  sync.Mutex
	job windows.Handle
}

func (p *Process) launch(start func(*exec.Cmd) error) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	if p.cmd.SysProcAttr == nil {
		p.cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	p.cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	if err := start(p.cmd); err != nil {
		_ = windows.CloseHandle(job)
		return err
	}
	p.tree.job = job
	// Should either call fail, stop still kills the child itself.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = p.cmd.Process.WithHandle(func(child uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(child))
	})
	return nil
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_      [4]int64
	_      [2]uint32
	active uint32
	_      uint32
}

// release closes the job if it is empty, and reports whether it was.
func (p *Process) release() bool {
	p.tree.mu.Lock()
	defer p.tree.mu.Unlock()
	var counts accounting
	err := windows.QueryInformationJobObject(p.tree.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&counts)), uint32(unsafe.Sizeof(counts)), nil)
	if err != nil || counts.active > 0 {
		return false
	}
	_ = windows.CloseHandle(p.tree.job)
	p.tree.job = 0
	return true
}

func (p *Process) stop() {
	p.tree.mu.Lock()
	defer p.tree.mu.Unlock()
	if p.tree.job != 0 {
		_ = windows.TerminateJobObject(p.tree.job, 1)
	}
	_ = p.cmd.Process.Kill()
}

// Nothing leaves a job, and Windows itself is the watchdog.
func endDaemons()      {}
func watch([]*Process) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
