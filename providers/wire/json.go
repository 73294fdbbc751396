package wire

import (
	"bytes"
	"encoding/json"
	"errors"

	"kicode/providers"
)

// JSON encodes values, with commas between them and no HTML escapes.
func JSON[T any](values ...T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		// Only malformed raw JSON can fail. The endpoint's refusal will say where it is.
		if encoder.Encode(value) != nil {
			out.WriteString("null\n")
		}
		out.Bytes()[out.Len()-1] = ','
	}
	return bytes.TrimSuffix(out.Bytes(), comma)
}

// Decode parses an endpoint's JSON. A field of an unexpected type is left
// empty, since endpoints differ most in the fields that matter least.
func Decode[T any](data []byte, into *T) error {
	if providers.Unmarshal(data, into) == nil {
		return nil
	}
	*into = *new(T)
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, into)); broken {
		return &providers.Error{Kind: providers.Unreachable, Reason: "the stream broke in the middle of an event"}
	}
	return nil
}

// Present reports whether a JSON value says anything: it is not missing, null, false or empty.
func Present(value json.RawMessage) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}", "[]":
		return false
	}
	return true
}

// Cost reads the dollars that a gateway reports beside its usage, if it does.
func Cost(value json.RawMessage) *float64 {
	var dollars float64
	if !Present(value) || json.Unmarshal(value, &dollars) != nil || dollars < 0 {
		return nil
	}
	return &dollars
}
