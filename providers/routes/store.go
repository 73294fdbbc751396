package routes

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"kicode/providers"
	"kicode/sessions/disk"
)

const (
	version = 1
	maxFile = 16 << 20
	// writeDelay gathers the changes of a busy turn into one write.
	writeDelay = time.Second
)

var errNewer = errors.New("written by a newer kicode")

// file is the stored form of routes.json.
type file struct {
	Version int               `json:"version"`
	Routes  map[string]record `json:"routes"`
}

// store is routes.json as this process sees it. Changes are kept as functions
// and replayed on the file under its lock, so processes never undo each other's.
type store struct {
	path    string
	writing sync.Mutex

	mu       sync.Mutex
	records  map[string]record
	read     fs.FileInfo // the file that records came from
	pending  []func(map[string]record)
	inFlight bool // the file may already hold some of pending
	timer    *time.Timer
}

// parse starts afresh from a damaged file: nothing in it is the user's work.
func parse(data []byte) (map[string]record, error) {
	var stored file
	err := json.Unmarshal([]byte(disk.Text(data)), &stored)
	switch {
	case stored.Version > version:
		return map[string]record{}, errNewer
	case err != nil || stored.Routes == nil:
		return map[string]record{}, nil
	}
	maps.DeleteFunc(stored.Routes, func(_ string, r record) bool { return time.Since(r.Touched) > recordLifetime })
	return stored.Routes, nil
}

// refresh takes in what other processes have written. The caller holds mu.
func (s *store) refresh() {
	if s.records == nil {
		s.records = map[string]record{}
	}
	info, err := os.Stat(s.path)
	if err != nil || s.inFlight || s.read != nil && info.ModTime().Equal(s.read.ModTime()) && info.Size() == s.read.Size() {
		return
	}
	s.read = info
	data, _ := disk.Read(s.path, maxFile)
	records, err := parse(data)
	if err != nil {
		return
	}
	for _, change := range s.pending {
		change(records)
	}
	s.records = records
}

func (s *store) all() map[string]record {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return maps.Clone(s.records)
}

// get returns a route's record, less the limits that another key ran into.
func (s *store) get(route providers.Route) record {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	return s.records[route.ID()].under(account(route.Key))
}

func (r record) under(account string) record {
	if r.Account != account {
		r.Account, r.Failure, r.Quota = account, failure{}, quota{}
	}
	return r
}

// change alters a route's record at once in memory, and soon on disk.
func (s *store) change(route providers.Route, alter func(*record)) {
	id, owner, now := route.ID(), account(route.Key), time.Now()
	apply := func(records map[string]record) {
		r := records[id].under(owner)
		r.Model, r.Host, r.Touched = route.Model, route.Host(), now
		alter(&r)
		records[id] = r
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	apply(s.records)
	s.pending = append(s.pending, apply)
	if s.timer == nil {
		// A file that cannot be written costs only what the next run would have known.
		s.timer = time.AfterFunc(writeDelay, func() { _ = s.flush() })
	}
}

func (s *store) flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	changes := slices.Clone(s.pending)
	s.inFlight = len(changes) > 0
	s.mu.Unlock()
	if len(changes) == 0 {
		return nil
	}

	err := disk.Update(s.path, func(old []byte) ([]byte, error) {
		records, err := parse(old)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			change(records)
		}
		return json.MarshalIndent(file{version, records}, "", "  ")
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending, s.inFlight = s.pending[len(changes):], false
	if errors.Is(err, errNewer) {
		return nil
	}
	return err
}
