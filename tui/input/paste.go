package input

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"kicode/tui/text"
)

const (
	typingGap  = 10 * time.Millisecond  // keys closer than this were not typed
	pasteGap   = 50 * time.Millisecond  // the pause that ends a paste without markers
	pasteStall = 500 * time.Millisecond // the pause within which fast text still continues such a paste
	longRun    = 16                     // characters after which a burst may pause as a paste does
	maxTyped   = 256                    // bytes of one-line text in a read that still count as keys

	breaks   = "\r\n\t"
	pasteEnd = "\x1b[201~"
)

func typeable(b byte) bool { return b >= ' ' && b != 0x7f || b == '\r' || b == '\n' || b == '\t' }

func (p *Parser) burstGap() time.Duration {
	if p.run >= longRun {
		return pasteGap
	}
	return typingGap
}

// stepText takes a run of text. It leaves at once as keys, unless Enter or Tab
// is inside it or straight after it: then it may be a paste that had no markers.
func (p *Parser) stepText(data []byte) int {
	size := 0
	for size < len(data) && typeable(data[size]) {
		size++
	}
	run := data[:size]
	if size == len(data) {
		run, p.partial = cutPartial(run)
	}
	words := bytes.TrimRight(run, breaks)
	p.run += utf8.RuneCount(words)
	burst, endsInBreak := p.run > 1, len(words) < len(run)
	if len(p.paste) > 0 || len(run) > maxTyped || burst && endsInBreak || bytes.ContainsAny(words, breaks) {
		p.paste = append(p.paste, run...)
		return size
	}
	for _, r := range string(run) {
		event := character(r, 0)
		if key, ok := event.(Key); ok && burst {
			event = Key{Text: key.Text}
		}
		p.finish(event)
	}
	if endsInBreak {
		p.run = 0
	}
	return size
}

// cutPartial splits off a copy of an unfinished last character.
func cutPartial(run []byte) (whole, partial []byte) {
	for i := len(run) - 1; i >= max(0, len(run)-utf8.UTFMax); i-- {
		if utf8.RuneStart(run[i]) {
			if !utf8.FullRune(run[i:]) {
				return run[:i], bytes.Clone(run[i:])
			}
			break
		}
	}
	return run, nil
}

func (p *Parser) stepPaste(data []byte) int {
	// Taking one sequence at a time keeps many pastes in one read linear.
	if tilde := bytes.IndexByte(data, '~'); tilde >= 0 {
		data = data[:tilde+1]
	}
	var ended bool
	if p.paste, ended = bytes.CutSuffix(append(p.paste, data...), []byte(pasteEnd)); ended {
		// An empty paste is how some terminals report a picture on the clipboard.
		p.endPaste()
	}
	return len(data)
}

func (p *Parser) endPaste() {
	p.finish(NewPaste(string(p.paste)))
	p.paste, p.run = nil, 0
}

// endBurst ends text that came without markers. One line and then Enter or Tab
// is what scripts, slow links and fast typists send, so that last key is a key.
func (p *Parser) endBurst() {
	if len(p.paste) == 0 {
		return
	}
	end := len(p.paste) - 1
	last := rune(p.paste[end])
	if bytes.ContainsAny(p.paste[:end], "\r\n") || p.last.Sub(p.linesAt) < pasteStall {
		p.linesAt = p.last
	} else if last == '\r' || last == '\t' {
		if p.paste = p.paste[:end]; end > 0 {
			p.endPaste()
		}
		p.paste, p.run = nil, 0
		p.finish(character(last, 0))
		return
	}
	p.endPaste()
}

// NewPaste returns outside text as a Paste: LF line ends, tabs kept, and no
// other controls.
func NewPaste(s string) Paste {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	parts := strings.Split(s, "\t")
	for i, part := range parts {
		parts[i] = text.Clean(part)
	}
	return Paste{strings.Join(parts, "\t")}
}
