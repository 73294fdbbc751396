package input

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	esc = 0x1b

	escapeWait  = 50 * time.Millisecond // until a lone ESC is the key
	reportWait  = time.Second           // until half a sequence is given up
	markerWait  = 5 * time.Second       // until a paste's end marker counts as lost
	maxSequence = 256                   // bytes kept of a sequence; none that we know is longer
)

type state uint8

const (
	ground  state = iota
	escaped       // after ESC
	inCSI
	inSS3
	inString // OSC, DCS, APC, PM or SOS
	inX10    // the three bytes of an old mouse report
	inPaste
)

// Parser decodes a terminal's input, however it is split across reads. The
// zero value is ready. When Deadline passes with no input, call Expire.
type Parser struct {
	state    state
	sequence []byte // what has followed the ESC
	doubled  bool   // another ESC came before it: Alt, or the Esc key
	closing  bool   // a string's last byte was ESC
	partial  []byte // the start of a UTF-8 character
	paste    []byte
	run      int       // characters in the present burst
	last     time.Time // of the latest input
	loneAt   time.Time // when an ESC was last taken for the key
	lone     string    // the byte, if any, that was taken with it for an Alt chord
	linesAt  time.Time // when a paste of several lines without markers last ended
	events   []Event
}

// Feed decodes bytes that arrived at now.
func (p *Parser) Feed(data []byte, now time.Time) []Event {
	if len(data) == 0 {
		return nil
	}
	p.expire(now)
	// Ctrl+C on its own is a way out of a paste whose end marker was lost.
	if p.state == inPaste && string(data) == "\x03" && now.Sub(p.last) > reportWait/2 {
		p.endPaste()
	}
	if now.Sub(p.last) > p.burstGap() {
		p.run = 0
	}
	if p.state == ground && now.Sub(p.loneAt) < reportWait && reportTail(p.lone+string(data)) {
		p.state, data = escaped, append([]byte(p.lone), data...)
	}
	p.last, p.loneAt = now, time.Time{}
	if len(p.partial) > 0 {
		data, p.partial = append(p.partial, data...), nil
	}
	for len(data) > 0 {
		data = data[p.step(data):]
	}
	return p.take()
}

// Deadline returns when Expire is due. It is false while nothing is held.
func (p *Parser) Deadline() (time.Time, bool) {
	switch {
	case p.state == inPaste:
		return p.last.Add(markerWait), true
	case p.state == ground && len(p.paste) > 0:
		return p.last.Add(pasteGap), true
	case p.state == ground:
		return time.Time{}, false
	case p.state == inCSI, len(p.sequence) > 1:
		return p.last.Add(reportWait), true
	}
	return p.last.Add(escapeWait), true
}

// Expire returns what was held for input that has not come by now.
func (p *Parser) Expire(now time.Time) []Event {
	p.expire(now)
	return p.take()
}

func (p *Parser) expire(now time.Time) {
	deadline, held := p.Deadline()
	if !held || now.Before(deadline) {
		return
	}
	switch {
	case p.state == ground:
		p.endBurst()
	case p.state == inPaste:
		p.endPaste()
	case p.state == escaped:
		p.finish(Key{Name: "esc"})
		p.lone, p.loneAt = "", now
	case len(p.sequence) == 1:
		p.lone, p.loneAt = string(p.sequence), now
		p.finish(character(rune(p.sequence[0]), alt))
	default:
		p.finish(nil)
	}
}

// reportTail recognises the rest of a report whose ESC a slow link sent ahead.
func reportTail(data string) bool {
	for _, start := range [...]string{"[A", "[B", "[C", "[D", "[I", "[O", "[<", "[?", "[200~", "[1;", "[6;", "]1", "P>"} {
		if strings.HasPrefix(data, start) {
			return true
		}
	}
	return false
}

func (p *Parser) take() []Event {
	events := p.events
	p.events = nil
	return events
}

// finish ends a sequence with its event, which is nil for one we do not know.
func (p *Parser) finish(event Event) {
	if p.doubled {
		p.events = append(p.events, Key{Name: "esc"})
	}
	if event != nil {
		p.events = append(p.events, event)
	}
	p.state, p.sequence, p.doubled, p.closing = ground, p.sequence[:0], false, false
}

// step consumes the start of data and returns its size, which is 0 when a
// change of state leaves the first byte to be read again.
func (p *Parser) step(data []byte) int {
	switch p.state {
	case ground:
		return p.stepGround(data)
	case escaped:
		return p.stepEscaped(data)
	case inPaste:
		return p.stepPaste(data)
	case inString:
		return p.stepString(data[0])
	case inX10:
		if p.keep(data[0]); len(p.sequence) == len("[Mbxy") {
			p.finish(x10Mouse(p.sequence[2:]))
		}
		return 1
	}
	return p.stepControl(data[0])
}

func (p *Parser) keep(b byte) {
	if len(p.sequence) < maxSequence {
		p.sequence = append(p.sequence, b)
	}
}

func (p *Parser) stepGround(data []byte) int {
	if typeable(data[0]) {
		return p.stepText(data)
	}
	p.endBurst()
	p.run = 0
	if data[0] == esc {
		p.state = escaped
	} else {
		p.finish(character(rune(data[0]), 0))
	}
	return 1
}

func (p *Parser) stepEscaped(data []byte) int {
	switch data[0] {
	case '[':
		p.state = inCSI
	case 'O':
		p.state = inSS3
	case ']', 'P', '_', '^', 'X':
		p.state = inString
	case esc:
		if p.doubled {
			p.events = append(p.events, Key{Name: "esc"})
		}
		p.doubled = true
		return 1
	default:
		if !utf8.FullRune(data) {
			p.partial = bytes.Clone(data)
			return len(data)
		}
		r, size := utf8.DecodeRune(data)
		p.finish(character(r, alt))
		return size
	}
	p.keep(data[0])
	return 1
}

// stepControl takes one byte of a CSI or SS3 sequence.
func (p *Parser) stepControl(b byte) int {
	if b < ' ' || b > '~' {
		p.finish(nil)
		return 0
	}
	p.keep(b)
	switch sequence := string(p.sequence); {
	case b < '@', sequence == "[[": // the latter starts a Linux console function key
	case sequence == "[M":
		p.state = inX10
	case sequence == "[200~":
		p.finish(nil)
		p.state = inPaste
	default:
		event := decodeControl(sequence, 0)
		if _, isKey := event.(Key); isKey && p.doubled && b != 'u' {
			event, p.doubled = decodeControl(sequence, alt), false
		}
		p.finish(event)
	}
	return 1
}

func (p *Parser) stepString(b byte) int {
	switch {
	case p.closing && b == '\\', !p.closing && b == '\a':
		p.finish(decodeString(string(p.sequence)))
	case p.closing:
		p.finish(nil)
		p.state = escaped
		return 0
	case b == esc:
		p.closing = true
	case b < ' ': // a key such as Ctrl+C must work even after a broken report
		p.finish(nil)
		return 0
	default:
		p.keep(b)
	}
	return 1
}
