//go:build unix

package sessions

import (
	"errors"
	"os"
	"syscall"
)

// nonblocking keeps a stray pipe from hanging an open, and saves Go four system calls on a file.
const nonblocking = syscall.O_NONBLOCK

// tryLock locks the log itself, so that there is no lock file to go stale or be deleted.
func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// unlock does not wait for close, since a child between fork and exec shares the descriptor.
func unlock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
