package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"kicode/sessions/disk"
)

const (
	packSuffix  = ".pack"
	indexSuffix = ".index"
	// An index entry is a digest, then an offset and a length of four bytes each.
	indexEntry = sha256.Size + 8
	lockWait   = 20 * time.Second
	// maxHeld bounds the contents that are kept in memory because they hold a key.
	maxHeld = 32 << 20
)

type digest = [sha256.Size]byte

// pack is a file of contents end to end, with an index beside it. Both only grow.
type pack struct {
	path    string // without a suffix
	indexed int64  // how much of the index has been read
	used    bool   // since the last commit
}

type location struct {
	pack         *pack
	offset, size uint32
}

// sealing is a pack on its way to the disk.
type sealing struct {
	entries []byte
	done    chan error
}

// blobs holds one folder's contents by digest. Only has, put and hold may run concurrently.
type blobs struct {
	dir    string
	limits limits

	mu       sync.Mutex
	packs    map[string]*pack
	where    map[digest]location
	held     map[digest][]byte
	heldSize int

	lock    *flock.Flock
	active  *pack // being added to, under lock
	file    *os.File
	size    int64
	pending []byte // index entries that wait until their contents are synced
	sealing []sealing
	// untilTrim counts down the bytes that may be added before the bound is checked again.
	untilTrim int64
}

func newBlobs(dir string, limits limits) *blobs {
	return &blobs{
		dir: dir, limits: limits, lock: flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(disk.PrivateFile)),
		packs: map[string]*pack{}, where: map[digest]location{}, held: map[digest][]byte{},
	}
}

// refresh learns what other processes have added and evicted.
func (b *blobs) refresh() error {
	entries, err := os.ReadDir(b.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	known := b.packs
	b.packs = map[string]*pack{}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), packSuffix)
		if !ok {
			continue
		}
		if b.packs[name] = known[name]; known[name] == nil {
			b.packs[name] = &pack{path: filepath.Join(b.dir, name)}
		}
		delete(known, name)
		b.readIndex(b.packs[name])
	}
	for _, gone := range known {
		maps.DeleteFunc(b.where, func(_ digest, at location) bool { return at.pack == gone })
	}
	return nil
}

// readIndex takes in new entries. What cannot be read is as good as evicted, and is stored again.
func (b *blobs) readIndex(p *pack) {
	file, err := os.Open(p.path + indexSuffix)
	if err != nil {
		return
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, p.indexed, math.MaxInt32))
	for ; len(data) >= indexEntry; data, p.indexed = data[indexEntry:], p.indexed+indexEntry {
		place := data[sha256.Size:]
		b.where[digest(data)] = location{p, binary.BigEndian.Uint32(place), binary.BigEndian.Uint32(place[4:])}
	}
}

// has reports whether a content is kept, and counts that as a use.
func (b *blobs) has(sum digest) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	at, ok := b.where[sum]
	if ok {
		at.pack.used = true
	}
	return ok || b.held[sum] != nil
}

// get returns a content, checked against its digest.
func (b *blobs) get(sum digest) ([]byte, bool) {
	if data, ok := b.held[sum]; ok {
		return data, true
	}
	at, ok := b.where[sum]
	if !ok {
		return nil, false
	}
	file, err := os.Open(at.pack.path + packSuffix)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	data := make([]byte, min(int64(at.size), b.limits.file))
	if _, err := file.ReadAt(data, int64(at.offset)); err != nil || sha256.Sum256(data) != sum {
		delete(b.where, sum)
		return nil, false
	}
	return data, true
}

// hold keeps a content in memory only, if there is room.
func (b *blobs) hold(sum digest, data []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.heldSize+len(data) > maxHeld {
		return false
	}
	b.held[sum], b.heldSize = slices.Clone(data), b.heldSize+len(data)
	return true
}

// put adds a content. It is durable after commit.
func (b *blobs) put(sum digest, data []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.active == nil {
		if err := b.start(); err != nil {
			return err
		}
	}
	if _, err := b.file.WriteAt(data, b.size); err != nil {
		return err
	}
	at := location{b.active, uint32(b.size), uint32(len(data))}
	b.where[sum] = at
	b.pending = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(append(b.pending, sum[:]...), at.offset), at.size)
	b.size, b.untilTrim = b.size+int64(len(data)), b.untilTrim-int64(len(data))
	if b.size >= b.limits.pack {
		b.seal()
	}
	return nil
}

// start takes the lock and opens the newest pack, or a new one if that is full.
func (b *blobs) start() error {
	if err := os.MkdirAll(b.dir, disk.PrivateDir); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	if _, err := b.lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("another kicode may be holding %s: %w", b.lock.Path(), err)
	}
	if err := b.refresh(); err != nil {
		return err
	}
	name := ""
	for other := range b.packs {
		name = max(name, other)
	}
	info, err := os.Stat(filepath.Join(b.dir, name+packSuffix))
	if err == nil && info.Size() < b.limits.pack {
		b.size = info.Size()
	} else {
		// A name is never used twice, so no process trusts the index of an evicted pack.
		for n := time.Now().UnixNano(); name == "" || b.packs[name] != nil; n++ {
			name = fmt.Sprintf("%016x", n)
		}
		b.size, b.packs[name] = 0, &pack{path: filepath.Join(b.dir, name)}
	}
	if b.file, err = os.OpenFile(b.packs[name].path+packSuffix, os.O_WRONLY|os.O_CREATE, disk.PrivateFile); err == nil {
		b.active = b.packs[name]
	}
	return err
}

// seal syncs the active pack and only then indexes it, so that no entry outlives
// its content. That goes on beside the filling of the next pack, until commit.
func (b *blobs) seal() {
	if b.active == nil {
		return
	}
	index, file, entries, done := b.active.path+indexSuffix, b.file, b.pending, make(chan error, 1)
	b.active, b.pending, b.sealing = nil, nil, append(b.sealing, sealing{entries, done})
	go func() {
		err := errors.Join(file.Sync(), file.Close())
		if err == nil {
			err = appendIndex(index, entries)
		}
		done <- err
	}()
}

// awaitSeals forgets the contents of any pack that could not be sealed.
func (b *blobs) awaitSeals() (err error) {
	for _, s := range b.sealing {
		if failure := <-s.done; failure != nil {
			err = failure
			for entry := range slices.Chunk(s.entries, indexEntry) {
				delete(b.where, digest(entry))
			}
		}
	}
	b.sealing = nil
	return err
}

// appendIndex writes over the piece of an entry that a crash may have left.
func appendIndex(path string, entries []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = file.WriteAt(entries, size-size%indexEntry)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// commit makes all that was put durable, and keeps the storage within its bound.
func (b *blobs) commit() error {
	b.seal()
	err := errors.Join(b.awaitSeals(), b.lock.Unlock())
	now := time.Now()
	for _, p := range b.packs {
		if p.used {
			p.used = false
			_ = os.Chtimes(p.path+packSuffix, now, now) // eviction goes by this time
		}
	}
	if b.untilTrim < 0 {
		b.untilTrim = b.limits.pack
		evict(filepath.Dir(b.dir), b.limits.storage)
	}
	if err != nil {
		return fmt.Errorf("cannot save a checkpoint: %w", err)
	}
	return nil
}
