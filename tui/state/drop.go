package state

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kicode/agent/attach"
	"kicode/tui/editor"
	"kicode/tui/input"
	"kicode/tui/local"
)

// burstGap is the pause that ends a run of keys which came faster than anyone types.
const burstGap = 50 * time.Millisecond

// intake is what is on its way into the draft, or out of it.
type intake struct {
	burst burst
	// submitted is the draft, while the command that it names runs.
	submitted editor.Draft
	picking   bool // a file dialog is open
}

// burst is the latest keys. A terminal without bracketed paste delivers a drop as such.
type burst struct {
	before editor.Editor
	text   string
	fast   bool
	at     time.Time
}

// due returns when the burst will have ended, or zero if there is none.
func (b *burst) due() time.Time {
	if !b.fast {
		return time.Time{}
	}
	return b.at.Add(burstGap)
}

// typeKey types into a field.
func (s *State) typeKey(field *editor.Editor, key input.Key) {
	if b := &s.intake.burst; field == &s.Tab().Draft {
		// The first key of a burst may come alone, and so look typed.
		if key.Name != "" || s.Now.Sub(b.at) >= burstGap {
			*b = burst{before: *field}
		}
		b.text, b.fast, b.at = b.text+key.Text, key.Name == "", s.Now
		if strings.HasPrefix(key.Text, "/") {
			s.Tab().setAside()
		}
	}
	field.Insert(key.Text)
}

func (s *State) endBurst() {
	b := s.intake.burst
	if s.intake.burst = (burst{}); b.fast {
		s.checkDrop(b.before, b.text)
	}
}

// checkDrop turns text that has just been added to the draft into attachments, if it only names media files.
func (s *State) checkDrop(before editor.Editor, added string) {
	tab := s.Tab()
	// To a command, and after an @, a path is a path.
	word, _, _ := slashWord(before.Text())
	_, command := s.command(word)
	if command && word != "queue" && word != "new" || isShell(before.Text()) ||
		strings.HasSuffix(before.Text()[:before.Caret()], "@") || !strings.ContainsAny(added, `/\.`) {
		return
	}
	dir, after := tab.Status.Dir, tab.Draft.Text()
	s.Do(Await{WorkFunc(func(Env) Then {
		paths, ok := local.Dropped(added, dir)
		if !ok {
			return nil
		}
		media, err := attach.Load(paths)
		return func(s *State) {
			if err != nil {
				tab.Warn(err.Error())
			} else if asText := tab.Draft; asText.Text() == after {
				// Undo brings the path back, for whoever meant it as text.
				tab.Draft.Revert(before)
				if !s.attach(tab, paths, media) {
					tab.Draft = asText
				}
			}
		}
	})})
}

// pasteDraft adds text that may be somebody else's. An @ in it offers no completion,
// and one that reaches for a hidden file or out of the project is folded, where it attaches nothing.
func (s *State) pasteDraft(pasted string) {
	draft := &s.Tab().Draft
	before := *draft
	if draft.Paste(pasted); len(draft.Text())-len(before.Text()) == len(pasted) && reachesOut(pasted) {
		*draft = before
		draft.Place(editor.Folded(pasted))
	}
	if strings.Contains(pasted, "@") {
		s.closeCompletion()
	}
	s.checkDrop(before, pasted)
}

// reachesOut reports whether some words hold, among others, the mention of a path that is absolute or has a part that starts with a dot.
func reachesOut(pasted string) bool {
	words := strings.Fields(pasted)
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		path, mention := strings.CutPrefix(strings.TrimLeft(word, "([{"), "@")
		path = filepath.ToSlash(strings.TrimPrefix(path, `"`))
		return mention && path != "" && (path[0] == '~' || !filepath.IsLocal(path) || strings.Contains("/"+path, "/."))
	})
}
