package sessions

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Errors that Open, Peek and Delete wrap.
var (
	ErrNotFound = errors.New("no such session")
	ErrLocked   = errors.New("session is in use")
)

const (
	extension = ".jsonl"
	idLength  = 10
	maxID     = 128
)

// Store is the sessions of one workspace.
type Store struct {
	// place gives the workspace's real path, as a header spells it, and the folder of its logs.
	place     func() (root, folder string)
	described sync.Map // listed, by id
}

// NewStore returns the sessions of the folder root, kept under home.
func NewStore(home, root string) *Store {
	return &Store{place: sync.OnceValues(func() (string, string) {
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			root = resolved
		}
		sum := sha256.Sum256([]byte(root))
		return strings.ToValidUTF8(root, "\uFFFD"), filepath.Join(home, "sessions", hex.EncodeToString(sum[:8]))
	})}
}

// Create starts a session, which reaches the disk with its first item.
// A subagent's names its parent, and is not listed.
func (s *Store) Create(parent string) *Log { return s.newLog(newID(), parent) }

// Ephemeral starts a session that is not recorded. It remembers only the
// history since its last compaction, and cannot be rewound.
func (s *Store) Ephemeral() *Log {
	return &Log{store: s, id: newID(), ephemeral: true, dir: filepath.Join(os.TempDir(), "kicode-"+rand.Text())}
}

func (s *Store) newLog(id, parent string) *Log {
	root, folder := s.place()
	dir := filepath.Join(folder, id)
	return &Log{
		store: s, id: id, dir: dir,
		header: header{Version: formatVersion, Root: root, Parent: parent},
		path:   dir + extension, last: firstSeq - 1,
	}
}

func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

func validID(id string) bool {
	return id != "" && len(id) <= maxID && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

// Delete removes a session with its attachments and its subagents' sessions.
// If any of them is in use, nothing is removed.
func (s *Store) Delete(id string) error {
	all, err := s.scan()
	if err != nil {
		return err
	}
	children := map[string][]string{}
	for _, session := range all {
		children[session.parent] = append(children[session.parent], session.ID)
	}
	var logs []*Log
	for family := []string{id}; len(family) > 0; family = family[1:] {
		l, err := s.openFile(family[0], os.O_RDONLY)
		if err != nil {
			return err
		}
		defer l.Close()
		if err := l.lock(); err != nil {
			return err
		}
		logs, family = append(logs, l), append(family, children[l.id]...)
	}
	for _, l := range logs {
		// Windows cannot remove an open file.
		err = errors.Join(err, l.Close(), l.remove())
	}
	return err
}

func (l *Log) remove() error { return errors.Join(os.RemoveAll(l.dir), os.Remove(l.path)) }
