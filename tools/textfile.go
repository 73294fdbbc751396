package tools

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"kicode/tools/search"
)

// maxEditable is the largest file that write and edit will change.
const maxEditable = 64 << 20

// textFile is a file's content, and how to save other content in the same form.
type textFile struct {
	exists bool
	raw    []byte
	// text has the file's own line ends and any bytes that are not UTF-8, but no byte order mark.
	text     string
	mark     string
	encoding encoding.Encoding
}

// loadText reads a file that is to be changed.
func loadText(path string) (textFile, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return textFile{}, err
	case info.IsDir():
		return textFile{}, errors.New("it is a folder; name a file")
	case !info.Mode().IsRegular():
		return textFile{}, errSpecialFile
	case info.Mode().Perm()&0o222 == 0:
		return textFile{}, errors.New("the file is read-only; ask the user whether it should be changed")
	case info.Size() > maxEditable:
		return textFile{}, fmt.Errorf("it has %s, and the limit for changes is %s; use a command", byteSize(info.Size()), byteSize(maxEditable))
	}
	file := textFile{exists: true, encoding: encoding.Nop}
	if file.raw, err = os.ReadFile(path); err != nil {
		return textFile{}, err
	}
	for mark, form := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(file.raw, []byte(mark)) {
			file.mark, file.encoding = mark, form
		}
	}
	text, _ := file.encoding.NewDecoder().Bytes(file.raw[len(file.mark):])
	file.text = string(text)
	if bytes.IndexByte(text[:min(len(text), search.SniffSize)], 0) >= 0 || !bytes.Equal(file.encode(file.text), file.raw) {
		return textFile{}, errors.New("it is a binary file, which changing as text would damage; use a command")
	}
	return file, nil
}

func (f textFile) encode(text string) []byte {
	if !f.exists {
		return []byte(text)
	}
	// These encoders replace what they cannot write, and never fail.
	data, _ := f.encoding.NewEncoder().Bytes([]byte(text))
	return append([]byte(f.mark), data...)
}

// withLF is text as the model knows it.
func withLF(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// lineEnd returns what ends the first line of text: CRLF, LF or nothing.
func lineEnd(text string) string {
	switch i := strings.IndexByte(text, '\n'); {
	case i < 0:
		return ""
	case i > 0 && text[i-1] == '\r':
		return "\r\n"
	}
	return "\n"
}

// withLineEnds gives text, which has LF, the line ends of the original that it
// replaces. Where those are mixed, each line takes that of its counterpart.
func withLineEnds(text, original string) string {
	switch strings.Count(original, "\r\n") {
	case 0:
		return text
	case strings.Count(original, "\n"):
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	ends, lines := splitLines(original), splitLines(text)
	end := lineEnd(original)
	for i, from := range counterparts(splitLines(withLF(original)), lines) {
		if own := lineEnd(ends[from]); own != "" {
			end = own
		}
		lines[i] = strings.Replace(lines[i], "\n", end, 1)
	}
	return strings.Join(lines, "")
}

// counterparts gives, for each line of b, the line of a that it is, replaces or follows. A has at least one.
func counterparts(a, b []string) []int {
	from := make([]int, 0, len(b))
	next := 0
	for _, change := range changedLines(a, b) {
		for ; next < change.Start; next++ {
			from = append(from, next)
		}
		for i := range change.ReplEnd - change.ReplStart {
			from = append(from, max(min(change.Start+i, change.End-1), 0))
		}
		next = change.End
	}
	for ; next < len(a); next++ {
		from = append(from, next)
	}
	return from
}
