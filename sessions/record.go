package sessions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"kicode/providers"
)

const (
	formatVersion = 1
	// maxLine fits a 16 MiB prompt twice over, even if every byte needs an escape.
	maxLine = 256 << 20
	// firstSeq follows the header, so that a record's number is its line.
	firstSeq = 2
)

var errLineTooLong = fmt.Errorf("the record is over the limit of %d MiB", maxLine>>20)

// header is the first line of a log.
type header struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	Parent  string `json:"parent,omitempty"`
}

// record is any later line. It holds one of Item, Partial, Jump and Status.
type record struct {
	Seq     int64    `json:"seq"` // first, so that it can be read without decoding the line
	Item    *Item    `json:"item,omitempty"`
	Partial *partial `json:"partial,omitempty"`
	Jump    *jump    `json:"jump,omitempty"`
	Status  *status  `json:"status,omitempty"`
	// Kept, even empty, makes Item a compaction. It holds copies, so nothing older has to be read.
	Kept []keptItem `json:"kept,omitzero"`
}

type keptItem struct {
	Seq  int64 `json:"seq"`
	Item *Item `json:"item"`
}

// partial is a piece of a reply that is still streaming.
type partial struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}

// jump says that the conversation continues from record To. Rewind and Redo write one each.
type jump struct {
	To int64 `json:"to"`
	// Redo is the rewind that can be reversed next; Below is the one beneath this rewind.
	Redo     int64        `json:"redo,omitempty"`
	Below    int64        `json:"below,omitempty"`
	Restored []FileChange `json:"restored,omitempty"`
}

// status sums up every record before it, so that opening and listing read only the tail.
type status struct {
	State   State     `json:"state,omitzero"`
	Updated time.Time `json:"updated,omitzero"`
	Preview string    `json:"preview,omitempty"`
	// Opening is the start of the first prompt, which is record OpeningSeq unless it is Undone.
	Opening    string `json:"opening,omitempty"`
	OpeningSeq int64  `json:"openingSeq,omitempty"`
	Undone     bool   `json:"undone,omitempty"`
	// Streaming is the first partial that no reply has superseded.
	Streaming int64 `json:"streaming,omitempty"`
	Redo      int64 `json:"redo,omitempty"`
}

// apply brings the status up to date with the next record.
func (s *status) apply(r *record) {
	switch {
	case r.Status != nil:
		*s = *r.Status
	case r.Partial != nil:
		s.Streaming = cmp.Or(s.Streaming, r.Seq)
	case r.Jump != nil:
		s.Redo, s.Undone = r.Jump.Redo, r.Jump.To < s.OpeningSeq
	default:
		s.Updated = r.Item.At
		s.Preview = cmp.Or(oneLine(spoken(r.Item), previewLength), s.Preview)
		if r.Item.Kind == Reply {
			s.Streaming = 0
		}
		if r.Item.Kind == Prompt {
			s.Redo = 0
			if s.Opening == "" || s.Undone {
				s.Opening, s.OpeningSeq, s.Undone = oneLine(spoken(r.Item), titleLength), r.Seq, false
			}
		}
	}
}

// encode adds value to lines as one line of JSON.
func encode(lines *bytes.Buffer, value any) error {
	start := lines.Len()
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if lines.Len()-start > maxLine {
		return errLineTooLong
	}
	return nil
}

// decode reads one line. The result shares no memory with it.
func decode(line []byte) (*record, error) {
	r := new(record)
	if providers.Unmarshal(line, r) != nil {
		return nil, errors.New("it is not valid JSON for a record")
	}
	parts := 0
	for _, present := range [...]bool{r.Item != nil, r.Partial != nil, r.Jump != nil, r.Status != nil} {
		if present {
			parts++
		}
	}
	if parts != 1 || r.Seq < firstSeq || r.Kept != nil && r.Item == nil {
		return nil, errors.New("it is not a known kind of record")
	}
	if r.Jump != nil && (r.Jump.To < firstSeq-1 || r.Jump.To >= r.Seq) {
		return nil, errors.New("it does not point to an earlier record")
	}
	if r.Item != nil {
		r.Item.Seq = r.Seq
	}
	for _, kept := range r.Kept {
		if kept.Item == nil {
			return nil, errors.New("a kept item is empty")
		}
		kept.Item.Seq = kept.Seq
	}
	return r, nil
}

type plainChange FileChange

// storedChange spells out a path that is not UTF-8, which a JSON string would alter.
type storedChange struct {
	plainChange
	Bytes []byte `json:"pathBytes,omitempty"`
}

// MarshalJSON keeps the path exact, whatever its encoding.
func (c FileChange) MarshalJSON() ([]byte, error) {
	stored := storedChange{plainChange: plainChange(c)}
	if !utf8.ValidString(c.Path) {
		stored.Bytes = []byte(c.Path)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reverses MarshalJSON.
func (c *FileChange) UnmarshalJSON(data []byte) error {
	var stored storedChange
	err := json.Unmarshal(data, &stored)
	*c = FileChange(stored.plainChange)
	c.Path = cmp.Or(string(stored.Bytes), c.Path)
	return err
}
