package config

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// entry is one valid value from one source. It is also the unit of trust, so
// each provider and each server is an entry of its own.
type entry struct {
	key   *key
	path  []string
	value any
}

func (e entry) name() string { return strings.Join(e.path, ".") }

// layer is what one source sets, in the order of the table.
type layer []entry

func (l layer) has(name string) bool {
	return slices.ContainsFunc(l, func(e entry) bool { return e.name() == name })
}

// flatten lists the entries in a checked file.
func flatten(set fieldSet) (l layer) {
	root().each(nil, func(path []string, k *key) {
		var value any = set
		for _, name := range path {
			parent, _ := value.(fieldSet)
			value = parent[name]
		}
		if named, isTable := value.(fieldSet); isTable {
			for _, name := range slices.Sorted(maps.Keys(named)) {
				l = append(l, entry{k, join(path, name), named[name]})
			}
		} else if value != nil {
			l = append(l, entry{k, path, value})
		}
	})
	return l
}

// environment reads the KICODE_ variables. An empty one counts as unset.
func environment(c *checker) (l layer) {
	root().each(nil, func(path []string, k *key) {
		if k.env == "" {
			return
		}
		written := trim(os.Getenv(k.env))
		if written == "" {
			return
		}
		var v hujson.ValueTrimmed = hujson.String(written)
		switch k.kind {
		case number:
			v = hujson.Literal(written)
		case list:
			items := &hujson.Array{}
			for item := range strings.SplitSeq(written, ",") {
				if trim(item) != "" {
					items.Elements = append(items.Elements, hujson.Value{Value: hujson.String(item)})
				}
			}
			v = items
		}
		if value, _ := c.value(k, []string{k.env}, v); value != nil {
			l = append(l, entry{k, path, value})
		}
	})
	return l
}

// Flags are the settings given for this run, which beat every file.
type Flags struct {
	Model, Provider, BaseURL, APIKey, Theme, Variant, Approve string

	MaxTokens, MaxTurns *int
	Mock, NoCompact     bool

	// Keys holds the keys typed in the UI, by base URL. They are never stored.
	Keys map[string]string
	// MockURL is where the in-process mock listens.
	MockURL string
}

// Check reports the first flag whose value cannot be used.
func (f Flags) Check() error {
	var c checker
	if f.layer(&c); len(c.problems) > 0 {
		return errors.New(c.problems[0])
	}
	return nil
}

func (f Flags) layer(c *checker) (l layer) {
	add := func(flag string, v hujson.Literal, path ...string) {
		k := root().find(path...)
		if value, _ := c.value(k, []string{flag}, v); value != nil {
			l = append(l, entry{k, path, value})
		}
	}
	for _, given := range [][3]string{
		{"--model", "model", f.Model}, {"--provider", "provider", f.Provider}, {"--base-url", "baseUrl", f.BaseURL},
		{"--theme", "theme", f.Theme}, {"--variant", "variant", f.Variant}, {"--approve", "approve", f.Approve},
	} {
		if given[2] != "" {
			add(given[0], hujson.String(given[2]), given[1])
		}
	}
	if f.MaxTokens != nil {
		add("--max-tokens", hujson.Int(int64(*f.MaxTokens)), "maxTokens")
	}
	if f.MaxTurns != nil {
		add("--max-turns", hujson.Int(int64(*f.MaxTurns)), "maxTurns")
	}
	if f.Mock {
		add("--mock", hujson.Bool(true), "mock")
	}
	if f.NoCompact {
		add("--no-compact", hujson.Bool(false), "compaction", "enabled")
	}
	return l
}

// store puts an entry in its place in c.
func (e entry) store(c *Config) {
	place := reflect.ValueOf(e.key.at(c)).Elem()
	switch e.key.kind {
	case table:
		if place.IsNil() {
			place.Set(reflect.MakeMap(place.Type()))
		}
		place.SetMapIndex(reflect.ValueOf(e.path[len(e.path)-1]), e.as(place.Type().Elem()))
	case list:
		items := e.as(place.Type())
		if e.key.adds {
			items = reflect.AppendSlice(place, items)
		}
		place.Set(items)
	default:
		place.Set(reflect.ValueOf(e.value))
	}
}

func (e entry) as(t reflect.Type) reflect.Value {
	typed := reflect.New(t)
	// The value was checked against the key that describes this type.
	_ = json.Unmarshal(encode(e.value, "", ""), typed.Interface())
	return typed.Elem()
}

// encode writes JSON as a person would, with no escapes for & < >.
func encode(value any, prefix, indent string) []byte {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	_ = encoder.Encode(value) // what cannot be encoded comes out empty, which no check accepts
	return []byte(strings.TrimSuffix(out.String(), "\n"))
}
