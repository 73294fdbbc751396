package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// decode fills target from a model's JSON, forgiving what can mean only one
// thing: a number, boolean or list sent as a string, or one item for a list.
func decode(raw json.RawMessage, target reflect.Value, name string) error {
	raw = bytes.TrimSpace(raw)
	text := string(raw)
	quoted := json.Unmarshal(raw, &text) == nil
	switch target.Kind() {
	case reflect.Struct:
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &fields) != nil {
			return fmt.Errorf("%s must be an object", name)
		}
		return decodeFields(fields, target, name)
	case reflect.Slice:
		var items []json.RawMessage
		if json.Unmarshal([]byte(text), &items) != nil {
			items = []json.RawMessage{raw}
		}
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			if err := decode(item, target.Index(i), fmt.Sprintf("%s[%d]", name, i)); err != nil {
				return err
			}
		}
	case reflect.Map:
		if json.Unmarshal([]byte(text), target.Addr().Interface()) != nil {
			return fmt.Errorf("%s must be an object", name)
		}
	case reflect.Bool:
		value, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("%s must be true or false, not %.40s", name, raw)
		}
		target.SetBool(value)
	case reflect.Int:
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
			return fmt.Errorf("%s must be a whole number, not %.40s", name, raw)
		}
		target.SetInt(int64(value))
	default:
		if !quoted && strings.IndexAny(text, "[{") == 0 {
			return fmt.Errorf("%s must be a string", name)
		}
		target.SetString(text)
	}
	return nil
}

func decodeFields(given map[string]json.RawMessage, target reflect.Value, owner string) error {
	names := slices.Sorted(maps.Keys(given))
	for i := range target.NumField() {
		field, value := paramOf(target.Type().Field(i)), target.Field(i)
		raw := field.pick(given, names)
		blank := field.optional && string(raw) == `""`
		if raw == nil && !field.optional {
			return fmt.Errorf("%s needs the argument %q, and was given [%s]", owner, field.name, strings.Join(names, ", "))
		}
		if raw == nil || blank {
			continue
		}
		if err := decode(raw, value, field.name); err != nil {
			return err
		}
		if len(field.enum) > 0 {
			choice := slices.IndexFunc(field.enum, func(word string) bool { return fold(word) == fold(value.String()) })
			if choice < 0 {
				return fmt.Errorf("%s must be one of %s, not %.40s", field.name, strings.Join(field.enum, ", "), raw)
			}
			value.SetString(field.enum[choice])
		}
	}
	return nil
}

// pick finds the value given for a parameter. Its own name beats an alias, and null counts as absent.
func (p param) pick(given map[string]json.RawMessage, names []string) json.RawMessage {
	if raw, ok := given[p.name]; ok && string(raw) != "null" {
		return raw
	}
	for _, wanted := range append([]string{p.name}, p.aliases...) {
		for _, name := range names {
			if fold(name) == fold(wanted) && string(given[name]) != "null" {
				return given[name]
			}
		}
	}
	return nil
}
