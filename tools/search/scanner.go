package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	chunkSize = 128 << 10
	// maxLine bounds memory: a longer line is searched in pieces.
	maxLine = 64 << 20
	// SniffSize is how far into a file a NUL makes it binary.
	SniffSize = 64 << 10
)

var errBinary = errors.New("it is a binary file")

// scanner searches one file after another with the same buffers.
type scanner struct {
	query   *Query
	machine *machine
	buffer  []byte
	ahead   []int // where each finder next stops in the chunk

	// Of the file in hand:
	file    File
	room    int // what is left of the budget
	matches int
	number  int // of the line at counted
	counted int // an offset in the chunk
	shown   int // the number of the last line kept
	owed    int // lines of context still to keep after a match
}

func newScanner(query *Query) *scanner {
	return &scanner{
		query: query, machine: newMachine(query.Pattern.prog),
		buffer: make([]byte, chunkSize), ahead: make([]int, len(query.Pattern.finders)),
	}
}

// scan counts the matching lines of a file, and keeps them until they fill room.
func (s *scanner) scan(ctx context.Context, path string, reader io.Reader, room int) error {
	s.file, s.room, s.matches, s.number, s.shown, s.owed = File{Path: path}, room, 0, 1, 0, 0
	filled, err := io.ReadFull(reader, s.buffer[:chunkSize])
	if start := s.buffer[:filled]; filled >= 2 && start[0] >= 0xef {
		reader = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(start)), reader), unicode.BOMOverride(transform.Nop))
		filled, err = io.ReadFull(reader, s.buffer[:chunkSize])
	}
	if bytes.IndexByte(s.buffer[:min(filled, SniffSize)], 0) >= 0 {
		return errBinary
	}
	for from := 0; ctx.Err() == nil; {
		s.counted = from
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.search(ctx, s.buffer[:filled], from)
			return nil
		} else if err != nil {
			return err
		}
		end := bytes.LastIndexByte(s.buffer[:filled], '\n') + 1
		if filled-end >= maxLine {
			end = filled
		}
		end = max(end, from)
		s.search(ctx, s.buffer[:end], from)
		s.countTo(end)
		// The last lines stay, as context for a match at the start of the next chunk.
		keep := max(linesBack(s.buffer, end, s.query.Context), end-maxLine/2)
		filled, from = copy(s.buffer, s.buffer[keep:filled]), end-keep
		want := filled + max(filled, chunkSize/2)
		s.buffer = slices.Grow(s.buffer[:filled], want-filled)[:want]
		var n int
		n, err = io.ReadFull(reader, s.buffer[filled:])
		filled += n
	}
	return ctx.Err()
}

// search goes through whole lines, from the start of one.
func (s *scanner) search(ctx context.Context, chunk []byte, from int) {
	for i := range s.ahead {
		s.ahead[i] = -1
	}
	for {
		start, at, end := s.nextMatch(ctx, chunk, from)
		for ; s.owed > 0 && from < start; s.owed-- {
			from = s.keep(chunk, from, -1)
		}
		if start == len(chunk) {
			return
		}
		s.matches++
		if s.room > 0 {
			for before := linesBack(chunk, start, s.query.Context); before < start; {
				before = s.keep(chunk, before, -1)
			}
			s.keep(chunk, start, at-start)
			s.owed = s.query.Context
		}
		from = end
	}
}

// nextMatch returns the bounds of the next matching line and where its match ends. With none, start is len(chunk).
func (s *scanner) nextMatch(ctx context.Context, chunk []byte, from int) (start, at, end int) {
	for from < len(chunk) {
		start, end = from, len(chunk)
		if len(s.ahead) > 0 {
			for i := range s.ahead {
				if s.ahead[i] < from {
					s.ahead[i] = from + s.query.Pattern.finders[i](chunk[from:])
				}
			}
			if at = slices.Min(s.ahead); at == len(chunk) {
				break
			}
			start, end = lineAround(chunk, from, at)
		}
		if found := s.machine.find(ctx, chunk[start:end]); found >= 0 {
			at = start + found
			start, end = lineAround(chunk, start, at)
			return start, at, end
		}
		from = end
	}
	return len(chunk), 0, 0
}

// keep records the line at start, unless it has been already, and returns where the next starts. For context, at is -1.
func (s *scanner) keep(chunk []byte, start, at int) int {
	_, end := lineAround(chunk, start, start)
	if s.countTo(start); s.number > s.shown && s.room > 0 {
		line := Line{Number: s.number, Text: s.query.Show(chunk[start:end], max(at, 0)), Match: at >= 0}
		s.file.Lines, s.shown = append(s.file.Lines, line), s.number
		s.room -= len(s.file.Path) + len(line.Text) + 1
	}
	return end
}

// countTo makes number that of the line at offset.
func (s *scanner) countTo(offset int) {
	if offset >= s.counted {
		s.number += bytes.Count(s.buffer[s.counted:offset], []byte{'\n'})
	} else {
		s.number -= bytes.Count(s.buffer[offset:s.counted], []byte{'\n'})
	}
	s.counted = offset
}

// lineAround returns the bounds of the line that holds at, which starts no earlier than from.
func lineAround(chunk []byte, from, at int) (start, end int) {
	start = from + bytes.LastIndexByte(chunk[from:at], '\n') + 1
	if n := bytes.IndexByte(chunk[at:], '\n'); n >= 0 {
		return start, at + n + 1
	}
	return start, len(chunk)
}

// linesBack returns the start of the nth line before the one at start.
func linesBack(chunk []byte, start, n int) int {
	for ; n > 0 && start > 0; n-- {
		start = bytes.LastIndexByte(chunk[:start-1], '\n') + 1
	}
	return start
}
