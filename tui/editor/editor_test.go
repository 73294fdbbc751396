package editor

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// from returns an editor on a text in which | stands for the caret.
func from(marked string) *Editor {
	e := &Editor{}
	e.SetText(strings.Replace(marked, "|", "", 1))
	e.caret = strings.Index(marked, "|")
	return e
}

func (e *Editor) marked() string { return e.text[:e.caret] + "|" + e.text[e.caret:] }

func TestActions(t *testing.T) {
	for _, c := range []struct {
		before  string
		actions []Action
		after   string
	}{
		{"a👩‍👩‍👧|", []Action{Backspace}, "a|"},
		{"|e\u0301🇫🇷x", []Action{Right, Delete}, "e\u0301|x"},
		{"a\n|b", []Action{Left}, "a|\nb"},
		{"|", []Action{Left, Right, Backspace, Delete, WordLeft, DeleteToEnd, DeleteToStart}, "|"},
		{"open src/größe.go  |", []Action{DeleteWordLeft, WordLeft}, "open src/|größe."},
		{"|one, two", []Action{WordRight, DeleteWordRight}, "one|"},
		{"a\nb|c\nd", []Action{DeleteToStart, DeleteToStart}, "a|c\nd"},
		{"a\nb|c\nd", []Action{DeleteToEnd, DeleteToEnd}, "a\nb|d"},
		{"x\nab |cd", []Action{DeleteToEnd, LineStart, Yank, LineEnd}, "x\ncdab |"},
		{"ab|", []Action{Backspace, Backspace, Undo, Undo, Redo}, "a|"},
	} {
		e := from(c.before)
		for _, action := range c.actions {
			e.Do(action)
		}
		if got := e.marked(); got != c.after {
			t.Errorf("%q after %v: got %q, want %q", c.before, c.actions, got, c.after)
		}
	}
}

func TestUndoTakesBackAWord(t *testing.T) {
	var e Editor
	for _, r := range "one two" {
		e.Insert(string(r))
	}
	if e.Do(Undo); e.Text() != "one " {
		t.Errorf("got %q", e.Text())
	}
}

func TestALongPasteIsOneCharacter(t *testing.T) {
	pasted := strings.Repeat("\tline\n", 200)
	e := from("see | now")
	e.Paste(pasted)
	e.Place(Placeholder{Label: "[Image #1]", Payload: 1})
	if got := e.marked(); got != "see [Pasted 200 lines][Image #1]| now" {
		t.Fatalf("got %q", got)
	}
	e.Do(Left)
	e.Do(Backspace)
	if d := e.Draft(); d.Shown() != "see [Image #1] now" || len(d.Placeholders()) != 1 || d.Placeholders()[0].Payload != 1 {
		t.Errorf("got %+v", d)
	}
	if e.Do(Undo); e.Draft().Expanded() != "see "+pasted+" now" {
		t.Errorf("got %q", e.Draft().Expanded())
	}
}

func TestLayoutWrapsByWordAndKeepsTheColumn(t *testing.T) {
	e := from("hello wide 漢字漢字漢字\n\nabcd|")
	var rows []string
	for _, row := range e.Layout(11, 9).Rows {
		rows = append(rows, row.String())
	}
	if want := []string{"hello wide ", "漢字漢字漢", "字", "", "abcd"}; !slices.Equal(rows, want) {
		t.Errorf("got %q", rows)
	}
	for e.MoveRows(-1, 11) {
		if e.Layout(11, 1).Y != 0 {
			t.Error("the caret left the view")
		}
	}
	if !strings.HasPrefix(e.marked(), "hell|o") {
		t.Errorf("got %q", e.marked())
	}
}

func TestMaskedHidesTheRest(t *testing.T) {
	if got := from("/key sé|c").Masked(5).marked(); got != "/key ••|•" {
		t.Errorf("got %q", got)
	}
}

func TestAnyEditsKeepPlaceholdersWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", " ", "\n", "漢", "\t", "word ", "👍🏽", "\u0301"}
	var e Editor
	for range 5000 {
		width := 5 + random.IntN(20)
		switch n := random.IntN(10); {
		case n < 4:
			e.Insert(pieces[random.IntN(len(pieces))])
		case n == 4:
			e.Place(Placeholder{Label: "[p]"})
		case n == 5:
			e.MoveRows(random.IntN(2)*2-1, width)
		default:
			e.Do(Action(random.IntN(int(Redo) + 1)))
		}
		if strings.Count(e.text, "[") != len(e.marks) || strings.ContainsAny(e.Draft().Expanded(), "[p]") {
			t.Fatalf("%q has marks %v", e.text, e.marks)
		}
		if layout := e.Layout(width, 3); layout.X >= width || layout.Y >= len(layout.Rows) {
			t.Fatalf("%q at width %d: %+v", e.marked(), width, layout)
		}
	}
}

func TestWeaveUndoesSpelt(t *testing.T) {
	label := func(p Placeholder) string { return p.Label }
	first, second := Placeholder{Label: "[1]", Text: "one"}, Placeholder{Label: "[2]", Text: "two"}
	draft := Weave("/new  [2] and [1] [1] [1] ", []Placeholder{first, {Label: "[gone]"}, second, first}, label)
	if got := draft.AfterWord().Expanded(); got != "two and one one [1]" {
		t.Errorf("got %q", got)
	}
}

func TestUndoKeepsTheLatestStepsAtLittleCost(t *testing.T) {
	var e Editor
	if allocs := testing.AllocsPerRun(1000, func() { e.Insert(" ") }); allocs > 3 {
		t.Errorf("a key takes %v allocations", allocs)
	}
	typed := len(e.Text())
	for range typed {
		e.Do(Undo)
	}
	if undone := typed - len(e.Text()); undone < undoDepth || undone > 2*undoDepth {
		t.Errorf("%d steps were undone", undone)
	}
}

func FuzzTheCaretStaysInView(f *testing.F) {
	f.Add("漢字 👨\u200d👩 e\u0301\t🇯🇵\n\ufe0f long words", []byte{15, 16, 0, 6, 17, 3, 13, 18}, 5)
	f.Fuzz(func(t *testing.T, typed string, steps []byte, width int) {
		var e Editor
		width, typed = width&31+1, strings.ToValidUTF8(typed, "")
		for _, step := range steps[:min(len(steps), 30)] {
			switch action := Action(step) % (Redo + 5); action {
			case Redo + 1, Redo + 2:
				e.Paste(typed)
			case Redo + 3, Redo + 4:
				e.MoveRows(int(step%2)*2-1, width)
			default:
				e.Do(action)
			}
			if l := e.Layout(width, 3); l.X >= width || l.Y < 0 || l.Y >= len(l.Rows) || !utf8.ValidString(e.Text()[:e.Caret()]) {
				t.Fatalf("caret %d of %q is at %d,%d", e.Caret(), e.Text(), l.X, l.Y)
			}
		}
	})
}
