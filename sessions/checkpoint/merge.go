package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"kicode/sessions"
	"kicode/tools"
)

var errConflict = errors.New("the same part of it has been changed since")

// ByPath groups changes by file, and joins those that follow on from each other.
func ByPath(changes []sessions.FileChange) map[string][]sessions.FileChange {
	files := map[string][]sessions.FileChange{}
	for _, change := range changes {
		list := files[change.Path]
		if last := len(list) - 1; last >= 0 && list[last].After == change.Before {
			change.Before, list = list[last].Before, list[:last]
		}
		if change.Before != change.After {
			list = append(list, change)
		}
		if files[change.Path] = list; len(list) == 0 {
			delete(files, change.Path)
		}
	}
	return files
}

// unwind returns what state would be without changes, and whether that took a merge.
func (l *library) unwind(state sessions.FileState, changes []sessions.FileChange) (_ sessions.FileState, merged bool, err error) {
	if state == changes[0].Before && len(changes) == 1 {
		return state, false, nil
	}
	for _, change := range slices.Backward(changes) {
		switch {
		case state == change.After || state == change.Before:
			state = change.Before
		case state == absent:
			return state, false, errors.New("it has been deleted since")
		case change.After == absent:
			return state, false, errors.New("it has been made again since")
		case !isFile(state) || !isFile(change.Before) || !isFile(change.After):
			return state, false, errors.New("it has been changed since")
		default:
			if state, err = l.merge(change.After, state, change.Before); err != nil {
				return state, false, err
			}
			merged = true
		}
	}
	return state, merged, nil
}

// merge joins two files that both descend from base. Where both changed the mode, ours stands.
func (l *library) merge(base, ours, theirs sessions.FileState) (sessions.FileState, error) {
	if ours.Mode == base.Mode {
		ours.Mode = theirs.Mode
	}
	if ours.Hash == base.Hash {
		ours.Hash = theirs.Hash
	}
	if theirs.Hash == base.Hash || theirs.Hash == ours.Hash {
		return ours, nil
	}
	var texts [3]string
	for i, state := range [...]sessions.FileState{base, ours, theirs} {
		data, err := l.read(state)
		if err != nil {
			return ours, err
		}
		if isBinary(data) {
			return ours, errors.New("it has been changed since, and is not text that can be merged")
		}
		texts[i] = string(data)
	}
	data, err := mergeLines(texts[0], texts[1], texts[2])
	sum := sha256.Sum256(data)
	if ours.Hash = hex.EncodeToString(sum[:]); err == nil {
		l.merged[ours.Hash] = data
	}
	return ours, err
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// hunk replaces the lines [from, to) of a base with text.
type hunk struct {
	from, to int
	text     string
}

// mergeLines applies both sides' changes to base. As in git, changes that overlap or touch conflict.
func mergeLines(base, ours, theirs string) ([]byte, error) {
	all := append(hunks(base, ours), hunks(base, theirs)...)
	slices.SortFunc(all, func(a, b hunk) int { return cmp.Compare(a.from, b.from) })
	lines := slices.Collect(strings.Lines(base))
	var merged []byte
	next := 0
	for i, h := range slices.Compact(all) {
		if i > 0 && h.from <= next {
			return nil, errConflict
		}
		merged = append(append(merged, strings.Join(lines[next:h.from], "")...), h.text...)
		next = h.to
	}
	return append(merged, strings.Join(lines[next:], "")...), nil
}

// hunks reads the changed blocks out of the diff that the user is shown.
func hunks(base, changed string) (all []hunk) {
	unified, _, _ := tools.Diff(base, changed)
	lines := slices.Collect(strings.Lines(changed))
	at, shift, added := 0, 0, 0 // the line of base, how far changed is ahead of it, and the lines of the open hunk
	finish := func() {
		if added > 0 {
			all[len(all)-1].text, added = strings.Join(lines[at+shift-added:at+shift], ""), 0
		}
	}
	for line := range strings.Lines(unified) {
		switch line[0] {
		case '@':
			finish()
			start, count, _ := strings.Cut(strings.Fields(line)[1][1:], ",")
			if at, _ = strconv.Atoi(start); count != "0" {
				at--
			}
		case ' ':
			finish()
			at++
		case '-', '+':
			if len(all) == 0 || all[len(all)-1].to != at {
				all = append(all, hunk{from: at, to: at})
			}
			if line[0] == '+' {
				shift, added = shift+1, added+1
			} else {
				at, shift = at+1, shift-1
				all[len(all)-1].to = at
			}
		}
	}
	finish()
	return all
}
