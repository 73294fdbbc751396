package tools

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Define makes a Tool whose schema and argument checks both come from the struct A.
//
// A field is optional when its json tag has omitempty. The tag doc describes it
// to the model, alias lists other names that it is taken under, and enum its values.
func Define[A any](name, description string, prepare func(A) (*Action, error)) Tool {
	shape := reflect.TypeFor[A]()
	return Tool{
		Name: name, Description: description, Schema: appendSchema(nil, shape, param{}),
		Prepare: func(raw json.RawMessage) (*Action, error) {
			var args A
			if err := decode(raw, reflect.ValueOf(&args).Elem(), name); err != nil {
				return nil, err
			}
			return prepare(args)
		},
	}
}

// Named returns the tool with other names that it answers to.
func (t Tool) Named(aliases ...string) Tool {
	t.Aliases = aliases
	return t
}

// AsCore returns the tool, marked as one that is always offered.
func (t Tool) AsCore() Tool {
	t.Core = true
	return t
}

// Find returns the tool that a model meant by name, forgiving letter case, a namespace and the usual aliases.
func Find(offered []Tool, name string) (Tool, bool) {
	loose := fold(name[strings.LastIndexAny(name, ".:")+1:])
	for _, matches := range []func(Tool) bool{
		func(t Tool) bool { return t.Name == name },
		func(t Tool) bool { return fold(t.Name) == fold(name) },
		func(t Tool) bool { return fold(t.Name) == loose },
		func(t Tool) bool {
			return slices.ContainsFunc(t.Aliases, func(alias string) bool { return fold(alias) == loose })
		},
	} {
		if i := slices.IndexFunc(offered, matches); i >= 0 {
			return offered[i], true
		}
	}
	return Tool{}, false
}

// fold makes file_path, filePath and File-Path the same name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// param is one field of an arguments struct.
type param struct {
	name, doc     string
	optional      bool
	aliases, enum []string
}

func paramOf(field reflect.StructField) param {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	return param{
		name:     name,
		doc:      field.Tag.Get("doc"),
		optional: options == "omitempty",
		aliases:  strings.Fields(field.Tag.Get("alias")),
		enum:     strings.Fields(field.Tag.Get("enum")),
	}
}

// appendSchema writes JSON Schema by hand to keep properties in the order
// declared, which is the order that models then write them in.
func appendSchema(out []byte, shape reflect.Type, about param) []byte {
	switch shape.Kind() {
	case reflect.Struct:
		out = append(out, `{"type":"object","properties":{`...)
		var required []string
		for i := range shape.NumField() {
			field := paramOf(shape.Field(i))
			if i > 0 {
				out = append(out, ',')
			}
			out = appendSchema(fmt.Appendf(out, "%q:", field.name), shape.Field(i).Type, field)
			if !field.optional {
				required = append(required, field.name)
			}
		}
		out = appendList(append(out, '}'), "required", required)
	case reflect.Slice:
		out = appendSchema(append(out, `{"type":"array","items":`...), shape.Elem(), param{})
	case reflect.Map:
		out = append(out, `{"type":"object"`...)
	case reflect.Bool:
		out = append(out, `{"type":"boolean"`...)
	case reflect.Int:
		out = append(out, `{"type":"integer"`...)
	default:
		out = appendList(append(out, `{"type":"string"`...), "enum", about.enum)
	}
	if about.doc != "" {
		out = fmt.Appendf(out, `,"description":%q`, about.doc)
	}
	return append(out, '}')
}

func appendList(out []byte, key string, words []string) []byte {
	if len(words) == 0 {
		return out
	}
	return fmt.Appendf(out, `,%q:["%s"]`, key, strings.Join(words, `","`))
}
