package sessions

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
)

const (
	firstRead   = 1 << 10
	largestRead = 256 << 10
)

// body is the part of a log file that holds whole records.
type body struct {
	file       *os.File
	path       string
	start, end int64
	last       int64 // the number of the last record
}

// damage names the line that holds offset.
func (b *body) damage(offset int64, why error) error {
	line, buffer := 1, make([]byte, largestRead)
	for before := io.NewSectionReader(b.file, 0, offset); ; {
		n, err := before.Read(buffer)
		line += bytes.Count(buffer[:n], []byte{'\n'})
		if err != nil {
			break
		}
	}
	return fmt.Errorf("%s, line %d, is damaged (%w); repair that line or start a new session", b.path, line, why)
}

// cursor reads lines from the end of a body towards its start.
type cursor struct {
	*body
	offset int64  // where unread begins in the file
	unread []byte // loaded but not yet returned; it is the start of its array
	chunk  int64
	at     int64 // where the line last returned begins
	ahead  []decoded
}

type decoded struct {
	line   []byte
	at     int64
	record *record
	err    error
}

func (b *body) cursor(end int64) *cursor { return &cursor{body: b, offset: end, chunk: firstRead} }

// line returns the previous line that is not blank, or nil. It is valid until the next load.
func (c *cursor) line() ([]byte, error) {
	for {
		newline := bytes.LastIndexByte(c.unread, '\n')
		if newline < 0 && c.offset > c.start {
			if err := c.load(); err != nil {
				return nil, err
			}
			continue
		}
		line := bytes.TrimSpace(c.unread[newline+1:])
		c.at, c.unread = c.offset+int64(newline+1), c.unread[:max(newline, 0)]
		if len(line) > 0 {
			return line, nil
		}
		if newline < 0 {
			return nil, nil
		}
	}
}

// load puts more of the file before unread. Reads double, so a long line costs linear time.
func (c *cursor) load() error {
	held := int64(len(c.unread))
	if held > maxLine {
		return c.damage(c.offset, errLineTooLong)
	}
	n := min(max(c.chunk, held), c.offset-c.start, maxLine+1-held)
	c.chunk = min(c.chunk*4, largestRead)
	buffer := c.unread
	if int64(cap(buffer)) < n+held {
		buffer = make([]byte, 0, n+held+n/4)
	}
	buffer = buffer[:n+held]
	copy(buffer[n:], c.unread)
	c.unread, c.offset = buffer, c.offset-n
	if _, err := c.file.ReadAt(buffer[:n], c.offset); err != nil {
		return fmt.Errorf("cannot read %s: %w", c.path, err)
	}
	return nil
}

// record returns the previous record, which must have the number want unless that is 0.
func (c *cursor) record(want int64) (*record, error) {
	if len(c.ahead) == 0 {
		if err := c.decodeAhead(); err != nil {
			return nil, err
		}
	}
	if len(c.ahead) == 0 {
		return nil, c.damage(c.at, fmt.Errorf("record %d is missing", want))
	}
	next := c.ahead[0]
	c.ahead, c.at = c.ahead[1:], next.at
	if next.err == nil && want != 0 && next.record.Seq != want {
		next.err = fmt.Errorf("it is record %d, where %d belongs", next.record.Seq, want)
	}
	if next.err != nil {
		return nil, c.damage(c.at, next.err)
	}
	return next.record, nil
}

// decodeAhead decodes the previous line. On a long read it decodes all that is loaded, on every core.
func (c *cursor) decodeAhead() error {
	for more := true; more; {
		line, err := c.line()
		if line == nil {
			return err
		}
		c.ahead = append(c.ahead, decoded{line: line, at: c.at})
		// Going past the last whole line would load over the others.
		more = c.chunk == largestRead && bytes.LastIndexByte(bytes.TrimSpace(c.unread), '\n') >= 0
	}
	inParallel(len(c.ahead), func(i int) { c.ahead[i].record, c.ahead[i].err = decode(c.ahead[i].line) })
	return nil
}

// after returns a cursor that reads record seq next. It bisects the file, and
// no offsets are stored, so that a log still works once its line ends are changed.
func (b *body) after(seq int64) *cursor {
	found := b.end
	for low, high := b.start, b.end; low < high && seq < b.last; {
		middle := low + (high-low)/2
		switch offset, number := b.firstBetween(middle, high); {
		case number == 0:
			high = middle
		case number > seq:
			found, high = offset, middle
		default:
			low = offset + 1
		}
	}
	return b.cursor(found)
}

// firstBetween finds the first record that starts in [from, to). The number is 0 if there is none.
func (b *body) firstBetween(from, to int64) (offset, number int64) {
	const numberRoom = 32
	offset = from - 1
	lines := bufio.NewReader(io.NewSectionReader(b.file, offset, b.end-offset))
	for {
		skipped, err := lines.ReadSlice('\n')
		if offset += int64(len(skipped)); offset >= to || len(skipped) == 0 {
			return 0, 0
		}
		if err != nil {
			continue
		}
		start, _ := lines.Peek(numberRoom)
		start, _, _ = bytes.Cut(start, []byte{','})
		digits, ok := bytes.CutPrefix(start, []byte(`{"seq":`))
		if number, err := strconv.ParseInt(string(bytes.TrimSpace(digits)), 10, 64); ok && err == nil {
			return offset, number
		}
	}
}

// conversation yields the items before seq (0: all), newest first, without what was rewound.
func (b *body) conversation(before int64) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		seq := b.last
		if before > 0 {
			seq = min(seq, before-1)
		}
		for c := b.after(seq); seq >= firstSeq; {
			r, err := c.record(seq)
			switch {
			case err != nil:
				yield(nil, err)
				return
			case r.Jump != nil:
				seq, c = r.Jump.To, b.after(r.Jump.To)
			case r.Item != nil && !yield(r, nil):
				return
			default:
				seq--
			}
		}
	}
}
