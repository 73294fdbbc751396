package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"kicode/sessions/disk"
)

// Set writes one dotted key into the user's file, or removes it when value is nil.
func Set(home, name string, value any) error {
	path := strings.Split(name, ".")
	k := root().find(path...)
	if k == nil {
		return errors.New(dotted(path) + " is not a setting")
	}
	if value == nil || value == "" {
		return editUser(home, func(doc *document) { doc.remove(path...) })
	}
	value, err := checked(k, path, value)
	if err != nil {
		return err
	}
	return editUser(home, func(doc *document) {
		doc.set(path, value)
		doc.reconcile(name)
	})
}

// reconcile changes the keys that would undo the one just written.
func (d *document) reconcile(name string) {
	word := func(name string) string {
		literal, _ := d.get(name).(hujson.Literal)
		return literal.String()
	}
	looks := Display{Theme: word("theme"), ColorMode: word("colorMode")}
	switch {
	case name == "provider":
		d.remove("baseUrl")
		d.remove("mock")
	case name == "theme" && looks.ColorMode != "":
		looks.followTheme()
		d.set([]string{"colorMode"}, looks.ColorMode)
	case name == "colorMode" && looks.Theme != "":
		looks.followMode()
		d.set([]string{"theme"}, looks.Theme)
	}
}

// Declare adds a provider to the user's file. Of one that is there, it changes only the fields that p sets.
func Declare(home, name string, p Provider) error {
	if _, err := tidyName(name); err != nil {
		return fmt.Errorf("a provider's name %w", err)
	}
	path := []string{"providers", name}
	k := root().find(path...)
	value, err := checked(k, path, p)
	if err != nil {
		return err
	}
	set, _ := value.(fieldSet)
	return editUser(home, func(doc *document) {
		// A sole provider is used without being named, which a second one would end.
		if others, _ := doc.get("providers").(*hujson.Object); others != nil && len(others.Members) == 1 &&
			doc.get(path...) == nil && doc.get("provider") == nil {
			doc.set([]string{"provider"}, memberName(others.Members[0]))
		}
		if doc.get(path...) == nil {
			doc.set(path, fieldSet{})
		}
		for _, field := range k.fields {
			if set.has(field.name) {
				doc.set(join(path, field.name), set[field.name])
			}
		}
	})
}

// checked returns a value as loading would take it, or the first problem with it.
func checked(k *key, path []string, value any) (any, error) {
	tree, err := hujson.Parse(encode(value, "", ""))
	if err != nil {
		return nil, errors.New(dotted(path) + " cannot be written as JSON")
	}
	var check checker
	value, _ = check.value(k, path, tree.Value)
	for _, at := range check.secrets {
		check.note(at, "cannot be written, since keys are never read from a file")
	}
	if len(check.problems) > 0 {
		return nil, errors.New(check.problems[0])
	}
	return value, nil
}

func editUser(home string, change func(*document)) error {
	path := filepath.Join(home, FileName)
	if _, err := readIfThere(path); err != nil { // Update would wait for ever on a pipe
		return err
	}
	return disk.Update(path, func(old []byte) ([]byte, error) { return rewrite(path, old, change) })
}

func readIfThere(path string) ([]byte, error) {
	data, err := disk.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Init records the flags, and the other settings in effect that are not defaults,
// in the project's file. It trusts what it writes and nothing else.
func Init(home, dir string, flags Flags) (changed bool, err error) {
	if err := flags.Check(); err != nil {
		return false, err
	}
	path := filepath.Join(dir, FileName)
	var written layer
	record := func(doc *document) {
		before := doc.tree.Pack()
		written = Load(home, dir, flags).record(doc)
		changed = !bytes.Equal(before, doc.tree.Pack())
	}
	if sameFile(path, filepath.Join(home, FileName)) {
		err = editUser(home, record)
		return changed && err == nil, err
	}
	// The lock on the trust file serves for this one too, so none is left in the project.
	err = updateProject(home, dir, func(p *project) error {
		old, err := readIfThere(path)
		if err != nil {
			return err
		}
		data, err := rewrite(path, old, record)
		if err != nil {
			return err
		}
		if data == nil {
			data, changed = []byte("{}\n"), true
		}
		p.trust(written)
		if !changed {
			return nil
		}
		return disk.Replace(path, data, 0o644)
	})
	return changed && err == nil, err
}

// record writes c into a project's file. Only a flag replaces what the file says.
func (c *Config) record(doc *document) layer {
	wanted := c.flags.layer(&checker{})
	defaults := Defaults()
	onProvider := c.BaseURL == "" && !c.Mock
	root().each(nil, func(path []string, k *key) {
		e := entry{k, path, reflect.ValueOf(k.at(c)).Elem().Interface()}
		if k.recorded && !wanted.has(e.name()) && doc.get(path...) == nil &&
			!reflect.DeepEqual(k.at(c), k.at(defaults)) && (k.name != "provider" || onProvider) {
			wanted = append(wanted, e)
		}
	})
	name := c.chosenProvider()
	if p, declared := c.Providers[name]; declared && onProvider && doc.get("providers", name) == nil {
		wanted = append(wanted, entry{root().field("providers"), []string{"providers", name}, p})
	}
	for _, e := range wanted {
		doc.set(e.path, e.value)
	}
	for _, e := range c.flags.layer(&checker{}) {
		if e.name() != "provider" || onProvider {
			doc.reconcile(e.name())
		}
	}
	// Trust covers values as loading will see them.
	return slices.DeleteFunc(doc.layer(&checker{}), func(e entry) bool { return !wanted.has(e.name()) })
}
