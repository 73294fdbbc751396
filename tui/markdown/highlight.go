package markdown

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"kicode/tui/text"
)

// shortListing is the most lines that are coloured again whole as each new one arrives.
const shortListing = 12

// A lexer that takes longer over one pattern, or over a listing, is backtracking; the code stays plain.
const patternTime, listingTime = 250 * time.Millisecond, time.Second

// lexing lets one lexer run at a time, so that a screen of hard code leaves a core for the keys.
var lexing sync.Mutex

// Job is code that waits for its colours. Lexing takes milliseconds, so it is run off the key path.
type Job struct {
	listing  *listing
	language string
	first    int // the number of the first of lines
	lines    []text.Line
}

// Highlighted is the outcome of a Job.
type Highlighted struct {
	listing        *listing
	first, restart int
	lines          []text.Line
}

// Unhighlighted returns a Job for each piece of code among the given rows that needs one.
func (d *Doc) Unhighlighted(width, from, to int) []Job {
	var jobs []Job
	d.visit(width, from, to, func(b *block, _, _ int) {
		l := b.listing
		if l != nil && l.original != nil {
			l = l.original
		}
		if l == nil || l.code == nil || l.code.Language == "" || l.awaited {
			return
		}
		// A growing listing is coloured a few lines at a time, and once more whole when it is complete.
		growing := d.split.fence.marker != "" && l == d.split.last().listing
		if l.coloured == len(l.lines) && (growing || !l.pieced) {
			return
		}
		first := 0
		if growing && len(l.lines) > shortListing {
			first = l.restart
		}
		// A listing that exists only in the trial of the last line is about to be made again.
		if b.listing.original == nil && b == d.blocks[len(d.blocks)-1] && d.scanned < d.source.Len() {
			return
		}
		l.awaited = true
		jobs = append(jobs, Job{listing: l, language: l.code.Language, first: first, lines: slices.Clone(l.lines[first:])})
	})
	return jobs
}

// Run colours the code. It may be called on any goroutine.
func (j Job) Run() Highlighted {
	plain := make([]string, len(j.lines))
	for i, line := range j.lines {
		plain[i] = line.String()
	}
	lines, restart := colour(j.language, strings.Join(plain, "\n")+"\n")
	// Heights are already fixed, so a lexer that changed the text is not believed.
	if !slices.EqualFunc(lines, plain, func(line text.Line, want string) bool { return line.String() == want }) {
		lines, restart = j.lines, len(j.lines)
	}
	return Highlighted{listing: j.listing, first: j.first, restart: j.first + restart, lines: lines}
}

// Apply takes the colours of a Job that this Doc handed out.
func (d *Doc) Apply(done Highlighted) {
	l := done.listing
	l.coloured = done.first + copy(l.lines[done.first:], done.lines)
	l.restart, l.pieced, l.awaited = done.restart, done.first > 0, false
	d.fresh = false
}

// colour also returns the last line that begins outside any string or comment.
func colour(language, code string) (lines []text.Line, restart int) {
	// Chroma panics when a pattern times out, as on an unclosed string of
	// backslashes or across a suspension. The lines are then too few to be used.
	defer func() { _ = recover() }()
	lexing.Lock()
	defer lexing.Unlock()
	chroma.MatchTimeout = patternTime
	lexer := lexers.Get(language)
	if lexer == nil {
		return nil, 0
	}
	tokens, err := lexer.Tokenise(code)
	if err != nil {
		return nil, 0
	}
	var line text.Line
	began := time.Now()
	for token := range tokens {
		if time.Since(began) > listingTime {
			return nil, 0
		}
		style := text.Style{FG: slotOf(token.Type)}
		for piece := range strings.Lines(token.Value) {
			words, ended := strings.CutSuffix(piece, "\n")
			// Blanks join the span before them, which saves a colour change on the wire.
			if last := len(line) - 1; last >= 0 && (line[last].Style == style || strings.TrimSpace(words) == "") {
				line[last].Text += words
			} else {
				line = append(line, text.Span{Text: words, Style: style})
			}
			if ended {
				lines, line = append(lines, line), nil
				if style.FG != text.String && token.Type != chroma.CommentMultiline {
					restart = len(lines)
				}
			}
		}
	}
	return lines, restart
}

func slotOf(token chroma.TokenType) text.Color {
	switch {
	case token == chroma.KeywordType, token == chroma.NameClass, token == chroma.NameAttribute:
		return text.Type
	case token.InCategory(chroma.Keyword), token == chroma.NameTag, token == chroma.OperatorWord:
		return text.Keyword
	case token.InSubCategory(chroma.LiteralString):
		return text.String
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.NameConstant:
		return text.Number
	case token.InCategory(chroma.Comment):
		return text.Comment
	case token == chroma.NameFunction, token == chroma.NameBuiltin, token == chroma.NameDecorator:
		return text.Function
	case token == chroma.GenericInserted:
		return text.Success
	case token == chroma.GenericDeleted:
		return text.Danger
	case token == chroma.GenericHeading, token == chroma.GenericSubheading:
		return text.Info
	}
	return text.Default
}
