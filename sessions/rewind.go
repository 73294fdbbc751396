package sessions

import (
	"errors"
	"fmt"
	"slices"
)

// forkBatch is how many items a fork holds in memory at once.
const forkBatch = 256

// Rewind drops item seq and everything after it from the conversation.
// Restored is what the undo did to files, and comes back from Redoable.
func (l *Log) Rewind(seq int64, restored []FileChange) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ephemeral {
		return errors.New("this run is not recorded, so it cannot be rewound")
	}
	if err := l.find(seq); err != nil {
		return err
	}
	if err := l.endStream(); err != nil {
		return err
	}
	return l.jump(&jump{To: seq - 1, Redo: l.last + 1, Below: l.status.Redo, Restored: restored})
}

// find checks that seq is an item of the conversation, and not one that was rewound.
func (l *Log) find(seq int64) error {
	for r, err := range l.newestFirst(0) {
		if err != nil || r.Seq == seq {
			return err
		}
		if r.Seq < seq {
			break
		}
	}
	return fmt.Errorf("message %d is not in this conversation", seq)
}

func (l *Log) jump(j *jump) error {
	err := l.write(true, &record{Jump: j})
	if err == nil {
		l.settled = l.last
	}
	return err
}

// Redoable reports whether a Rewind can be reversed, and what it did to files.
func (l *Log) Redoable() (restored []FileChange, ok bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rewind, err := l.lastRewind()
	if rewind == nil {
		return nil, false, err
	}
	return rewind.Restored, true, nil
}

// Redo reverses the latest Rewind. Rewinds stack up until a new Prompt is appended.
func (l *Log) Redo() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	rewind, err := l.lastRewind()
	if err != nil {
		return err
	}
	if rewind == nil {
		return errors.New("there is nothing to redo")
	}
	if err := l.endStream(); err != nil {
		return err
	}
	return l.jump(&jump{To: l.status.Redo - 1, Redo: rewind.Below})
}

func (l *Log) lastRewind() (*jump, error) {
	if l.status.Redo == 0 {
		return nil, nil
	}
	r, err := l.after(l.status.Redo).record(l.status.Redo)
	if err != nil {
		return nil, err
	}
	return r.Jump, nil
}

// Fork starts a new session with this one's state and its items before seq (0: all).
// The items get new numbers.
func (l *Log) Fork(before int64) (*Log, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fork := l.store.Create(l.header.Parent)
	if l.ephemeral {
		fork = l.store.Ephemeral()
	}
	fork.status.State = l.status.State
	if before != 0 {
		fork.status.State.Context = 0
	}
	if err := l.copyTo(fork, before); err != nil {
		_ = fork.Close()
		_ = fork.remove()
		return nil, err
	}
	fork.settled = fork.last
	return fork, nil
}

// copyTo walks back once to learn where the batches end, then copies them oldest first.
func (l *Log) copyTo(fork *Log, before int64) error {
	ends, count := []int64{before}, 0
	for r, err := range l.newestFirst(before) {
		if err != nil {
			return err
		}
		if count++; count%forkBatch == 0 && !l.ephemeral {
			ends = append(ends, r.Seq)
		}
	}
	numbers := map[int64]int64{}
	for i, end := range slices.Backward(ends) {
		var batch []*record
		for r, err := range l.newestFirst(end) {
			if err != nil {
				return err
			}
			if i+1 < len(ends) && r.Seq < ends[i+1] {
				break
			}
			batch = append(batch, r)
		}
		slices.Reverse(batch)
		for n, r := range batch {
			numbers[r.Seq] = fork.last + int64(n) + 1
			if err := l.adopt(fork, r, numbers); err != nil {
				return err
			}
		}
		if len(batch) > 0 {
			if err := fork.write(i == 0, batch...); err != nil {
				return err
			}
		}
	}
	return nil
}

// adopt readies a record for fork: its items are renumbered and their media copied.
func (l *Log) adopt(fork *Log, r *record, numbers map[int64]int64) (err error) {
	item := *r.Item
	item.Seq = numbers[r.Seq]
	r.Item, err = fork.storeMedia(l.loadMedia(&item))
	for i := 0; i < len(r.Kept) && err == nil; i++ {
		r.Kept[i].Seq = numbers[r.Kept[i].Seq]
		r.Kept[i].Item, err = fork.storeMedia(l.loadMedia(r.Kept[i].Item))
	}
	return err
}
