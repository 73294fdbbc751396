package search

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxLiterals bounds the ways of spelling one part of a pattern.
const maxLiterals = 32

// Pattern is a compiled regular expression, in Go's syntax, that matches within one line.
type Pattern struct {
	prog *syntax.Prog
	// Every matching line has a place that one of these stops at. There are none when that would save nothing.
	finders []func(text []byte) int
}

// Compile reads a regular expression, or plain text if isLiteral.
func Compile(expression string, isLiteral, ignoreCase bool) (*Pattern, error) {
	flags := syntax.Perl
	if isLiteral {
		flags |= syntax.Literal
	}
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	prog, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	pattern := &Pattern{prog: prog}
	required, _ := literalsOf(tree)
	switch singly, together := required.costs(); {
	case together < min(singly, machineCost):
		pattern.finders = append(pattern.finders, newSieve(required).index)
	case singly < machineCost:
		for _, one := range required {
			needle := newNeedle(one)
			pattern.finders = append(pattern.finders, needle.index)
		}
	}
	return pattern, nil
}

type literal struct {
	text    string
	anyCase bool // of ASCII letters
}

// literals are alternatives. Nil says nothing about a match.
type literals []literal

// costs estimates a search with a needle for each literal, and with one sieve for all.
func (set literals) costs() (singly, together float64) {
	if set == nil || slices.ContainsFunc(set, func(one literal) bool { return one.text == "" }) {
		return math.Inf(1), math.Inf(1)
	}
	together = sieveCost
	for _, one := range set {
		needle := newNeedle(one)
		singly += needle.scanCost + needle.chance*lineCost
		together += newNeedle(one.head()).chance * lineCost
	}
	return singly, together
}

func (set literals) cost() float64 {
	singly, together := set.costs()
	return min(singly, together)
}

// literalsOf returns texts of which each match of tree contains one. If exact, the match is nothing more.
func literalsOf(tree *syntax.Regexp) (set literals, exact bool) {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return literals{{}}, true
	case syntax.OpLiteral:
		return sequence(len(tree.Rune), func(i int) (literals, bool) {
			return spellings(tree.Rune[i], tree.Flags&syntax.FoldCase != 0)
		})
	case syntax.OpConcat:
		return sequence(len(tree.Sub), func(i int) (literals, bool) { return literalsOf(tree.Sub[i]) })
	case syntax.OpCapture:
		return literalsOf(tree.Sub[0])
	case syntax.OpPlus:
		set, _ = literalsOf(tree.Sub[0])
		return set, false
	case syntax.OpCharClass:
		for span := range slices.Chunk(tree.Rune, 2) {
			for r := span[0]; r <= span[1]; r++ {
				if set = append(set, literal{text: string(r)}); len(set) > maxLiterals/8 || r == utf8.RuneError {
					return nil, false
				}
			}
		}
		return set, set != nil
	case syntax.OpAlternate:
		exact = true
		for _, branch := range tree.Sub {
			more, whole := literalsOf(branch)
			if set, exact = append(set, more...), exact && whole; more == nil || len(set) > maxLiterals {
				return nil, false
			}
		}
		return set, exact
	}
	return nil, false
}

// spellings leaves out that Unicode folds k to the Kelvin sign and s to the long s, which would slow most searches for nothing.
func spellings(r rune, anyCase bool) (literals, bool) {
	if r == utf8.RuneError {
		return nil, false // it also matches bytes that are not UTF-8
	}
	set := literals{{text: string(r), anyCase: anyCase}}
	for other := unicode.SimpleFold(r); anyCase && r >= utf8.RuneSelf && other != r; other = unicode.SimpleFold(other) {
		set = append(set, literal{text: string(other)})
	}
	return set, true
}

// sequence joins neighbouring exact parts, and returns the cheapest run to search for.
func sequence(parts int, part func(i int) (literals, bool)) (best literals, exact bool) {
	consider := func(set literals) {
		if set.cost() < best.cost() {
			best = set
		}
	}
	run, exact := literals{{}}, true
	for i := range parts {
		next, whole := part(i)
		if whole && len(run)*len(next) <= maxLiterals {
			run = product(run, next)
			continue
		}
		consider(run)
		if run, exact = next, false; !whole {
			consider(next)
			run = literals{{}}
		}
	}
	if exact {
		return run, true
	}
	consider(run)
	return best, false
}

func product(heads, tails literals) (joined literals) {
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, literal{head.text + tail.text, head.anyCase || tail.anyCase})
		}
	}
	return joined
}
