package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kicode/tools/plural"
	"kicode/tools/search"
)

const (
	pageLines = 2000
	// lineBytes is where a line is cut, unless it is asked for alone.
	lineBytes = 4000
)

type readArgs struct {
	Path   string `json:"path" alias:"file_path file filename target_file absolute_path"`
	Offset int    `json:"offset,omitempty" alias:"start_line line_start start line" doc:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" alias:"lines num_lines max_lines count"`
}

// Read is the tool that shows a page of a text file, an image or a folder.
func Read(ws *Workspace) Tool {
	return Define("read", "Read a text file (numbered lines), an image or a folder.", func(args readArgs) (*Action, error) {
		if args.Offset < 0 || args.Limit < 0 {
			return nil, errors.New("offset and limit cannot be negative; the first line is 1")
		}
		path := ws.locate(args.Path)
		return &Action{
			Kind: KindRead, Title: ws.Display(path), Reads: []string{path}, Concurrent: true,
			Run: func(ctx context.Context, run Runtime) (Result, error) {
				page := page{first: max(args.Offset, 1), count: cmp.Or(args.Limit, pageLines), out: newListing(run.Limit)}
				result, err := ws.read(ctx, path, page)
				if err != nil {
					return Result{}, ws.explain(path, err)
				}
				return result, nil
			},
		}, nil
	}).Named("read_file", "view", "view_file", "open_file", "cat", "ls", "list", "list_dir", "list_directory").AsCore()
}

// page is the part of a file or folder that was asked for.
type page struct {
	first, count int
	out          *listing
}

func (p page) wants(number int) bool {
	return number >= p.first && number-p.first < p.count && !p.out.full
}

// finish says what is left. Unless isTotal, there are more than known.
func (p page) finish(noun string, known int, isTotal bool) (Result, error) {
	last := p.first + p.out.lines - 1
	switch {
	case known == 0:
		p.out.note("It is empty.")
	case p.first > known:
		return Result{}, fmt.Errorf("offset %d is past the end; it has %s", p.first, plural.Count(known, noun))
	case !isTotal:
		p.out.note("Showing %d-%d of a very large file. For more, use offset=%d.", p.first, last, last+1)
	case last < known:
		p.out.note("Showing %d-%d of %s. For more, use offset=%d.", p.first, last, plural.Count(known, noun), last+1)
	}
	return Result{Text: p.out.String(), Outcome: plural.Count(p.out.lines, noun)}, nil
}

// readers are reused because a buffer is many times the size of most files.
var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, search.SniffSize) }}

var errSpecialFile = errors.New("it is a device, pipe or socket, not a file")

func (w *Workspace) read(ctx context.Context, path string, p page) (Result, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Result{}, err
	case info.IsDir():
		return readFolder(path, p)
	case !info.Mode().IsRegular():
		return Result{}, errSpecialFile
	}
	file, err := os.Open(path)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	if kind := imageType(file); kind != "" {
		return readImage(path, kind)
	}
	// A file too large to edit needs no digest, and so is read no further than the page.
	digest, editable := sha256.New(), info.Size() <= maxEditable
	var source io.Reader = file
	if editable {
		source = io.TeeReader(file, digest)
	}
	lines := readers.Get().(*bufio.Reader)
	defer readers.Put(lines)
	lines.Reset(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	if start, _ := lines.Peek(search.SniffSize); bytes.IndexByte(start, 0) >= 0 {
		return Result{}, fmt.Errorf("it is a binary file (%s), not text or an image; examine it with a command", byteSize(info.Size()))
	}
	known, isTotal, err := w.readLines(ctx, lines, p, editable)
	if err != nil {
		return Result{}, err
	}
	result, err := p.finish("line", known, isTotal)
	if err == nil && editable {
		w.MarkSeen(path, [sha256.Size]byte(digest.Sum(nil)))
	}
	return result, err
}

// readLines fills the page, and returns how many lines it passed and whether those are all.
func (w *Workspace) readLines(ctx context.Context, lines *bufio.Reader, p page, toEnd bool) (known int, isTotal bool, err error) {
	width := p.out.room - noteRoom/4
	if p.count > 1 {
		width = min(width, lineBytes)
	}
	valid := true
	for !isTotal && (toEnd || known < p.first || p.wants(known+1)) {
		start, err := lines.ReadSlice('\n')
		size, shown, wanted := len(start), "", p.wants(known+1)
		if wanted {
			shown = w.Keys.Redact(strings.TrimSuffix(strings.TrimSuffix(string(start), "\n"), "\r"))
		}
		for errors.Is(err, bufio.ErrBufferFull) && ctx.Err() == nil {
			start, err = lines.ReadSlice('\n')
			size += len(start)
		}
		if isTotal = errors.Is(err, io.EOF); err != nil && !isTotal || ctx.Err() != nil {
			return 0, false, cmp.Or(ctx.Err(), err)
		}
		if size > 0 {
			known++
		}
		if size > 0 && wanted {
			valid = valid && utf8.ValidString(firstBytes(shown, width))
			p.out.add(strconv.Itoa(known) + "\t" + w.fitLine(shown, size, width))
		}
	}
	if !valid {
		p.out.note("The file is not UTF-8: %c stands for bytes that an edit must leave alone.", utf8.RuneError)
	}
	return known, isTotal, nil
}

// fitLine cuts the redacted start of a line of size bytes down to width.
func (w *Workspace) fitLine(start string, size, width int) string {
	partial := size >= search.SniffSize
	if partial {
		start = start[:len(start)-w.Keys.Unfinished(start)]
	}
	if start = validText(start); len(start) <= width && !partial {
		return start
	}
	advice := "grep can show other parts"
	if width == lineBytes {
		advice = "read it with limit=1 for more"
	}
	return fmt.Sprintf("%s… [cut: the line has %s; %s]", firstBytes(start, width), byteSize(int64(size)), advice)
}

func readFolder(path string, p page) (Result, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return Result{}, err
	}
	for i, entry := range entries {
		if p.wants(i + 1) {
			p.out.add(listedName(entry.Name(), entry.IsDir()))
		}
	}
	return p.finish("item", len(entries), true)
}

func listedName(path string, isDir bool) string {
	if isDir {
		return path + "/"
	}
	return path
}
