package state

import (
	"path/filepath"
	"strings"
	"time"

	"kicode/tools"
	"kicode/tools/plural"
	"kicode/tui/text"
)

// headline returns the start of some words as one short line.
func headline(words string) string {
	const longest = 100
	words = strings.ToValidUTF8(words[:min(len(words), 10*longest)], "")
	return text.Plain(strings.Join(strings.Fields(words), " "), text.Style{}).Truncate(longest).String()
}

// age says how long ago something was, or the date if that is over a month.
func (s *State) age(at time.Time) string {
	const day = 24 * time.Hour
	switch since := s.Now.Sub(at); {
	case s.Now.IsZero(): // a preview has no clock
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return plural.Count(int(since/time.Minute), "minute") + " ago"
	case since < day:
		return plural.Count(int(since/time.Hour), "hour") + " ago"
	case since < 31*day:
		return plural.Count(int(since/day), "day") + " ago"
	}
	return at.In(s.Now.Location()).Format(time.DateOnly)
}

// Shorten returns a path with the user's home folder as a tilde.
func (s *State) Shorten(path string) string {
	if rest, ok := strings.CutPrefix(path, s.UserHome); ok && s.UserHome != "" && (rest == "" || rest[0] == filepath.Separator) {
		return "~" + rest
	}
	return path
}

func (s *State) shortenAll(paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = s.Shorten(path)
	}
	return strings.Join(short, ", ")
}

// relative names a file as briefly as the tab's folder allows.
func (t *Tab) relative(path string) string {
	return strings.ReplaceAll((&tools.Workspace{Dir: t.Status.Dir}).Display(filepath.Clean(path)), "\n", `\n`)
}
