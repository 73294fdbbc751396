package tui

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"kicode/sessions/disk"
)

const (
	storedVersion = 1
	// maxEntries and maxEntry keep a list small enough to rewrite at every prompt.
	maxEntries = 500
	maxEntry   = 16 << 10
)

// storedList is a file of the latest few strings of some kind, shared by every kicode of the user's.
type storedList string

func promptHistory(home string) storedList { return storedList(filepath.Join(home, "history.json")) }

func closedTabs(home string) storedList { return storedList(filepath.Join(home, "closed-tabs.json")) }

type listFile struct {
	Version int      `json:"version"`
	Entries []string `json:"entries"` // oldest first
}

func (l storedList) decode(data []byte) ([]string, error) {
	var file listFile
	if len(data) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(disk.Text(data)), &file); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); mend it or delete it", l, err)
	}
	if file.Version > storedVersion {
		return nil, fmt.Errorf("%s is from a newer kicode, and is left as it is", l)
	}
	return file.Entries, nil
}

func (l storedList) read() ([]string, error) {
	const escapedSize = len(`\u0000`)
	data, err := disk.Read(string(l), int64(escapedSize*maxEntries*maxEntry))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return l.decode(data)
}

// add makes an entry the latest. One that is too long is not kept.
func (l storedList) add(entry string) error {
	if len(entry) > maxEntry {
		return nil
	}
	return l.replace(entry, entry)
}

// remove takes an entry out, and writes nothing if it is not there.
func (l storedList) remove(entry string) error {
	if entries, err := l.read(); !slices.Contains(entries, entry) {
		return err
	}
	return l.replace(entry)
}

func (l storedList) replace(entry string, latest ...string) error {
	return disk.Update(string(l), func(old []byte) ([]byte, error) {
		entries, err := l.decode(old)
		if err != nil {
			return nil, err
		}
		entries = append(slices.DeleteFunc(entries, func(e string) bool { return e == entry }), latest...)
		return json.MarshalIndent(listFile{storedVersion, entries[max(0, len(entries)-maxEntries):]}, "", " ")
	})
}
