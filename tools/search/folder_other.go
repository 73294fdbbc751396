//go:build !linux

package search

import (
	"io"
	"os"
	"path/filepath"
)

// handle is a folder's path.
type handle string

// openFolder lists path, putting prefix before each name.
func openFolder(path, prefix string, _ []byte) (handle, []Entry, error) {
	listed, err := os.ReadDir(path)
	entries := make([]Entry, len(listed))
	for i, entry := range listed {
		entries[i] = Entry{Path: prefix + entry.Name(), Type: entry.Type(), name: entry.Name()}
	}
	return handle(path), entries, err
}

func (h handle) lstat(name string) (Stat, error) {
	info, err := os.Lstat(filepath.Join(string(h), name))
	if err != nil {
		return Stat{}, err
	}
	return Stat{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

func (h handle) open(name string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(h), name))
}

func (handle) close() {}
