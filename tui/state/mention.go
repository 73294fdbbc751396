package state

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"kicode/agent/attach"
	"kicode/tui/local"
)

const (
	mostMatches = 50
	// An index of up to fewPaths is searched between one key and the next.
	fewPaths = 4000
	// indexLife is how long an index is trusted, since files also change behind our back.
	indexLife = 30 * time.Second
)

// fileIndex is what @ completes from.
type fileIndex struct {
	dir   string
	paths *local.Paths
	// made is zero once paths is known to be out of date. It serves until the next is ready.
	made               time.Time
	indexing, matching bool

	// matches answer query, in the index named by matched.
	matches []string
	query   string
	matched *local.Paths
}

// mentionAt is the @ word that ends at the caret.
type mentionAt struct {
	from, to     int
	query, lines string // lines is a range, with its #
}

func (s *State) mentionAtCaret() (m mentionAt, ok bool) {
	draft := &s.Tab().Draft
	before := draft.Text()[:draft.Caret()]
	word := strings.TrimLeft(before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):], "([{")
	query, ok := strings.CutPrefix(word, "@")
	if !ok || strings.Contains(query, `"`) || isShell(draft.Text()) || s.Shown() != draft {
		return m, false
	}
	m = mentionAt{from: len(before) - len(word), to: len(before), query: query}
	if path, lines, found := strings.CutLast(query, "#"); found && path != "" && strings.Trim(lines, "L0123456789-") == "" {
		m.query, m.lines = path, "#"+lines
	}
	return m, true
}

func suggestFiles(s *State) (suggestions []Suggestion) {
	m, ok := s.mentionAtCaret()
	if !ok {
		return nil
	}
	s.indexFiles()
	s.Completion.waiting = !s.matchFiles(m.query)
	for _, path := range s.files.matches {
		whole := path == m.query
		suggestion := Suggestion{Label: path, Submits: whole, Accept: func(s *State) {
			// A folder is left open, to go on into it.
			completed := attach.Mention(path) + m.lines
			if whole || !strings.HasSuffix(completed, "/") {
				completed += " "
			}
			s.Tab().Draft.Replace(m.from, m.to, completed)
		}}
		if whole {
			suggestions = slices.Insert(suggestions, 0, suggestion)
		} else {
			suggestions = append(suggestions, suggestion)
		}
	}
	return suggestions
}

// indexFiles has the tab's folder listed, unless that was done lately.
func (s *State) indexFiles() {
	files, dir := &s.files, s.Tab().Status.Dir
	if files.dir != dir {
		*files = fileIndex{dir: dir}
	}
	if files.indexing || !files.made.IsZero() && s.Now.Sub(files.made) < indexLife {
		return
	}
	files.indexing = true
	s.Do(Task{Work: WorkFunc(func(env Env) Then {
		paths, err := local.Index(env.Context, dir)
		return func(s *State) {
			if files.dir != dir {
				return
			}
			if err != nil {
				paths = local.NewPaths(nil)
				s.Refuse("cannot list the files: " + err.Error())
			}
			files.paths, files.made, files.indexing = paths, s.Now, false
			s.suggestAgain()
		}
	})})
}

// matchFiles reports whether the matches answer a query. If not, they are on their way.
func (s *State) matchFiles(query string) bool {
	files, paths := &s.files, s.files.paths
	switch {
	case paths == nil:
		return false
	case files.matched == paths && files.query == query:
		return true
	case paths.Len() <= fewPaths:
		files.matches, files.query, files.matched = paths.Match(query, mostMatches), query, paths
		return true
	case !files.matching:
		// One search runs at a time, and its end starts the next if more has been typed.
		files.matching = true
		s.Do(Task{Work: WorkFunc(func(Env) Then {
			matches := paths.Match(query, mostMatches)
			return func(s *State) {
				files.matching = false
				if m, ok := s.mentionAtCaret(); ok && m.query == query && files.paths == paths {
					files.matches, files.query, files.matched = matches, query, paths
				}
				s.suggestAgain()
			}
		})})
	}
	return false
}
