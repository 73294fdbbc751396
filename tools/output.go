package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"kicode/sessions/disk"
)

// maxSaved is the most bytes of one long output that are kept on disk.
const maxSaved = 32 << 20

// Cap redacts text and fits it into limit bytes. What is too long keeps both
// ends, and the whole is saved where the model can read it.
func (w *Workspace) Cap(text string, limit int) string {
	if len(text) <= limit {
		if whole := validText(w.Keys.Redact(text)); len(whole) <= limit {
			return whole
		}
	}
	output := w.NewOutput(limit)
	output.write(text)
	return output.Close()
}

// Output collects a stream of any length, in bounded memory, into a result
// of at most its limit. It is safe for concurrent use.
type Output struct {
	ws    *Workspace
	limit int

	mu         sync.Mutex
	held       string // could be the start of a key
	head, tail []byte // head stops at limit bytes; tail has at least the last limit
	size       int64
	newlines   int
	file       *os.File
	saved      int64
	saveErr    error
	closed     bool
	result     string
}

// NewOutput starts an Output whose result has at most limit bytes.
func (w *Workspace) NewOutput(limit int) *Output {
	return &Output{ws: w, limit: max(limit, 0)}
}

// Write never fails, so that a full disk cannot end a command. What comes after Close is dropped.
func (o *Output) Write(p []byte) (int, error) {
	o.write(string(p))
	return len(p), nil
}

func (o *Output) write(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	// With a NUL in it, read would refuse the saved file as binary.
	text = o.ws.Keys.Redact(o.held + strings.ReplaceAll(text, "\x00", "␀"))
	settled := len(text) - o.ws.Keys.Unfinished(text)
	o.held = text[settled:]
	o.keep(text[:settled])
}

func (o *Output) keep(text string) {
	o.size += int64(len(text))
	o.newlines += strings.Count(text, "\n")
	if o.size > int64(o.limit) {
		o.save(text)
	}
	o.head = append(o.head, text[:min(len(text), o.limit-len(o.head))]...)
	if len(o.tail) > 2*o.limit {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-o.limit:]...)
	}
	o.tail = append(o.tail, text[max(len(text)-o.limit, 0):]...)
}

// save appends to the file, which starts as what head holds so far.
func (o *Output) save(text string) {
	if o.file == nil && o.saveErr == nil {
		if o.saveErr = os.MkdirAll(o.ws.OutputDir, disk.PrivateDir); o.saveErr == nil {
			o.file, o.saveErr = os.CreateTemp(o.ws.OutputDir, "output-*.txt")
		}
		text = string(o.head) + text
	}
	if o.saveErr == nil && o.saved < maxSaved {
		var n int
		n, o.saveErr = o.file.WriteString(text[:min(int64(len(text)), maxSaved-o.saved)])
		o.saved += int64(n)
	}
}

// Close ends the stream and returns the result, which is valid UTF-8.
func (o *Output) Close() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return o.result
	}
	o.closed = true
	o.keep(o.held)
	o.result = validText(string(o.head))
	if o.size > int64(o.limit) || len(o.result) > o.limit {
		o.save("")
		o.result = o.bothEnds()
	}
	if o.file != nil {
		_ = o.file.Close()
	}
	return o.result
}

// bothEnds gives most of the room to the end, where a command's verdict is.
func (o *Output) bothEnds() string {
	note := func(from, to int) string {
		return fmt.Sprintf("[Cut: lines %d-%d are left out, of %s in all. %s]\n", from, to, byteSize(o.size), o.whereabouts())
	}
	room := max(o.limit-len(note(o.newlines+1, o.newlines+1))-1, 0)
	head, tail := firstBytes(o.result, room/3), lastBytes(validText(string(o.tail)), room-room/3)
	if end := strings.LastIndexByte(head, '\n'); end >= len(head)/2 {
		head = head[:end+1]
	}
	last := o.newlines + 1 - strings.Count(tail, "\n")
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	cut := note(strings.Count(head, "\n")+1, last)
	return firstBytes(strings.TrimSuffix(head, "\n")+"\n"+cut+tail, o.limit)
}

func (o *Output) whereabouts() string {
	if o.saveErr != nil {
		return fmt.Sprintf("They could not be saved (%v); ask for less.", o.saveErr)
	}
	what := "all of it"
	if o.saved < o.size {
		what = "the first " + byteSize(o.saved)
	}
	return fmt.Sprintf("Use read or grep for %s: %s", what, filepath.ToSlash(o.file.Name()))
}

func validText(text string) string {
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}

// firstBytes returns at most n bytes from the start of text, in whole characters.
func firstBytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:max(n, 0)]
}

// lastBytes returns at most n bytes from the end of text, in whole characters.
func lastBytes(text string, n int) string {
	start := max(len(text)-n, 0)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

func byteSize(n int64) string {
	switch {
	case n >= 1<<20:
		return strings.Replace(fmt.Sprintf("%.1f MiB", float64(n)/(1<<20)), ".0", "", 1)
	case n >= 10<<10:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
