package search

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// handle is a bare descriptor. An os.File costs several more system calls to open, which is most of a search's time.
type handle int

// The layout of struct linux_dirent64.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

// openFolder lists path, putting prefix before each name.
func openFolder(path, prefix string, buffer []byte) (handle, []Entry, error) {
	fd, err := uninterrupted(func() (int, error) { return unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return 0, nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var entries []Entry
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Getdents(fd, buffer) })
		if err != nil {
			handle(fd).close()
			return 0, nil, &fs.PathError{Op: "list", Path: path, Err: err}
		}
		if n == 0 {
			return handle(fd), entries, nil
		}
		for rest := buffer[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[direntLength:]):] {
			name := rest[direntName : direntName+bytes.IndexByte(rest[direntName:], 0)]
			if string(name) == "." || string(name) == ".." {
				continue
			}
			entry := Entry{Path: prefix + string(name), Type: fileType(uint32(rest[direntType]) << 12)}
			entry.name = entry.Path[len(prefix):]
			if rest[direntType] == unix.DT_UNKNOWN {
				if stat, err := handle(fd).lstat(entry.name); err == nil {
					entry.Type = stat.Mode.Type()
				}
			}
			entries = append(entries, entry)
		}
	}
}

func fileType(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

func (h handle) lstat(name string) (Stat, error) {
	var stat unix.Stat_t
	if _, err := uninterrupted(func() (int, error) { return 0, unix.Fstatat(int(h), name, &stat, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return Stat{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	mode := fileType(stat.Mode) | fs.FileMode(stat.Mode).Perm()
	return Stat{Mode: mode, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}, nil
}

// open neither follows nor waits on a file that became a link or a FIFO after it was listed.
func (h handle) open(name string) (io.ReadCloser, error) {
	fd, err := uninterrupted(func() (int, error) {
		return unix.Openat(int(h), name, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	})
	return descriptor(fd), err
}

func (h handle) close() { _ = unix.Close(int(h)) }

type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return unix.Read(int(d), p) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error { return unix.Close(int(d)) }

// uninterrupted repeats a call that one of the runtime's signals broke off, as happens on network file systems.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
