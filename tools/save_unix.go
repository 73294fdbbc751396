//go:build linux || darwin

package tools

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyIdentity gives a new file the owner, mode and extended attributes of the original, if it can stand in for it.
func copyIdentity(original, fresh *os.File) bool {
	info, err := original.Stat()
	if err != nil {
		return false
	}
	// Writing would clear the set-id bits of the copy.
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 ||
		fresh.Chown(int(stat.Uid), int(stat.Gid)) != nil || fresh.Chmod(info.Mode()) != nil {
		return false
	}
	buffer := make([]byte, 4<<10)
	size, err := unix.Flistxattr(int(original.Fd()), buffer)
	if err != nil {
		return errors.Is(err, unix.ENOTSUP)
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		size, err := unix.Fgetxattr(int(original.Fd()), name, buffer)
		if err != nil || unix.Fsetxattr(int(fresh.Fd()), name, buffer[:size], 0) != nil {
			return false
		}
	}
	return true
}
