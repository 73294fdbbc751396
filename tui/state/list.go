package state

import (
	"slices"
	"strings"

	"kicode/tui/editor"
	"kicode/tui/input"
)

// List is the one panel for choosing among rows. Open it with State.Choose.
type List struct {
	Title string
	// Note is a line under the rows, such as "loading…" or why there are none.
	Note string
	// Hint names keys that Keys cannot, at the start of the hint row.
	Hint string
	// Filters are tabs above the rows; Filter is the one in effect.
	Filters []Filter
	Filter  int
	// Keys are extra keys, named in the hint row. They win over editing the search.
	Keys []ListKey

	// OnChoose takes a row. The list has closed by then, unless it Stays.
	OnChoose func(*State, Row)
	Stays    bool
	// OnMove hears of each row that the user brings the cursor to.
	OnMove func(*State, Row)
	// OnSearch, when set, finds the rows for each new query in the list's stead.
	OnSearch func(s *State, query string)
	// Typed, when set, may offer a last row made of the query itself.
	Typed func(query string) (Row, bool)
	// OnClose hears that the list was left without choosing.
	OnClose Then

	Search editor.Editor
	// Lines are what the search and the filter leave. Cursor is one with a Row,
	// if there is any, and Top is the first in view.
	Lines       []ListLine
	Cursor, Top int

	rows     []Row
	haystack []string // of each row, in lower case
	query    string
}

// Row is one thing to choose. Rows of a group must be next to each other.
type Row struct {
	Label, Group string
	// Detail goes at the right; Help goes under the list while the cursor is on the row.
	Detail, Help string
	// Mark goes before the label. The cursor starts on a Current row, which is marked ●.
	Mark    string
	Current bool
	// Disabled says why the row cannot be chosen.
	Disabled string
	// Link is an address that the terminal opens from the label.
	Link string
	// Keywords are searched too, but not shown.
	Keywords string
	// ID lets the cursor stay with a row when the rows are replaced. Value is the owner's.
	ID    string
	Value any
}

// ListLine is a row, a group's heading, or the blank line above one.
type ListLine struct {
	Row     *Row
	Number  int // among the rows shown, from 1
	Heading string
}

// Filter is one tab of a List. Without Keep it shows every row.
type Filter struct {
	Name string
	Keep func(Row) bool
}

// ListKey is an extra key of a List. Run gets the row under the cursor, or the
// zero Row if there is none. Without a Label it is left out of the hints.
type ListKey struct {
	Key, Label string
	Run        func(*State, Row)
}

// Choose opens a list with its first rows.
func (s *State) Choose(list *List, rows []Row) {
	s.ClosePanel()
	s.Panel, list.query = list, list.Search.Text()
	list.setRows(rows)
}

// setRows replaces the rows. The cursor stays on its row, by ID, or else goes to the Current one.
func (l *List) setRows(rows []Row) {
	was, had := l.Selected()
	cursor := l.Cursor
	l.rows, l.haystack = rows, make([]string, len(rows))
	for i, row := range rows {
		l.haystack[i] = strings.ToLower(row.Label + "\n" + row.Group + "\n" + row.Detail + "\n" + row.Keywords)
	}
	l.narrow()
	switch {
	case had && was.ID != "" && l.seek(func(row *Row) bool { return row.ID == was.ID && row.Group == was.Group }):
	case had && was.ID != "" && l.seek(func(row *Row) bool { return row.ID == was.ID }):
	case !had:
		l.seek(func(row *Row) bool { return row.Current })
	default:
		l.step(cursor - l.Cursor)
	}
}

// resetRows is setRows with the cursor placed afresh, on the best match.
func (l *List) resetRows(rows []Row) {
	l.Lines = nil
	l.setRows(rows)
}

// Selected returns the row under the cursor.
func (l *List) Selected() (Row, bool) {
	if l.Cursor < len(l.Lines) {
		return *l.Lines[l.Cursor].Row, true
	}
	return Row{}, false
}

func (l *List) seek(match func(*Row) bool) bool {
	i := slices.IndexFunc(l.Lines, func(line ListLine) bool { return line.Row != nil && match(line.Row) })
	if i >= 0 {
		l.Cursor = i
	}
	return i >= 0
}

// narrow finds the lines to show, and puts the cursor on the first of the rows that fit best.
func (l *List) narrow() {
	var words []string
	if l.OnSearch == nil {
		words = strings.Fields(strings.ToLower(l.query))
	}
	var keep func(Row) bool
	if l.Filter < len(l.Filters) {
		keep = l.Filters[l.Filter].Keep
	}
	l.Lines, l.Cursor = l.Lines[:0], 0
	group, number, best := "", 0, 0
	add := func(row *Row) {
		if row.Group != group {
			if group = row.Group; number > 0 {
				l.Lines = append(l.Lines, ListLine{})
			}
			l.Lines = append(l.Lines, ListLine{Heading: group})
		}
		number++
		l.Lines = append(l.Lines, ListLine{Row: row, Number: number})
	}
	for i := range l.rows {
		if holdsAll(l.haystack[i], words) && (keep == nil || keep(l.rows[i])) {
			add(&l.rows[i])
			if fit := labelFit(l.haystack[i], words); fit > best {
				best, l.Cursor = fit, len(l.Lines)-1
			}
		}
	}
	if query := strings.TrimSpace(l.query); l.Typed != nil && query != "" {
		if row, ok := l.Typed(query); ok {
			add(&row)
		}
	}
	if best == 0 {
		l.seek(func(*Row) bool { return true })
	}
}

