package shell

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// word is a shell word without its quotes. A backslash precedes each character
// that would have been special but was quoted.
type word string

const special = `\*?[]{},~`

// maxArguments bounds what one word may expand to.
const maxArguments = 20_000

// wordOf reads a word. If a part is known only when it runs, such as $HOME,
// that part is given as "$" and literal is false.
func wordOf(node *syntax.Word) (w word, literal bool) {
	var out []byte
	literal = true
	quote := func(c byte) {
		if strings.IndexByte(special, c) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	var add func(parts []syntax.WordPart, quoted bool)
	add = func(parts []syntax.WordPart, quoted bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				for i, text := 0, part.Value; i < len(text); i++ {
					switch c := text[i]; {
					case c == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
						i++
						quote(text[i])
					case quoted || c == '\\':
						quote(c)
					default:
						out = append(out, c)
					}
				}
			case *syntax.SglQuoted:
				literal = literal && (!part.Dollar || !strings.Contains(part.Value, `\`))
				for _, c := range []byte(part.Value) {
					quote(c)
				}
			case *syntax.DblQuoted:
				literal = literal && !part.Dollar
				add(part.Parts, true)
			default:
				out, literal = append(out, '$'), false
			}
		}
	}
	add(node.Parts, false)
	return word(out), literal
}

// text is the word as a program gets it when nothing expands.
func (w word) text() string {
	out := make([]byte, 0, len(w))
	for i := 0; i < len(w); i++ {
		if w[i] == '\\' && i+1 < len(w) {
			i++
		}
		out = append(out, w[i])
	}
	return string(out)
}

// index finds the first of chars that is not quoted, or returns -1.
func (w word) index(chars string) int {
	for i := 0; i < len(w); i++ {
		if w[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, w[i]) >= 0 {
			return i
		}
	}
	return -1
}

// braces expands a{b,c}. It declines nested braces, ranges, and lists that are too long.
func (w word) braces() (words []word, ok bool) {
	open := w.index("{")
	if open < 0 || w.index(",") < 0 && !strings.Contains(string(w[open:]), "..") {
		return []word{w}, true
	}
	size := w[open+1:].index("{}")
	if size < 0 || w[open+1+size] == '{' {
		return nil, false
	}
	inside := w[open+1 : open+1+size]
	var choices []word
	for comma := inside.index(","); comma >= 0; comma = inside.index(",") {
		choices, inside = append(choices, inside[:comma]), inside[comma+1:]
	}
	ends, ok := w[open+size+2:].braces()
	switch {
	case !ok || len(ends)*(len(choices)+1) > 256 || len(ends) > 1 && len(w) > 4096:
		return nil, false
	case len(choices) == 0: // as in HEAD@{1}..HEAD
		return []word{w}, w.index(",") < 0 && !strings.Contains(string(inside), "..") && !strings.HasPrefix(string(inside), ".")
	}
	for _, choice := range append(choices, inside) {
		for _, end := range ends {
			words = append(words, w[:open]+choice+end)
		}
	}
	return words, !slices.Contains(words, "")
}

// argument is what a program is given.
type argument struct {
	text string
	// globbed arguments come in an order that depends on the locale, so their position must not matter.
	globbed bool
}

func texts(arguments []argument) []string {
	words := make([]string, len(arguments))
	for i, a := range arguments {
		words[i] = a.text
	}
	return words
}

// expand does to words what the shell would do in the probe's folder.
func (p *probe) expand(words []word) ([]argument, error) {
	var arguments []argument
	for _, written := range words {
		variants, ok := written.braces()
		// Braces expand first, so {$,x}HOME is a variable.
		if !ok || len(variants) > 1 && (p.shell.Name != "bash" || strings.Contains(string(written), "$")) {
			return nil, fmt.Errorf("the braces in %s cannot be checked; quote them or write them out", written.text())
		}
		for _, w := range variants {
			found, err := p.glob(w)
			if err != nil {
				return nil, err
			}
			arguments = append(arguments, found...)
		}
	}
	return arguments, nil
}

func (p *probe) glob(w word) ([]argument, error) {
	prefix := ""
	if w == "~" || strings.HasPrefix(string(w), "~/") {
		prefix, w = os.Getenv("HOME"), w[1:]
		if prefix == "" {
			return nil, fmt.Errorf("~%s cannot be checked; write the path out", w.text())
		}
	} else if strings.HasPrefix(string(w), "~") || strings.Contains(string(w), "=~") || strings.Contains(string(w), ":~") {
		return nil, fmt.Errorf("the ~ in %s cannot be checked; quote it or write the path out", w.text())
	}
	written := w
	unchanged := []argument{{text: prefix + w.text()}}
	// What a class such as [a-z] holds depends on the locale, so it is taken for any character.
	for open := w.index("["); open >= 0 && strings.Contains(string(w[open:]), "]"); open = w.index("[") {
		class, rest, _ := strings.Cut(string(w[open+1:]), "]")
		if class == "" || strings.ContainsAny(class, `[\/!^:`) {
			return nil, fmt.Errorf("the brackets in %s cannot be checked; quote them", written.text())
		}
		w = w[:open] + "?" + word(rest)
	}
	if w.index("*?") < 0 {
		return unchanged, nil
	}
	paths := []string{prefix}
	for i, segment := range strings.Split(string(w), "/") {
		var next []string
		for _, parent := range paths {
			if i > 0 {
				parent += "/"
			}
			next = append(next, p.children(parent, word(segment))...)
			if len(next) > maxArguments || p.ctx.Err() != nil {
				return nil, fmt.Errorf("%s names too many files to check", w.text())
			}
		}
		paths = next
	}
	var found []argument
	for _, name := range paths {
		if _, err := os.Lstat(p.absolute(name)); err != nil {
			continue
		}
		if strings.HasPrefix(name, "-") {
			return nil, fmt.Errorf("%s matches %s, which would be taken for an option", w.text(), name)
		}
		found = append(found, argument{text: name, globbed: true})
	}
	if len(found) == 0 {
		return unchanged, nil
	}
	// The shell may match none of these: a class is narrower, and its version decides about "..".
	if written.index("[") >= 0 || slices.ContainsFunc(found, func(a argument) bool { return strings.Contains(a.text, "..") }) {
		found = append(found, argument{text: unchanged[0].text, globbed: true})
	}
	return found, nil
}

// children lists what one segment of a pattern may match in a folder, erring towards more.
func (p *probe) children(parent string, segment word) []string {
	if segment.index("*?") < 0 {
		return []string{parent + segment.text()}
	}
	if p.resolve == nil {
		return nil
	}
	p.list(parent + ".")
	entries, _ := os.ReadDir(p.absolute(parent))
	names := []string{".."} // which .* matches before bash 5.2
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	var found []string
	for _, name := range names {
		pattern := string(segment)
		if utf8.RuneCountInString(name) != len(name) {
			pattern = strings.ReplaceAll(pattern, "?", "*") // the locale decides whether ? is a byte
		}
		matched, err := path.Match(pattern, name)
		if (matched || err != nil) && (name[0] != '.' || segment[0] == '.') {
			found = append(found, parent+name)
		}
	}
	return found
}

// absolute does not clean the path, since "link/.." is not ".".
func (p *probe) absolute(name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return name
	}
	return p.dir + string(filepath.Separator) + name
}
