package sessions

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Info describes a session in a list. Its texts are single lines, safe to print.
type Info struct {
	ID      string
	Title   string // the name that it was given, else its first prompt
	Preview string // the last thing said, or the words that a search found
	Updated time.Time
}

type listed struct {
	Info
	parent string
	damage error // why it cannot be read; Updated is then its file's

	size     int64
	modified time.Time
}

// List returns the workspace's sessions, newest first, without subagents' and unreadable ones.
func (s *Store) List() ([]Info, error) {
	all, err := s.scan()
	var infos []Info
	for _, session := range all {
		if session.parent == "" && session.damage == nil {
			infos = append(infos, session.Info)
		}
	}
	return infos, err
}

// Latest is the first session of List, if there is one.
type Latest struct {
	ID string
	// PassedOver says why a log that is newer still cannot be read.
	PassedOver error
}

// Latest finds the session to continue.
func (s *Store) Latest() (latest Latest, err error) {
	all, err := s.scan()
	for _, session := range all {
		if session.damage != nil {
			latest.PassedOver = cmp.Or(latest.PassedOver, session.damage)
		} else if session.parent == "" {
			latest.ID = session.ID
			break
		}
	}
	return latest, err
}

// scan describes every log, newest first.
func (s *Store) scan() ([]listed, error) {
	_, folder := s.place()
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := make([]listed, len(entries))
	inParallel(len(entries), func(i int) {
		if id, ok := strings.CutSuffix(entries[i].Name(), extension); ok {
			if file, err := entries[i].Info(); err == nil {
				all[i] = s.describe(id, file)
			}
		}
	})
	all = slices.DeleteFunc(all, func(session listed) bool { return session.ID == "" })
	slices.SortFunc(all, func(a, b listed) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

// describe reads the two ends of a log, unless its file is as it was the last time.
func (s *Store) describe(id string, file fs.FileInfo) listed {
	if known, ok := s.described.Load(id); ok {
		if last := known.(listed); last.size == file.Size() && last.modified.Equal(file.ModTime()) {
			return last
		}
	}
	l, err := s.Peek(id)
	if errors.Is(err, ErrNotFound) {
		return listed{}
	} else if err != nil {
		return listed{ID: id, Updated: file.ModTime(), damage: err}
	}
	defer l.Close()
	title := oneLine(cmp.Or(l.status.State.Title, l.status.Opening), titleLength)
	session := listed{Info: Info{id, title, oneLine(l.status.Preview, previewLength), l.status.Updated},
		parent: l.header.Parent, size: file.Size(), modified: file.ModTime()}
	s.described.Store(id, session)
	return session
}

// Search lists the sessions whose title, or one of whose prompts or replies,
// has every word of query, in any case.
func (s *Store) Search(ctx context.Context, query string) ([]Info, error) {
	infos, err := s.List()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(query))
	inParallel(len(infos), func(i int) {
		if ctx.Err() != nil || hasAll(infos[i].Title, words) {
			return
		}
		if infos[i].Preview = s.passage(ctx, infos[i].ID, words); infos[i].Preview == "" {
			infos[i].ID = ""
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return slices.DeleteFunc(infos, func(info Info) bool { return info.ID == "" }), nil
}

// passage quotes the latest message of a session that has all the words.
func (s *Store) passage(ctx context.Context, id string, words []string) string {
	l, err := s.Peek(id)
	if err != nil {
		return ""
	}
	defer l.Close()
	for r, err := range l.newestFirst(0) {
		if err != nil || ctx.Err() != nil {
			break
		}
		if text := spoken(r.Item); hasAll(text, words) {
			return around(text, words[0])
		}
	}
	return ""
}

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// inParallel runs work for each of n jobs. A single job needs no goroutine.
func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	worker := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			work(i - 1)
		}
	}
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
}
