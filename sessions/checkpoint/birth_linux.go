package checkpoint

import "golang.org/x/sys/unix"

// birth returns when a file was made, in nanoseconds since 1970, if the file system knows.
func birth(path string) (int64, bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec), err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0
}
