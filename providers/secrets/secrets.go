// Package secrets keeps providers' keys out of everything but their own requests.
package secrets

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
)

// Placeholder stands where a key was.
const Placeholder = "[redacted key]"

// minLength spares stand-ins such as "local" or "lm-studio", which are ordinary words.
const minLength = 12

// Keys is every key that this process knows. The zero value is empty, and it is safe for concurrent use.
type Keys struct {
	mu        sync.RWMutex
	variables []string
	values    []string // longest first, so that a key inside another leaves nothing behind
}

// Add registers a key and the variable that it came from. Either may be empty.
func (k *Keys) Add(variable, value string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if variable != "" && !slices.Contains(k.variables, variable) {
		k.variables = append(k.variables, variable)
	}
	if len(value) >= minLength && !slices.Contains(k.values, value) {
		// A command that prints a UTF-16 file spells the key with a NUL between its letters.
		k.values = append(k.values, value, strings.Join(strings.Split(value, ""), "\x00"))
		slices.SortFunc(k.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

// Redact replaces every key in text with Placeholder.
func (k *Keys) Redact(text string) string {
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, value := range k.values {
		text = strings.ReplaceAll(text, value, Placeholder)
	}
	return text
}

// Unfinished returns the length of the longest end of text that could be the
// start of a key. Whoever redacts a stream holds that much back.
func (k *Keys) Unfinished(text string) int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	longest := 0
	for _, value := range k.values {
		for n := min(len(value)-1, len(text)); n > longest; n-- {
			if strings.HasSuffix(text, value[:n]) {
				longest = n
			}
		}
	}
	return longest
}

// Environ is the process's environment less every variable that holds a key.
func (k *Keys) Environ() []string {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(k.variables, name) ||
			slices.ContainsFunc(k.values, func(key string) bool { return strings.Contains(value, key) })
	})
}
