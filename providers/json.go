package providers

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
)

var onePass = jsonv2.JoinOptions(json.DefaultOptionsV1(), json.ReportErrorsWithLegacySemantics(false))

// Unmarshal forgives what encoding/json does, such as invalid UTF-8 and repeated
// names, but does not scan the input first, and stops at a field of the wrong type.
func Unmarshal[T any](data []byte, into *T) error { return jsonv2.Unmarshal(data, into, onePass) }
