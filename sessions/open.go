package sessions

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"kicode/sessions/disk"
)

const maxHeader = 64 << 10

// Open takes a session for writing, and mends what a crash left at the end of its log.
func (s *Store) Open(id string) (*Log, error) {
	l, err := s.openFile(id, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err = l.lock(); err == nil {
		err = l.load()
	}
	if err == nil {
		err = l.mend()
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Peek opens a session for reading as it is now, even if it is in use. It changes nothing.
func (s *Store) Peek(id string) (*Log, error) {
	l, err := s.openFile(id, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if err := l.load(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (s *Store) openFile(id string, access int) (l *Log, err error) {
	if !validID(id) {
		return nil, fmt.Errorf("%w: an id is 1 to %d letters, digits, - or _", ErrNotFound, maxID)
	}
	l = s.newLog(id, "")
	l.readOnly = access == os.O_RDONLY
	l.file, err = os.OpenFile(l.path, access|nonblocking, 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w in this folder: %s (kicode --sessions lists them)", ErrNotFound, id)
	}
	return l, err
}

func (l *Log) lock() error {
	switch taken, err := tryLock(l.file); {
	case err != nil:
		return fmt.Errorf("cannot lock %s: %w", l.path, err)
	case !taken:
		return fmt.Errorf("%w: %s (close it in the other kicode, or start a new session)", ErrLocked, l.id)
	}
	l.locked = true
	return nil
}

// load reads the header, and the records from the last status on.
func (l *Log) load() error {
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	l.end = info.Size()
	if err := l.loadHeader(); err != nil {
		return err
	}
	c, err := l.dropTornLine()
	if err != nil {
		return err
	}
	if err := c.decodeAhead(); err != nil || len(c.ahead) == 0 {
		return err
	}
	var tail []*record
	for seq := int64(0); seq != firstSeq-1; {
		r, err := c.record(seq)
		if err != nil {
			return err
		}
		tail, seq = append(tail, r), r.Seq-1
		if r.Status != nil {
			break
		}
		l.unsummed = l.end - c.at
	}
	for _, r := range slices.Backward(tail) {
		l.status.apply(r)
	}
	l.last, l.settled = tail[0].Seq, tail[0].Seq
	return nil
}

func (l *Log) loadHeader() error {
	line, err := bufio.NewReaderSize(io.NewSectionReader(l.file, 0, maxHeader), firstRead/2).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	l.start = int64(len(line))
	if !bytes.HasPrefix(line, []byte{'{'}) {
		line = []byte(disk.Text(line))
	}
	var stored header
	// A field of another type does not keep the version from being read.
	switch err := json.Unmarshal(line, &stored); {
	case stored.Version > formatVersion:
		return fmt.Errorf("%s, line 1, has format %d and this kicode reads up to %d; upgrade kicode to open it",
			l.path, stored.Version, formatVersion)
	case err != nil || stored.Version != formatVersion:
		return l.damage(0, errors.New("it is not a session header"))
	case stored.Root != l.header.Root:
		return fmt.Errorf("%s, line 1, belongs to the folder %q; open it from there", l.path, stored.Root)
	}
	l.header = stored
	return nil
}

// dropTornLine leaves out a last line that a crash cut short, and returns a cursor at the end.
func (l *Log) dropTornLine() (*cursor, error) {
	c := l.cursor(l.end)
	if err := c.load(); err != nil || bytes.HasSuffix(bytes.TrimRight(c.unread, " \t\r"), []byte{'\n'}) {
		return c, err
	}
	line, err := c.line()
	if line != nil && !json.Valid(line) {
		l.end = c.at
	}
	return l.cursor(l.end), err
}

// mend makes the file end in a whole line, and stores the reply that was streaming.
func (l *Log) mend() error {
	info, err := l.file.Stat()
	if err == nil && info.Size() > l.end {
		err = l.file.Truncate(l.end)
	}
	var last [1]byte
	if err == nil {
		_, err = l.file.ReadAt(last[:], l.end-1)
	}
	if err == nil && last[0] != '\n' {
		_, err = l.file.WriteAt([]byte{'\n'}, l.end)
		l.end++
	}
	if err != nil {
		return fmt.Errorf("cannot mend the end of the session: %w", err)
	}
	return l.endStream()
}
