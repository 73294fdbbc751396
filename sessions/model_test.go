package sessions

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// step is an item of the model, and for a compaction what it kept.
type step struct {
	item *Item
	kept []*Item
}

// model is what a log should hold, kept in the plainest way. Its slices are never changed in place.
type model struct {
	steps     []step
	rewound   [][]step
	streaming string
}

func (m *model) add(s step) { m.steps = append(slices.Clip(m.steps), s) }

func (m *model) endStream() {
	if m.streaming != "" {
		m.add(step{item: say(Reply, m.streaming)})
		m.streaming = ""
	}
}

func (m *model) views() (page, history []*Item) {
	for _, s := range m.steps {
		page, history = append(page, s.item), append(history, s.item)
		if s.item.Kind == Summary {
			history = append([]*Item{s.item}, s.kept...)
		}
	}
	return page, history
}

// trial drives a log and its model together.
type trial struct {
	*testing.T
	random *rand.Rand
	log    *Log
	model
	// past is the model as it stood when the log had each length.
	past map[int64]model
}

func (t *trial) act(text string) {
	page := shown(t.log)
	switch n := t.random.IntN(20); {
	case n < 4:
		t.finishStream()
		t.rewound = nil
		t.append(say(Prompt, text))
	case n < 7:
		t.streaming = ""
		t.append(say(Reply, text+strings.Repeat("x", t.random.IntN(2)*t.random.IntN(2<<t.random.IntN(17)))))
	case n < 8:
		t.append(say(Steer, text))
	case n < 10:
		check(t.log.Partial(text, ""))
		t.streaming += text
	case n < 11:
		check(t.log.SetState(State{Model: text}))
		t.log = reopen(t, t.log)
		t.endStream()
		if got := t.log.State().Model; got != text {
			t.Fatalf("the state is %q, want %q", got, text)
		}
	case n < 12:
		history := must(t.log.History())
		kept := history[t.random.IntN(len(history)+1):]
		check(t.log.Compact(say(Summary, text), kept))
		t.add(step{say(Summary, text), kept})
	case n < 15 && len(page) > 0:
		i := len(page) - 1 - t.random.IntN(min(len(page), 4))
		t.finishStream()
		check(t.log.Rewind(page[i].Seq, []FileChange{{Path: fmt.Sprint(len(t.steps))}}))
		t.rewound, t.steps = append(slices.Clip(t.rewound), t.steps), t.steps[:i]
	case n < 18:
		t.redo()
	case n < 19 && len(page) > 1:
		i := 1 + t.random.IntN(len(page)-1)
		fork := must(t.log.Fork(page[i].Seq))
		check(t.log.Close())
		t.log, t.model, t.past = reopen(t, fork), model{steps: t.steps[:i]}, map[int64]model{}
	default:
		t.truncate()
	}
}

func (t *trial) append(item *Item) {
	add(t.log, item)
	t.add(step{item: item})
}

// finishStream takes as a step of its own what Append and Rewind would do first.
func (t *trial) finishStream() {
	check(t.log.endStream())
	t.endStream()
	t.note()
}

func (t *trial) redo() {
	restored, ok, err := t.log.Redoable()
	if check(err); ok != (len(t.rewound) > 0) {
		t.Fatalf("redoable is %v after %d rewinds", ok, len(t.rewound))
	}
	if !ok {
		return
	}
	t.finishStream()
	check(t.log.Redo())
	top := len(t.rewound) - 1
	if t.steps, t.rewound = t.rewound[top], t.rewound[:top]; restored[0].Path != fmt.Sprint(len(t.steps)) {
		t.Fatalf("restored %v for %d steps", restored, len(t.steps))
	}
}

// note remembers the model under the end of the last record that is not a status.
func (t *trial) note() {
	c := t.log.cursor(t.log.end)
	end := t.log.end
	for must(c.record(0)).Status != nil {
		end = c.at
	}
	if _, seen := t.past[end]; !seen {
		t.past[end] = t.model
	}
}

// truncate cuts the log at any byte, as a crash might, and expects every whole record back.
func (t *trial) truncate() {
	check(t.log.Close())
	oldest := t.log.end
	for end := range t.past {
		oldest = min(oldest, end)
	}
	cut := max(oldest-1, t.log.end-t.random.Int64N(1<<t.random.IntN(12)))
	check(os.Truncate(t.log.Path(), cut))
	newest := oldest
	for end := range t.past {
		if end-1 > cut {
			delete(t.past, end)
		} else {
			newest = max(newest, end)
		}
	}
	t.log, t.model = reopen(t, t.log), t.past[newest]
	t.endStream()
}

func (t *trial) compare() {
	page, history := t.views()
	expect(t, must(t.log.History()), texts(history))
	var paged []*Item
	for before, more := int64(0), true; more; {
		items, older, err := t.log.Page(before, 1+t.random.IntN(8))
		check(err)
		if paged, more = append(items, paged...), older; more {
			before = paged[0].Seq
		}
	}
	expect(t, paged, texts(page))
}

func TestALogAgreesWithItsModel(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			run := trial{T: t, random: rand.New(rand.NewPCG(seed, 0)), log: newStore(t).Create(""), past: map[int64]model{}}
			run.append(say(Prompt, "start"))
			for i := range 80 {
				run.note()
				run.act(fmt.Sprint("t", i))
				run.compare()
			}
			check(run.log.Close())
		})
	}
}

func FuzzReader(f *testing.F) {
	sample := must(os.ReadFile(samplePath))
	f.Add(sample)
	f.Add(sample[:len(sample)/2])
	f.Add(bytes.ReplaceAll(sample, []byte(`"to":`), []byte(`"to":9`)))
	s := NewStore(f.TempDir(), sampleRoot)
	path := saved(s, "one").Path()
	id := must(s.List())[0].ID
	f.Fuzz(func(t *testing.T, data []byte) {
		check(os.WriteFile(path, data, 0o600))
		l, err := s.Open(id)
		if err == nil {
			_, _ = l.History()
			_, _, _ = l.Page(7, 100)
			_ = l.Redo()
			check(l.Close())
		}
		whole := data[:bytes.LastIndexByte(data, '\n')+1]
		if !bytes.HasPrefix(must(os.ReadFile(path)), whole) {
			t.Error("a whole line was overwritten")
		}
	})
}
