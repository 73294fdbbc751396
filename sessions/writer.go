package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"kicode/sessions/disk"
)

// statusEvery bounds how far back from the end a reader has to look for a status.
const statusEvery = 32 << 10

// write numbers and appends records: all of them, or none. A record with a
// Status only asks for one, which is then filled in.
func (l *Log) write(sync bool, records ...*record) error {
	switch {
	case l.closed:
		return fmt.Errorf("session %s is closed", l.id)
	case l.readOnly:
		return fmt.Errorf("session %s is open for reading only", l.id)
	case l.ephemeral:
		l.remember(records)
		return nil
	}
	var lines bytes.Buffer
	if l.file == nil {
		if err := encode(&lines, l.header); err != nil {
			return err
		}
		l.start = int64(lines.Len())
	}
	next, seq, unsummed := l.status, l.last, l.unsummed
	for i := 0; i < len(records); i++ {
		r, before := records[i], lines.Len()
		seq++
		if r.Seq = seq; r.Status != nil {
			*r.Status = next
		}
		if err := encode(&lines, r); err != nil {
			return fmt.Errorf("cannot save the session: %w", err)
		}
		next.apply(r)
		if unsummed += int64(lines.Len() - before); r.Status != nil {
			unsummed = 0
		}
		if i == len(records)-1 && r.Status == nil && (unsummed > statusEvery || l.file == nil) {
			records = append(records, statusRecord())
		}
	}
	if err := l.extend(lines.Bytes(), sync); err != nil {
		return fmt.Errorf("cannot save the session: %w", err)
	}
	l.status, l.last, l.unsummed, l.written = next, seq, unsummed, true
	return nil
}

func statusRecord() *record { return &record{Status: new(status)} }

// extend adds lines to the file, or leaves it as it was.
func (l *Log) extend(lines []byte, sync bool) error {
	if l.file == nil {
		return l.create(bytes.NewReader(lines))
	}
	if err := l.verify(); err != nil {
		return err
	}
	_, err := l.file.WriteAt(lines, l.end)
	if err == nil && sync {
		err = l.file.Sync()
	}
	if err != nil {
		l.torn = l.file.Truncate(l.end) != nil
		return err
	}
	l.end += int64(len(lines))
	return nil
}

// verify checks that the path still names the file as we left it, and brings back one that was deleted.
func (l *Log) verify() error {
	if l.torn {
		if err := l.file.Truncate(l.end); err != nil {
			return err
		}
		l.torn = false
	}
	named, err := os.Stat(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return l.create(io.NewSectionReader(l.file, 0, l.end))
	}
	if err != nil {
		return err
	}
	held, err := l.file.Stat()
	if err == nil && (!os.SameFile(named, held) || held.Size() != l.end) {
		err = fmt.Errorf("another program changed %s; close the session and open it again", l.path)
	}
	return err
}

// create makes the log's file, locked and synced, and lets go of any earlier one.
func (l *Log) create(content io.Reader) error {
	folder := filepath.Dir(l.path)
	if err := os.MkdirAll(folder, disk.PrivateDir); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, disk.PrivateFile)
	if err != nil {
		return err
	}
	old, size := l.file, int64(0)
	l.file = file
	if err = l.lock(); err == nil {
		size, err = io.Copy(file, content)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		l.file, l.locked = old, old != nil
		return errors.Join(err, file.Close(), os.Remove(l.path))
	}
	if old != nil {
		_ = old.Close()
	}
	l.end = size
	// The name must outlive a power cut too. Windows cannot sync a folder, and has no need to.
	if dir, err := os.Open(folder); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}
