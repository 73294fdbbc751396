package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	source "github.com/yuin/goldmark/v2/text"
)

// maxFormula bounds the search for the end of a formula.
const maxFormula = 400

// literalParser keeps punctuation that a model meant as written, and that Markdown would
// take for markup and drop: formulas, arithmetic, globs, ranges and names such as __init__.
type literalParser struct{}

func (literalParser) Trigger() []byte { return []byte(`*_~$\`) }

func (literalParser) Parse(_ ast.Node, block source.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	size := literalSize(block.PrecedingCharacter(), line[:min(len(line), maxFormula)])
	if size == 0 {
		return nil
	}
	block.Advance(size)
	return ast.NewText(source.NewSingleLineValueFromString(string(line[:size]), source.IdentityDecoder))
}

// literalSize returns how much of the start of a line is a literal.
func literalSize(before rune, line []byte) int {
	run := len(line) - len(bytes.TrimLeft(line, string(line[:1])))
	if run == len(line) {
		return 0
	}
	switch next := rune(line[run]); string(line[:run]) {
	case "~":
		return run
	case "*":
		if (inName(before) || before == ')' || before == ']') && (inName(next) || next == '(') || before == '/' && (next == '.' || next == '/') {
			return run
		}
	case "**":
		if (inName(before) || before == ')') && isDigit(next) || next == '/' && (before == '/' || bytes.HasPrefix(line, []byte("**/*"))) {
			return run
		}
	case "__":
		if name := line[:len(line)-len(bytes.TrimLeftFunc(line, inName))]; bytes.HasSuffix(name, []byte("__")) {
			return len(name)
		}
	case `\`, "$", "$$":
		return formulaSize(line)
	}
	return 0
}

// formulaSize returns how much of the start of a line, of two bytes or more, is a formula.
func formulaSize(line []byte) int {
	switch string(line[:2]) {
	case `\(`:
		return through(line, 2, `\)`)
	case `\[`:
		return through(line, 2, `\]`)
	case "$$":
		return through(line, 2, "$$")
	}
	if line[0] != '$' || line[1] == ' ' {
		return 0
	}
	// Prices and shell variables have no closing sign that ends a word.
	end := through(line, 1, "$")
	if end == 0 || line[end-2] == ' ' || end < len(line) && inName(rune(line[end])) || bytes.ContainsRune(line[:end], '`') {
		return 0
	}
	return end
}

// through returns where the first closer after an offset ends, or 0.
func through(line []byte, from int, closer string) int {
	if at := bytes.Index(line[from:], []byte(closer)); at >= 0 {
		return from + at + len(closer)
	}
	return 0
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func inName(r rune) bool {
	return isDigit(r) || r == '_' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}
