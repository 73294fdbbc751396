package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	return disk.Update(path, func(old []byte) ([]byte, error) {
		data, err := rewrite(path, old, change)
		if err != nil || bytes.Equal(data, old) {
			return data, err
		}
		return data, replaceable(path)
	})
}

// replaceable refuses what renaming a new file into place would override.
func replaceable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode()&0o200 == 0 {
		return errors.New(path + " is read-only, so it was left as it is; make it writable and try again")
	}
	if target, notLink := os.Readlink(path); err != nil && notLink == nil {
		return fmt.Errorf("%s is a link to %q, which is missing; restore that file or remove the link", path, target)
	}
	return nil
}

func readIfThere(path string) ([]byte, error) {
	data, err := disk.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
