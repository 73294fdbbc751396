package config

import (
	"errors"
	"net/url"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"kicode/providers/catalog"
)

// The errors here never repeat the value, which could be a key in the wrong place.

// trim drops what copying and pasting leaves around a value.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func tidyName(s string) (string, error) {
	s = trim(s)
	switch {
	case s == "":
		return "", errors.New("is empty")
	case strings.ContainsFunc(s, unicode.IsControl):
		return "", errors.New("holds a control character")
	}
	return s, nil
}

func tidyAddress(s string) (string, error) {
	s = trim(s)
	if lower := strings.ToLower(s); !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://") {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return tidyName(s)
}

// TidyURL turns an address as it was pasted into a base URL. The error reads on from the value's name.
func TidyURL(s string) (string, error) {
	s, err := tidyAddress(s)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(s)
	switch {
	case err != nil || parsed.Hostname() == "" || strings.ContainsFunc(s, unicode.IsSpace):
		return "", errors.New("must be a URL such as https://example.com/v1")
	case parsed.User != nil:
		return "", errors.New("must not hold a password; name the key's variable in apiKeyEnv")
	case parsed.RawQuery != "":
		return "", errors.New(`must not have a query; remove the "?" and what follows`)
	}
	path := strings.TrimRight(parsed.EscapedPath(), "/")
	for _, operation := range []string{"/chat/completions", "/responses", "/messages"} {
		path = strings.TrimSuffix(path, operation)
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + path, nil
}

// TidyKey turns a key as it was pasted into what a header can carry. The error reads on from the key's name.
func TidyKey(s string) (string, error) {
	// cmd.exe and some .env loaders keep the quotes.
	s = trim(strings.TrimPrefix(strings.Trim(trim(s), `"'`), "Bearer "))
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("holds a line break or another character that no key has; copy the key again")
	}
	return s, nil
}

func tidyVariable(s string) (string, error) {
	s = strings.TrimPrefix(strings.Trim(trim(s), "${}%"), "env:")
	// Some keys are valid names too, but no one names a variable like this.
	random := len(s) >= 30 && strings.ContainsFunc(s, unicode.IsLower) && strings.ContainsFunc(s, unicode.IsDigit)
	if s == "" || random || strings.ContainsFunc(s, func(r rune) bool { return !inVariable(r) }) {
		return "", errors.New("must be the name of the variable that holds the key, not the key")
	}
	return s, nil
}

func inVariable(r rune) bool {
	return r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func tidyGlob(s string) (string, error) {
	if !doublestar.ValidatePattern(s) {
		return "", errors.New("must be a glob such as **/*.go")
	}
	return s, nil
}

func checkProvider(name string, set fieldSet) error {
	if _, known := catalog.Find(name); !known && !set.has("baseUrl") {
		return errors.New(`needs "baseUrl", since it is not a service that kicode knows`)
	}
	return nil
}

// checkServer also fills in the type, which the other fields imply.
func checkServer(name string, set fieldSet) error {
	if !set.has("type") {
		set["type"] = "local"
		if set.has("url") {
			set["type"] = "remote"
		}
	}
	switch {
	case set["enabled"] == false:
		return nil
	case set["type"] == "remote":
		return needs("url")(name, set)
	}
	return needs("command")(name, set)
}
