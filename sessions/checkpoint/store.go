// Package checkpoint records what calls do to files, and takes it back. It needs no repository and touches none.
package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"kicode/providers/secrets"
	"kicode/sessions/disk"
	"kicode/tools"
)

const formatVersion = 1

// limits bound what is covered and what is kept.
type limits struct {
	entries int   // files and folders in one checkpoint
	folder  int64 // bytes in one checkpoint
	file    int64
	pack    int64
	storage int64 // all folders together
}

// Store keeps the checkpoints of one folder. It is safe for concurrent use,
// and other processes may use the same storage.
type Store struct {
	home, dir string
	keys      *secrets.Keys
	limits    limits

	mu       sync.Mutex
	blobs    *blobs // nil until first used
	tree     tree   // the folder as last seen
	unsaved  int    // entries of tree that the copy on disk lacks
	open     []*Span
	tooLarge error
	retryAt  time.Time
}

// Open returns the store for dir, kept under home. Nothing is read until it is used.
// A file that holds one of keys is never copied to the disk.
func Open(home, dir string, keys *secrets.Keys) *Store {
	return &Store{
		home: home, dir: dir, keys: keys,
		limits: limits{entries: 50_000, folder: 512 << 20, file: 32 << 20, pack: 16 << 20, storage: 2 << 30},
	}
}

// use runs work with the storage up to date, and makes what it stored durable. The caller holds mu.
func (s *Store) use(work func() error) error {
	if s.blobs == nil {
		s.home, s.dir = tools.Canonical(s.home), tools.Canonical(s.dir)
		root := filepath.Join(s.home, "checkpoints")
		if err := checkFormat(filepath.Join(root, "format.json")); err != nil {
			return fmt.Errorf("cannot use checkpoints: %w", err)
		}
		name := sha256.Sum256([]byte(s.dir))
		s.blobs = newBlobs(filepath.Join(root, hex.EncodeToString(name[:8])), s.limits)
	}
	if err := s.blobs.refresh(); err != nil {
		return fmt.Errorf("cannot read checkpoints: %w", err)
	}
	err := work()
	return errors.Join(err, s.blobs.commit())
}

// checkFormat keeps us out of storage that a newer kicode has taken over.
func checkFormat(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return disk.Replace(path, fmt.Appendf(nil, "{\"version\":%d}\n", formatVersion), disk.PrivateFile)
	}
	if err != nil {
		return err
	}
	var format struct {
		Version int `json:"version"`
	}
	if json.Unmarshal([]byte(disk.Text(data)), &format) != nil {
		return fmt.Errorf("%s is damaged; delete it", path)
	}
	if format.Version > formatVersion {
		return fmt.Errorf("%s has format %d and this kicode reads up to %d; upgrade kicode", path, format.Version, formatVersion)
	}
	return nil
}