func holdsAll(haystack string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(haystack, word) })
}

// labelFit says how well a row's label answers a search of one word: 0 if it does not hold it, and most if it is that word.
func labelFit(haystack string, words []string) int {
	if len(words) != 1 {
		return 0
	}
	label, _, _ := strings.Cut(haystack, "\n")
	switch before, after, found := strings.Cut(label, words[0]); {
	case !found:
		return 0
	case before != "" && before != "/":
		return 1
	case after != "" && after[0] != ' ':
		return 2
	}
	return 3
}

// step moves the cursor by some lines, to a row, and no further than either end.
func (l *List) step(by int) {
	if len(l.Lines) == 0 || by == 0 {
		return
	}
	direction := by / max(by, -by)
	i := min(max(l.Cursor+by, 0), len(l.Lines)-1)
	for l.Lines[i].Row == nil {
		if i == 0 {
			direction = 1
		}
		i += direction
	}
	l.Cursor = i
}

// moving makes a change, and reports it if it leaves the cursor on another row.
func (l *List) moving(s *State, change func()) {
	var was *Row
	if l.Cursor < len(l.Lines) {
		was = l.Lines[l.Cursor].Row
	}
	change()
	if row, ok := l.Selected(); ok && l.OnMove != nil && l.Lines[l.Cursor].Row != was {
		l.OnMove(s, row)
	}
}

// Move takes the cursor some lines down or up.
func (l *List) Move(s *State, by int) { l.moving(s, func() { l.step(by) }) }

// Pick moves the cursor to a line and takes its row.
func (l *List) Pick(s *State, line int) {
	l.Move(s, line-l.Cursor)
	switch row, ok := l.Selected(); {
	case !ok:
	case row.Disabled != "":
		s.Refuse(row.Disabled)
	default:
		if !l.Stays {
			s.Panel = nil
		}
		l.OnChoose(s, row)
	}
}

// SetFilter goes to one of the filter tabs.
func (l *List) SetFilter(s *State, filter int) {
	l.Filter = filter
	l.moving(s, l.narrow)
}

func (l *List) searched(s *State) {
	if query := l.Search.Draft().Expanded(); query != l.query {
		l.query = query
		if l.moving(s, l.narrow); l.OnSearch != nil {
			l.OnSearch(s, query)
		}
	}
}

func (l *List) field() *editor.Editor { return &l.Search }

func (l *List) closed(s *State) { l.OnClose.apply(s) }

func (l *List) key(s *State, key input.Key) bool {
	if i := slices.IndexFunc(l.Keys, func(extra ListKey) bool { return extra.Key == key.Name }); i >= 0 {
		row, _ := l.Selected()
		l.Keys[i].Run(s, row)
		return true
	}
	switch by, n := rowsFor(key.Name, s.Drawn.Body.H), digit(key); {
	case key.Name == "esc":
		s.ClosePanel()
	case key.Name == "enter":
		l.Pick(s, l.Cursor)
	case key.Name == "tab" && len(l.Filters) > 0:
		l.SetFilter(s, circular(l.Filter+1, len(l.Filters)))
	case key.Name == "shift+tab" && len(l.Filters) > 0:
		l.SetFilter(s, circular(l.Filter-1, len(l.Filters)))
	case by != 0:
		l.moving(s, func() {
			was := l.Cursor
			// An arrow at either end goes round to the other.
			if l.step(by); l.Cursor == was && (key.Name == "up" || key.Name == "down") {
				l.step(-by * len(l.Lines))
			}
		})
	case n > 0 && l.Search.Empty():
		if line := slices.IndexFunc(l.Lines, func(line ListLine) bool { return line.Number == n }); line >= 0 {
			l.Move(s, line-l.Cursor)
		}
	default:
		return false
	}
	return true
}

// offerRemoval gives a list a key that removes a row. Ask may refuse, or else
// confirm: put a question, whose removal runs if the very next key is y. That is
// another key, so that holding the first down removes nothing.
func (l *List) offerRemoval(label string, ask func(s *State, row Row, confirm func(s *State, question string, remove Then))) {
	const key = "ctrl+d"
	var asked string // the row's ID
	var agreed Then
	l.Keys = append(l.Keys, ListKey{Key: key, Label: label, Run: func(s *State, row Row) {
		if agreed = nil; row.Value != nil {
			ask(s, row, func(s *State, question string, remove Then) {
				asked, agreed = row.ID, remove
				s.Refuse("press y to " + question)
			})
		}
	}}, ListKey{Key: "y", Run: func(s *State, row Row) {
		if agreed != nil && s.lastKey == key && row.ID == asked {
			agreed(s)
		} else {
			l.Search.Insert("y")
		}
	}})
}
