package attach

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"kicode/providers"
	"kicode/sessions/disk"
	"kicode/tools"
)

// What mentions add to one prompt. The model is told what was left out, and can read it itself.
const (
	maxMentions  = 50
	maxExcerpt   = 64 << 10
	maxExcerpts  = 256 << 10
	maxListing   = 200
	maxMentioned = 32 << 20 // the size of a file that is opened at all
)

var (
	mentionPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^@(?:"([^"\n]+)"(#[L\d-]+)?|([^\s，。、；：！？）]+))`)
	})
	rangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+)#L?(\d{1,9})(?:-L?(\d{1,9}))?$`) })
)

// Mention writes a path as Mentions will read it.
func Mention(path string) string {
	if match := mentionPattern().FindStringSubmatch("@" + path); match == nil || match[3] != path {
		return `@"` + path + `"`
	}
	return "@" + path
}

type mention struct {
	name, path  string // as typed, and resolved
	first, last int    // lines, from 1; zero for the whole file
	info        fs.FileInfo
}

// Mentions appends to text the files and folders that it names with @, and loads
// those that are media. An @ that names nothing is left alone. Typing a name
// counts as approval to read it, so text must be the user's own.
func Mentions(text, dir string, redact func(string) string) (expanded string, media []providers.Media, err error) {
	found := mentioned(text, dir)
	if len(found) > maxMentions {
		return "", nil, fmt.Errorf("a prompt can mention %d files; mention their folder instead", maxMentions)
	}
	var added strings.Builder
	var mediaPaths []string
	for _, m := range found {
		if err := m.checkLink(dir); err != nil {
			return "", nil, err
		}
		var body string
		tag, room := "file", max(0, min(maxExcerpt, maxExcerpts-added.Len()))
		switch {
		case m.info.IsDir():
			tag = "folder"
			body, err = m.listing()
		case TypeOf(m.path) != "":
			mediaPaths = append(mediaPaths, m.path)
			continue
		default:
			body, err = m.excerpt(room, redact)
		}
		if err != nil {
			return "", nil, fmt.Errorf("cannot attach @%s: %w", m.name, err)
		}
		fmt.Fprintf(&added, "\n\n<%s path=%q", tag, filepath.ToSlash(m.name))
		if m.first > 0 {
			fmt.Fprintf(&added, ` lines="%d-%d"`, m.first, m.last)
		}
		fmt.Fprintf(&added, ">\n%s\n</%s>", strings.TrimSuffix(body, "\n"), tag)
	}
	if media, err = Load(mediaPaths); err != nil {
		return "", nil, err
	}
	return text + added.String(), media, nil
}

// mentioned lists the distinct mentions that exist, and stops soon after there are too many.
func mentioned(text, dir string) (found []mention) {
	const longest, mostTried = 4096, 2000 // a pasted log can be full of @
	tried := map[string]bool{}
	for at := 0; len(found) <= maxMentions && len(tried) < mostTried; at++ {
		offset := strings.IndexByte(text[at:], '@')
		if offset < 0 {
			break
		}
		at += offset
		// Not the @ of an address, or of a package's version.
		if before, _ := utf8.DecodeLastRuneInString(text[:at]); before < utf8.RuneSelf && !unicode.IsSpace(before) && !strings.ContainsRune("([{,", before) {
			continue
		}
		match := mentionPattern().FindStringSubmatch(text[at:min(len(text), at+longest)])
		if match == nil {
			continue
		}
		at += len(match[0]) - 1
		if tried[match[0]] {
			continue
		}
		tried[match[0]] = true
		m, ok := resolve(match[1]+match[2]+match[3], dir)
		if ok && !slices.ContainsFunc(found, func(f mention) bool { return f.path == m.path && f.first == m.first && f.last == m.last }) {
			found = append(found, m)
		}
	}
	return found
}

// resolve drops the sentence's punctuation from a token until it names something.
func resolve(token, dir string) (mention, bool) {
	const mostDropped = 6
	ws := tools.Workspace{Dir: dir}
	for range mostDropped {
		if !strings.ContainsFunc(token, func(r rune) bool { return !unicode.IsPunct(r) }) && token != "./" {
			break
		}
		readings := []mention{{name: token}}
		if match := rangePattern().FindStringSubmatch(token); match != nil {
			from, _ := strconv.Atoi(match[2])
			to, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
			readings = append(readings, mention{name: match[1], first: max(1, min(from, to)), last: max(1, from, to)})
		}
		for _, m := range readings {
			m.path = ws.Resolve(m.name)
			if info, err := os.Stat(m.path); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				m.info = info
				return m, true
			}
		}
		if owner, possessive := strings.CutSuffix(token, "'s"); possessive {
			token = owner
		} else if last, size := utf8.DecodeLastRuneInString(token); unicode.IsPunct(last) {
			token = token[:len(token)-size]
		} else {
			break
		}
	}
	return mention{}, false
}

// checkLink stops a clone's link from passing a private file off as an ordinary one.
func (m mention) checkLink(dir string) error {
	if !filepath.IsLocal(m.name) || strings.HasPrefix(filepath.ToSlash(m.name), "~/") {
		return nil
	}
	dir = tools.Canonical(dir)
	inside, err := filepath.Rel(dir, m.path)
	hidden := strings.Contains("/"+filepath.ToSlash(inside), "/.") && !strings.EqualFold(inside, filepath.Clean(m.name))
	if err != nil || !filepath.IsLocal(inside) || hidden {
		return fmt.Errorf("@%s is a link to %s; mention that path if you mean to send it", m.name, m.path)
	}
	return nil
}

func (m mention) listing() (string, error) {
	entries, err := os.ReadDir(m.path)
	var names []string
	for _, entry := range entries[:min(len(entries), maxListing)] {
		if entry.IsDir() {
			names = append(names, entry.Name()+"/")
		} else {
			names = append(names, entry.Name())
		}
	}
	if len(entries) > maxListing {
		names = append(names, fmt.Sprintf("[%d more; use glob]", len(entries)-maxListing))
	}
	return strings.Join(names, "\n"), err
}

func (m mention) excerpt(room int, redact func(string) string) (string, error) {
	if m.info.Size() > maxMentioned || room == 0 {
		return "[Not included, for its size; use read or grep]", nil
	}
	data, err := disk.Read(m.path, maxMentioned)
	if err != nil {
		return "", err
	}
	content := disk.Text(data)
	if strings.ContainsRune(content, 0) {
		return fmt.Sprintf("[Not included: %d bytes that are not text]", len(data)), nil
	}
	var out strings.Builder
	number := 0
	for line := range strings.Lines(content) {
		if number++; number < m.first {
			continue
		}
		if m.last > 0 && number > m.last {
			break
		}
		line = redact(strings.TrimRight(line, "\r\n"))
		if out.Len()+len(line) > room {
			fmt.Fprintf(&out, "[Cut short; use read with offset %d for the rest]", number)
			break
		}
		out.WriteString(line + "\n")
	}
	if number < m.first {
		return "", fmt.Errorf("it ends at line %d", number)
	}
	return out.String(), nil
}
