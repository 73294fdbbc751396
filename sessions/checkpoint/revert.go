package checkpoint

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kicode/sessions"
	"kicode/sessions/disk"
)

// Report is the outcome of a Revert.
type Report struct {
	// Applied is what the revert did, so that reverting it is an exact redo.
	Applied []sessions.FileChange
	// Files is sorted by path. A folder is there only if nothing inside it is.
	Files []FileReport
}

// FileReport is what a revert did to one file: Deleted if it removed it, and so on.
type FileReport struct {
	Path           string // absolute
	Status         Status
	Added, Removed int
	Why            string // for Left
}

// step takes one path from one state to another, unless err says why not.
type step struct {
	path          string
	from, now, to sessions.FileState
	merged        bool
	err           error
}

// Revert takes back changes, which are oldest first. What was changed since is
// merged, or else the file is left. Every file is stored before any is touched,
// and after an error none has been.
func (s *Store) Revert(changes []sessions.FileChange) (Report, error) {
	if len(changes) == 0 {
		return Report{}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var steps []*step
	var contents *library
	err := s.use(func() (err error) {
		contents = s.library()
		steps, err = s.plan(ByPath(changes), contents)
		return err
	})
	if err != nil {
		return Report{}, err
	}
	// The checks before each write store something only for a file that is then left.
	defer func() { _ = s.blobs.commit() }()
	// Things go deepest first and come shallowest first. A folder's mode is
	// last, since it may forbid the rest.
	for _, st := range slices.Backward(steps) {
		if st.now != absent && (st.to == absent || st.to.Mode.Type() != st.now.Mode.Type() || st.to.Mode&fs.ModeSymlink != 0) {
			s.advance(st, absent, func() error { return os.Remove(st.path) })
		}
	}
	for _, st := range steps {
		if st.to != absent && !st.now.Mode.IsDir() {
			s.advance(st, st.to, func() error { return create(st.path, st.to, contents) })
		}
	}
	for _, st := range slices.Backward(steps) {
		if st.err == nil && st.to.Mode.IsDir() && inPlace(st.path) {
			if st.err = os.Chmod(st.path, st.to.Mode); st.err == nil {
				st.now = st.to
			}
		}
	}
	report := summarize(steps, contents)
	for _, span := range s.open {
		span.disown(report.Applied, true)
	}
	return report, nil
}

// plan stores each file as it is, and works out what it should become. The steps are sorted by path.
func (s *Store) plan(files map[string][]sessions.FileChange, contents *library) ([]*step, error) {
	steps := map[string]*step{}
	for path, changes := range files {
		now, err := s.look(path)
		if err != nil {
			return nil, err
		}
		st := &step{path: path, from: now, now: now}
		if st.to, st.merged, st.err = contents.unwind(now, changes); st.err == nil && st.to == now {
			continue
		}
		steps[path] = st
		if !covered(now) {
			st.err = errUncovered
		}
		var data []byte
		if st.err == nil {
			data, st.err = contents.read(st.to)
		}
		if st.err == nil && st.to.Hash != "" {
			// A redo will need it, and it is safe from eviction meanwhile.
			if _, st.err = s.keep(data); st.err != nil && !errors.Is(st.err, errUncovered) {
				return nil, st.err
			}
		}
		clear(contents.merged)
	}
	for _, st := range slices.Collect(maps.Values(steps)) {
		for dir := filepath.Dir(st.path); st.err == nil && st.to != absent && steps[dir] == nil; dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			steps[dir] = &step{path: dir, to: sessions.FileState{Mode: fs.ModeDir | 0o755}}
		}
	}
	var sorted []*step
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		sorted = append(sorted, steps[path])
	}
	return sorted, nil
}

// advance runs write, which leads to the state next, if the path is still as the plan found it.
func (s *Store) advance(st *step, next sessions.FileState, write func() error) {
	if st.err != nil {
		return
	}
	switch now, err := s.look(st.path); {
	case !inPlace(st.path):
		st.err = errors.New("a folder above it has become a link")
	case err != nil || now != st.now:
		st.err = errors.New("it is being changed")
	default:
		if st.err = write(); st.err == nil {
			st.now = next
		}
	}
}

// create puts state at path, where there is a regular file or nothing.
func create(path string, state sessions.FileState, contents *library) error {
	data, err := contents.read(state)
	switch {
	case err != nil:
		return err
	case state.Mode.IsDir():
		return os.Mkdir(path, disk.PrivateDir)
	case state.Mode&fs.ModeSymlink != 0:
		return os.Symlink(string(data), path)
	}
	if err := disk.Replace(path, data, state.Mode); err != nil {
		return err
	}
	// The bytes are back, which counts even on a file system that has no modes.
	_ = os.Chmod(path, state.Mode)
	return nil
}

func summarize(steps []*step, contents *library) (report Report) {
	spokenFor := map[string]bool{} // folders with something reported inside
	for _, st := range slices.Backward(steps) {
		if st.now != st.from {
			report.Applied = append(report.Applied, sessions.FileChange{Path: st.path, Before: st.from, After: st.now})
		}
		spokenFor[filepath.Dir(st.path)] = true
		if spokenFor[st.path] && st.from.Hash == "" && st.to.Hash == "" {
			continue
		}
		file := FileReport{Path: st.path, Status: Left}
		if st.err != nil {
			file.Why = reason(st.err)
		} else {
			diff := contents.diff(st.path, st.from, st.now)
			if file.Status, file.Added, file.Removed = diff.Status, diff.Added, diff.Removed; st.merged {
				file.Status = Merged
			}
		}
		report.Files = append(report.Files, file)
	}
	slices.Reverse(report.Applied)
	slices.Reverse(report.Files)
	return report
}

// reason leaves out the path, which the report has.
func reason(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}
