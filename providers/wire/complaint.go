package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"kicode/providers"
	"kicode/providers/secrets"
)

const (
	maxReason = 400
	maxDetail = 8 << 10
)

// complaint is what a failure's body says, whatever its shape.
type complaint struct {
	reason string      // the innermost
	words  []string    // every value, as "key value"
	status int         // a code that reads as an HTTP status
	header http.Header // OpenRouter repeats its upstream's headers in the body
}

var pageTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)<(?:title|h1)[^>]*>([^<]+)`) })

func isPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

func parseComplaint(body []byte) complaint {
	c := complaint{header: http.Header{}}
	body = bytes.TrimSpace(body)
	var value any
	switch {
	case isPage(body):
		c.reason = "a web page"
		if title := pageTitle().FindSubmatch(body); title != nil {
			c.reason += ` titled "` + strings.TrimSpace(html.UnescapeString(string(title[1]))) + `"`
		}
	case json.Unmarshal(bytes.TrimPrefix(body, []byte("data:")), &value) == nil:
		c.reason = innermost(value)
		c.collect("", value)
	default:
		c.reason = string(body)
	}
	return c
}

// nested opens JSON that a gateway passed on inside a string.
func nested(text string) (value any, ok bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	err := json.Unmarshal([]byte(text), &value)
	return value, err == nil
}

func innermost(value any) string {
	switch value := value.(type) {
	case string:
		if inner, ok := nested(value); ok {
			return cmp.Or(innermost(inner), value)
		}
		return value
	case []any:
		var reasons []string
		for _, item := range value {
			if reason := innermost(item); reason != "" {
				reasons = append(reasons, reason)
			}
		}
		return strings.Join(reasons, "; ")
	case map[string]any:
		if place, ok := value["loc"].([]any); ok { // a validation error, which names its field apart
			return strings.TrimSpace(fmt.Sprint(place, " ", innermost(value["msg"])))
		}
		keys := []string{"metadata", "raw", "error", "errors", "message", "detail", "msg", "title", "response", "choices"}
		if _, plain := value["error"].(string); plain { // {"error": "Bad Request", "message": "the reason"}
			keys = []string{"message", "detail", "error"}
		}
		for _, key := range keys {
			if reason := innermost(value[key]); reason != "" {
				return reason
			}
		}
	}
	return ""
}

func (c *complaint) collect(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			switch name {
			case "input", "failed_generation", "delta", "output", "instructions", "tools":
				// Echoes of the conversation could hold any phrase.
			default:
				if key == "headers" {
					c.header.Set(name, scalar(value[name]))
				}
				c.collect(name, value[name])
			}
		}
	case []any:
		for _, item := range value {
			c.collect(key, item)
		}
	case string, float64:
		text := scalar(value)
		if inner, ok := nested(text); ok {
			c.collect(key, inner)
			return
		}
		c.words = append(c.words, key+" "+text)
		if code, _ := strconv.Atoi(text); c.status == 0 && code >= 400 && code < 600 &&
			slices.Contains([]string{"code", "status", "status_code", "statusCode"}, key) {
			c.status = code
		}
	}
}

func scalar(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _ := value.(string)
	return text
}

func notTheAPI(body []byte) *providers.Error {
	const advice = "; check the base URL, which usually ends in /v1"
	reason := "the answer is not the API's" + advice + ". It began: " + string(body)
	if isPage(body) {
		reason = "the answer is " + parseComplaint(body).reason + advice
	}
	return &providers.Error{Kind: providers.ServerFault, Reason: reason}
}

func redact(text, key string) string {
	var keys secrets.Keys
	keys.Add("", strings.TrimSpace(key))
	return keys.Redact(text)
}

// oneLine makes an endpoint's words safe to print, in about limit bytes.
func oneLine(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	}), " ")
}
