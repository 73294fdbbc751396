package repair

import (
	"strings"

	"kicode/providers"
)

const (
	space = " \t\r\n"
	// maxUndecided bounds the text that is held, and read again, before it is known to open a call.
	maxUndecided = 256
	// maxTries bounds the attempts that may each read to the end of a reply, as from a model stuck in a loop.
	maxTries = 16
)

// textFilter passes text on until it may be a call.
type textFilter struct {
	tools   []providers.ToolSpec
	emit    func(providers.Delta)
	held    strings.Builder
	holding bool // held opens a call, so only the end of the reply can settle it
	place   place
}

func (f *textFilter) add(text string) {
	if f.holding {
		f.held.WriteString(text)
		return
	}
	text = f.held.String() + text
	f.held.Reset()
	at, verdict := f.find(text)
	if !f.place.begun && at <= maxUndecided { // blank lines before a call are not worth printing
		at, f.place = 0, place{}
	}
	f.say(text[:at])
	f.held.WriteString(text[at:])
	f.holding = verdict == yes
}

func (f *textFilter) say(text string) {
	if text != "" {
		f.emit(providers.Delta{Kind: providers.DeltaText, Text: text})
	}
}

// find moves to where a call may open in text, or else to its end.
func (f *textFilter) find(text string) (int, verdict) {
	for i := range len(text) {
		c := text[i]
		if (c == '<' || c == '[' || c == '{' && !f.place.begun) && !f.place.quoted() {
			if verdict := opensCall(text[i:], f.place.worded, f.tools); verdict != no {
				return i, verdict
			}
		}
		f.place.pass(c)
	}
	return len(text), no
}

// end emits the held text that is prose, and returns the calls that end the reply and their length in bytes.
func (f *textFilter) end() ([]providers.Call, int) {
	text := f.held.String()
	for at, tries := 0, 0; at < len(text) && tries < maxTries; tries++ {
		skipped, verdict := f.find(text[at:])
		if at += skipped; verdict != yes {
			break
		}
		calls, prose := parseCalls(text[at:], f.tools)
		if len(calls) > 0 && prose == "" {
			if !f.place.begun {
				at = 0
			}
			f.say(text[:at])
			return calls, len(text) - at
		}
		for next := max(at+1, len(text)-len(prose)); at < next; at++ {
			f.place.pass(text[at])
		}
	}
	f.say(text)
	return nil, 0
}

// place follows Markdown far enough to tell whether the next byte is quoted.
type place struct {
	begun  bool // the reply has more than space
	worded bool // and so has this line
	indent int
	aside  bool // this line is a block quote
	last   byte
	run    marks // the backticks or tildes just passed
	code   marks // those that opened the code we are in
}

type marks struct {
	char    byte
	count   int
	leading bool // first on their line
}

func (m marks) fence() bool { return m.count >= 3 && m.leading }

func (p *place) quoted() bool {
	p.endRun()
	return p.code.count > 0 || p.aside || p.indent >= 4 || p.last == '"' || p.last == '\''
}

func (p *place) pass(c byte) {
	if c != p.run.char {
		p.endRun()
	}
	switch {
	case c == '\n':
		if p.code.count < 3 {
			p.code = marks{}
		}
		p.worded, p.indent, p.aside = false, 0, false
	case c == '`' || c == '~':
		if p.run.count == 0 {
			p.run = marks{char: c, leading: !p.worded}
		}
		p.run.count++
	case p.worded:
	case c == ' ':
		p.indent++
	case c == '\t':
		p.indent += 4
	case c == '>':
		p.aside = true
	}
	if p.last = c; c > ' ' {
		p.begun, p.worded = true, true
	}
}

func (p *place) endRun() {
	run := p.run
	p.run = marks{}
	switch {
	case run.count == 0:
	case p.code.count == 0:
		if run.char == '`' || run.fence() {
			p.code = run
		}
	case run.char != p.code.char:
	case p.code.fence() && run.leading && run.count >= p.code.count, !p.code.fence() && run.count == p.code.count:
		p.code = marks{}
	}
}
