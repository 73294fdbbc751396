package config

import "reflect"

// schema is the part of JSON Schema that the table needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        any                `json:"type"` // a name, or a list of them
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Maximum     int                `json:"maximum,omitempty"`
	Default     any                `json:"default,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      any                `json:"additionalProperties,omitempty"` // false, or a schema

	// Editors built on VS Code's JSON service read these two.
	Comments       bool `json:"allowComments,omitempty"`
	TrailingCommas bool `json:"allowTrailingCommas,omitempty"`
}

// Schema returns the JSON Schema of kicode.json.
func Schema() []byte {
	s := root().schema(Defaults())
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", FileName
	s.Comments, s.TrailingCommas = true, true
	return append(encode(s, "", "  "), '\n')
}

func (k *key) schema(defaults *Config) *schema {
	s := &schema{Description: k.help, Type: "string", Enum: k.values}
	switch k.kind {
	case number:
		s.Type, s.Minimum = "integer", &k.least
		if k.most != unbounded {
			s.Maximum = k.most
		}
	case toggle:
		s.Type = "boolean"
	case list:
		s.Type, s.Items = "array", k.item.schema(defaults)
		if k.single {
			s.Type = []string{"array", "string"}
		}
	case table:
		s.Type, s.Others = "object", k.item.schema(defaults)
	case object:
		s.Type, s.Others, s.Properties = "object", false, map[string]*schema{}
		for _, field := range k.fields {
			s.Properties[field.name] = field.schema(defaults)
		}
	}
	if k.at != nil {
		if value := reflect.ValueOf(k.at(defaults)).Elem(); !value.IsZero() {
			s.Default = value.Interface()
		}
	}
	return s
}
