package config

import (
	"bytes"
	"path/filepath"
	"reflect"
	"slices"

	"kicode/sessions/disk"
)

// Init records the flags, and the other settings in effect that are not defaults,
// in the project's file. It trusts what it writes and nothing else.
func Init(home, dir string, flags Flags) (changed bool, err error) {
	if err := flags.Check(); err != nil {
		return false, err
	}
	// A misspelt provider, once recorded, would stop every later run.
	if flags.Provider != "" {
		c, guarded := load(home, dir, flags)
		if _, err := c.named(c.Provider); err != nil && !guarded.has("providers."+c.Provider) {
			return false, err
		}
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
		if err := replaceable(path); err != nil {
			return err
		}
		return disk.Replace(path, data, 0o644)
	})
	return changed && err == nil, err
}

// record writes c into a project's file. Only a flag replaces what the file says.
func (c *Config) record(doc *document) layer {
	wanted := c.flags.layer(&checker{})
	defaults := Defaults()
	if c.Mock {
		defaults.Model = mockModel // no real endpoint serves it, so it must not outlast the mock
	}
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
