package mcp

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// maxSchemaDepth ends a $ref that leads back to itself.
const maxSchemaDepth = 8

// schema is a JSON Schema as a server sent it.
type schema map[string]any

// arguments returns a model's arguments with the slips mended that can mean
// only one thing. Whatever else is wrong is for the server to say.
func (root schema) arguments(given json.RawMessage) (json.RawMessage, error) {
	value, _ := parse(string(given))
	if _, ok := value.(map[string]any); !ok {
		return nil, errors.New("takes its arguments as a JSON object")
	}
	return encode(root.coerce(value, root)), nil
}

// parse keeps every digit of a number.
func parse(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return nil, false
	}
	return value, true
}

func (root schema) coerce(value any, shape schema) any {
	forms := root.forms(shape, 0)
	if !allows(forms, kindOf(value)) {
		switch given := value.(type) {
		case string:
			if word := strings.ToLower(given); word == "true" || word == "false" {
				given = word
			}
			if parsed, ok := parse(given); ok && allows(forms, kindOf(parsed)) {
				value = parsed
			}
		case json.Number:
			if allows(forms, "string") {
				value = given.String()
			}
		}
	}
	// Where several forms could hold the value, its parts have no one type.
	forms = slices.DeleteFunc(forms, func(form schema) bool { return !allows([]schema{form}, kindOf(value)) })
	if len(forms) != 1 {
		return value
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = root.coerce(item, forms[0].part("items"))
		}
	case map[string]any:
		required, _ := forms[0]["required"].([]any)
		for name, field := range value {
			shape := forms[0].part("properties").part(name)
			if field == nil && !allows(root.forms(shape, 0), "null") && !slices.Contains(required, any(name)) {
				delete(value, name)
			} else {
				value[name] = root.coerce(field, shape)
			}
		}
	}
	return value
}

func (root schema) part(key string) schema {
	part, _ := root[key].(map[string]any)
	return part
}

// forms returns the alternatives that a schema allows, following references within root only.
func (root schema) forms(shape schema, depth int) []schema {
	if shape["type"] != nil || depth > maxSchemaDepth {
		return []schema{shape}
	}
	reference, _ := shape["$ref"].(string)
	if path, local := strings.CutPrefix(reference, "#/"); local {
		target := root
		for step := range strings.SplitSeq(path, "/") {
			target = target.part(step)
		}
		return root.forms(target, depth+1)
	}
	var forms []schema
	for _, key := range []string{"anyOf", "oneOf"} {
		choices, _ := shape[key].([]any)
		for _, choice := range choices {
			form, _ := choice.(map[string]any)
			forms = append(forms, root.forms(form, depth+2)...)
		}
	}
	if forms == nil {
		return []schema{shape}
	}
	return forms
}

func allows(forms []schema, kind string) bool {
	return slices.ContainsFunc(forms, func(form schema) bool {
		types, several := form["type"].([]any)
		if !several {
			types = []any{form["type"]}
		}
		return slices.ContainsFunc(types, func(name any) bool { return name == nil || name == kind || name == "integer" && kind == "number" })
	})
}

func kindOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}
