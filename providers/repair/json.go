package repair

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

const maxDepth = 100

var errCut = errors.New("the text stops before it is complete")

// mend reads one value of sloppy JSON from the start of text and returns it as
// strict JSON. It changes notation only: a value that is not closed is an error.
func mend(text string) (value []byte, rest string, err error) {
	m := mender{rest: text}
	if err := m.value(0); err != nil {
		return nil, "", err
	}
	return m.out, m.rest, nil
}

type mender struct {
	rest string
	out  []byte
}

// peek skips space and comments, and returns the next byte, or zero at the end.
func (m *mender) peek() byte {
	for {
		m.rest = strings.TrimLeft(m.rest, " \t\r\n")
		switch {
		case m.rest == "":
			return 0
		case strings.HasPrefix(m.rest, "//"):
			_, m.rest, _ = strings.Cut(m.rest, "\n")
		case strings.HasPrefix(m.rest, "/*"):
			_, m.rest, _ = strings.Cut(m.rest[2:], "*/")
		default:
			return m.rest[0]
		}
	}
}

func (m *mender) copyByte() {
	m.out, m.rest = append(m.out, m.rest[0]), m.rest[1:]
}

func (m *mender) unexpected() error {
	if m.rest == "" {
		return errCut
	}
	return fmt.Errorf("unexpected text at %.20q", m.rest)
}

func (m *mender) value(depth int) error {
	if depth > maxDepth {
		return errors.New("it is nested too deeply")
	}
	switch m.peek() {
	case '{':
		return m.list('}', func() error { return m.member(depth) })
	case '[':
		return m.list(']', func() error { return m.value(depth + 1) })
	case '"', '\'':
		return m.quoted()
	}
	word := m.word()
	literal := word
	switch word {
	case "True", "False":
		literal = strings.ToLower(word)
	case "None", "undefined":
		literal = "null"
	}
	if !json.Valid([]byte(literal)) {
		return m.unexpected()
	}
	m.out, m.rest = append(m.out, literal...), m.rest[len(word):]
	return nil
}

func (m *mender) list(end byte, item func() error) error {
	m.copyByte()
	for m.peek() != end {
		if err := item(); err != nil {
			return err
		}
		if m.peek() == ',' {
			m.copyByte()
		} else if m.peek() != end {
			return m.unexpected()
		}
	}
	m.out = bytes.TrimSuffix(m.out, []byte(","))
	m.copyByte()
	return nil
}

func (m *mender) member(depth int) error {
	if next := m.peek(); next == '"' || next == '\'' {
		if err := m.quoted(); err != nil {
			return err
		}
	} else if word := m.word(); word != "" {
		m.out, m.rest = append(m.out, quote(word)...), m.rest[len(word):]
	} else {
		return m.unexpected()
	}
	if m.peek() != ':' {
		return m.unexpected()
	}
	m.copyByte()
	return m.value(depth + 1)
}

func (m *mender) word() string {
	after := strings.TrimLeftFunc(m.rest, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+.$", r)
	})
	return m.rest[:len(m.rest)-len(after)]
}

func (m *mender) quoted() error {
	text, mark := m.rest, m.rest[:1]
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(text, triple) {
		mark = triple
	}
	m.out = append(m.out, '"')
	for i := len(mark); i < len(text); i++ {
		switch c, after := text[i], text[i+1:]; {
		case strings.HasPrefix(text[i:], mark):
			m.out, m.rest = append(m.out, '"'), text[i+len(mark):]
			return nil
		case c == '\\' && mark[0] == '\'' && strings.HasPrefix(after, "'"):
			m.out = append(m.out, '\'')
			i++
		case c == '\\' && startsEscape(after):
			m.out = append(m.out, c, after[0])
			i++
		case c == '\\', c == '"': // a lone backslash, as in the pattern \d+, stands for itself
			m.out = append(m.out, '\\', c)
		case c < ' ':
			escaped := quote(string(c))
			m.out = append(m.out, escaped[1:len(escaped)-1]...)
		default:
			m.out = append(m.out, c)
		}
	}
	return errCut
}

func startsEscape(text string) bool {
	if len(text) >= 5 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}

// quote returns text as a JSON string, without the HTML escapes that a model would read back.
func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 is replaced
	return quoted
}
