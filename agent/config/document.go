package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"kicode/sessions/disk"
)

const (
	maxFileSize = 1 << 20
	maxBrackets = 20_000 // the parser recurses, so this bounds its stack
	blanks      = " \t\r\n"
)

// document is a kicode.json with its comments and layout.
type document struct {
	tree    hujson.Value
	top     *hujson.Object
	newline string
	padding int // bytes added at the end for the parser's sake
}

func parse(path string, data []byte) (*document, error) {
	source := disk.Text(data)
	if strings.Count(source, "[")+strings.Count(source, "{") > maxBrackets {
		return nil, fmt.Errorf("%s has more than %d lists and objects", path, maxBrackets)
	}
	doc := &document{newline: "\n"}
	if strings.Contains(source, "\r\n") {
		doc.newline = "\r\n"
	}
	if source != "" && !strings.HasSuffix(source, "\n") {
		source += doc.newline // the parser wants a last comment to be ended
		doc.padding = len(doc.newline)
	}
	var err error
	if doc.tree, err = hujson.Parse([]byte(source)); err != nil {
		empty, emptyErr := hujson.Parse([]byte(source + "{}" + doc.newline))
		if emptyErr != nil || empty.StartOffset != len(source) {
			// An unquoted word could be a key, so it is not repeated.
			reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
			if strings.HasSuffix(reason, ": ") {
				reason += `not a JSON value (text needs double quotes, and a backslash is written \\)`
			}
			return nil, fmt.Errorf("%s: %s", path, reason)
		}
		doc.tree, doc.padding = empty, 0
	}
	if doc.top, _ = doc.tree.Value.(*hujson.Object); doc.top == nil {
		return nil, fmt.Errorf("%s must hold an object in {braces}", path)
	}
	return doc, nil
}

func (d *document) layer(check *checker) layer {
	set, _ := check.object(root(), nil, d.top)
	return flatten(set)
}

// rewrite returns a file's bytes after a change, in the encoding that they had.
func rewrite(path string, old []byte, change func(*document)) ([]byte, error) {
	saved := encoding.Nop
	switch {
	case bytes.HasPrefix(old, []byte("\xef\xbb\xbf")):
		saved = unicode.UTF8BOM
	case bytes.HasPrefix(old, []byte("\xff\xfe")):
		saved = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(old, []byte("\xfe\xff")):
		saved = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	doc, err := parse(path, old)
	if same, _ := saved.NewEncoder().String(disk.Text(old)); err == nil && same != string(old) && disk.Text(old) != "" {
		err = errors.New(path + " is not saved as UTF-8")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the file was left as it is, so fix that and try again", err)
	}
	before := doc.tree.Pack()
	change(doc)
	after := doc.tree.Pack()
	if bytes.Equal(before, after) {
		return old, nil
	}
	return saved.NewEncoder().Bytes(after[:len(after)-doc.padding])
}

// index finds the member that counts, which is the last of that name.
func index(parent *hujson.Object, name string) int {
	for i, member := range slices.Backward(parent.Members) {
		if memberName(member) == name {
			return i
		}
	}
	return -1
}

// get returns the value at a path, or nil.
func (d *document) get(path ...string) hujson.ValueTrimmed {
	var value hujson.ValueTrimmed = d.top
	for _, name := range path {
		parent, isObject := value.(*hujson.Object)
		if !isObject || index(parent, name) < 0 {
			return nil
		}
		value = parent.Members[index(parent, name)].Value.Value
	}
	return value
}

// set writes a value, adding the objects on the way to it in the file's own style.
func (d *document) set(path []string, value any) {
	step, _ := indentOf(d.top)
	if step == "" {
		step = "  "
	}
	parent, outer, spread := d.top, "", true
	for depth, name := range path {
		indent, found := indentOf(parent)
		if !found {
			indent = outer + step
		}
		spread = found || spread && len(parent.Members) == 0 || bytes.ContainsRune(parent.AfterExtra, '\n')
		if index(parent, name) < 0 {
			switch {
			case spread:
				add(parent, name, d.newline+indent, d.newline+outer)
			case len(parent.Members) == 0:
				add(parent, name, "", "")
			default:
				add(parent, name, " ", "")
			}
		}
		place := &parent.Members[index(parent, name)].Value
		if depth == len(path)-1 {
			d.put(place, value, spread, indent, step)
			return
		}
		if place.Value.Kind() != '{' {
			place.Value = &hujson.Object{}
		}
		parent, _ = place.Value.(*hujson.Object)
		outer = indent
	}
}

func (d *document) put(place *hujson.Value, value any, spread bool, indent, step string) {
	written := encode(value, "", "")
	present := hujson.Value{Value: place.Value}.Clone()
	if present.Minimize(); bytes.Equal(present.Pack(), written) {
		return
	}
	if spread {
		written = bytes.ReplaceAll(encode(value, indent, step), []byte("\n"), []byte(d.newline))
	}
	if parsed, err := hujson.Parse(written); err == nil {
		place.Value = parsed.Value
	}
}

// indentOf returns the indentation of the last member that starts a line.
func indentOf(parent *hujson.Object) (string, bool) {
	for _, member := range slices.Backward(parent.Members) {
		if _, line, found := strings.CutLast(string(member.Name.BeforeExtra), "\n"); found {
			return line[:len(line)-len(strings.TrimLeft(line, blanks))], true
		}
	}
	return "", false
}

// add appends a null member. A comment at the end stays with the member that it followed.
func add(parent *hujson.Object, name, separator, closing string) {
	comments := strings.TrimRight(string(parent.AfterExtra), blanks)
	tail := string(parent.AfterExtra[len(comments):])
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + separator), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	}
	if n := len(parent.Members); n == 0 {
		tail = closing
	} else if parent.Members[n-1].Value.AfterExtra != nil {
		member.Value.AfterExtra = hujson.Extra{} // a trailing comma, as before
	}
	parent.Members, parent.AfterExtra = append(parent.Members, member), hujson.Extra(tail)
}

// remove deletes a key and keeps the comments around it.
func (d *document) remove(path ...string) {
	parent, isObject := d.get(path[:len(path)-1]...).(*hujson.Object)
	if !isObject {
		return
	}
	name := path[len(path)-1]
	for i := index(parent, name); i >= 0; i = index(parent, name) {
		gone, next := parent.Members[i], &parent.AfterExtra
		if i+1 < len(parent.Members) {
			next = &parent.Members[i+1].Name.BeforeExtra
		} else if i > 0 && gone.Value.AfterExtra != nil && parent.Members[i-1].Value.AfterExtra == nil {
			parent.Members[i-1].Value.AfterExtra = hujson.Extra{}
		}
		kept := slices.Concat(gone.Name.BeforeExtra, gone.Name.AfterExtra, gone.Value.BeforeExtra, gone.Value.AfterExtra)
		if rest := bytes.TrimLeft(*next, " \t\r"); bytes.HasPrefix(rest, []byte("\n")) {
			*next = slices.Concat(bytes.TrimRight(kept, blanks), *next)
		} else {
			*next = slices.Concat(bytes.TrimSuffix(kept, []byte(" ")), rest)
		}
		parent.Members = slices.Delete(parent.Members, i, i+1)
	}
}
