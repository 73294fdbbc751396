package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"kicode/sessions"
	"kicode/tools"
)

const (
	keptModes = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	// uncovered begins the Hash of a file that has no copy. Its size and time follow.
	uncovered = "uncovered:"
)

var (
	absent sessions.FileState

	errUncovered = errors.New("it is too large or could not be read, so it has no copy")
	errNoCopy    = errors.New("its copy is gone: it was evicted, or it held a provider key and was not kept on disk")
)

func isFile(state sessions.FileState) bool { return state != absent && state.Mode.IsRegular() }

func covered(state sessions.FileState) bool { return !strings.HasPrefix(state.Hash, uncovered) }

// inPlace reports whether no link has come to stand among the folders above a canonical path.
func inPlace(path string) bool {
	dir := filepath.Dir(path)
	return tools.Canonical(dir) == dir
}

// look is capture for a path that no walk has just reached. What lies beyond a link is not at that path.
func (s *Store) look(path string) (sessions.FileState, error) {
	if !inPlace(path) {
		return absent, nil
	}
	return s.capture(path, new(bytes.Buffer))
}

// capture stores what is at path now. The only errors are those of the storage.
func (s *Store) capture(path string, buffer *bytes.Buffer) (sessions.FileState, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return absent, nil
	}
	if err != nil {
		return sessions.FileState{Hash: uncovered}, nil
	}
	mode := info.Mode() & (fs.ModeType | keptModes)
	buffer.Reset()
	switch {
	case mode.IsDir():
		return sessions.FileState{Mode: mode}, nil
	case mode&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		buffer.WriteString(target)
		mode = fs.ModeSymlink
	case mode.IsRegular() && info.Size() <= s.limits.file:
		buffer.Grow(int(info.Size()) + bytes.MinRead)
		err = readInto(buffer, path, s.limits.file)
	default:
		err = errUncovered
	}
	state := sessions.FileState{Mode: mode}
	if err == nil {
		if state.Hash, err = s.keep(buffer.Bytes()); !errors.Is(err, errUncovered) {
			return state, err
		}
	}
	state.Hash = fmt.Sprintf("%s%d:%d", uncovered, info.Size(), info.ModTime().UnixNano())
	return state, nil
}

func readInto(buffer *bytes.Buffer, path string, limit int64) error {
	// The file may have become a pipe since it was examined.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := buffer.ReadFrom(io.LimitReader(file, limit+1))
	if n > limit {
		return errUncovered
	}
	return err
}

// keep stores data and returns its Hash.
func (s *Store) keep(data []byte) (string, error) {
	sum := sha256.Sum256(data)
	// Viewing the bytes as text spares a copy of every file in the folder.
	switch text := unsafe.String(unsafe.SliceData(data), len(data)); {
	case s.blobs.has(sum):
	case int64(len(data)) > s.limits.file:
		return "", errUncovered
	case s.keys.Redact(text) != text:
		if !s.blobs.hold(sum, data) {
			return "", errUncovered
		}
	default:
		if err := s.blobs.put(sum, data); err != nil {
			return "", fmt.Errorf("cannot save a checkpoint: %w", err)
		}
	}
	return hex.EncodeToString(sum[:]), nil
}

func parseHash(hash string) (sum digest, ok bool) {
	if len(hash) != hex.EncodedLen(len(sum)) {
		return sum, false
	}
	_, err := hex.Decode(sum[:], []byte(hash))
	return sum, err == nil
}

// library reads contents for one revert or diff.
type library struct {
	own    *blobs
	others []*blobs          // opened at the first miss: a session may have worked in several folders
	merged map[string][]byte // results that are not stored
}

func (s *Store) library() *library { return &library{own: s.blobs, merged: map[string][]byte{}} }

// read returns a file's bytes or a link's target, and nothing for a folder or an absent file.
func (l *library) read(state sessions.FileState) ([]byte, error) {
	if data, ok := l.merged[state.Hash]; ok || state.Hash == "" {
		return data, nil
	}
	if state.Hash == movedIn {
		return nil, errMovedIn
	}
	sum, ok := parseHash(state.Hash)
	if !ok {
		return nil, errUncovered
	}
	if data, ok := l.own.get(sum); ok {
		return data, nil
	}
	if l.others == nil {
		for _, dir := range folders(filepath.Dir(l.own.dir)) {
			if other := newBlobs(dir, l.own.limits); other.refresh() == nil {
				l.others = append(l.others, other)
			}
		}
	}
	for _, other := range l.others {
		if data, ok := other.get(sum); ok {
			return data, nil
		}
	}
	return nil, errNoCopy
}
