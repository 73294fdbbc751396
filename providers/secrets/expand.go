package secrets

import (
	"fmt"
	"os"
	"strings"
)

// Expand replaces each {env:NAME} in the values, and adds what it stood for to the keys.
func (k *Keys) Expand(values map[string]string) (map[string]string, error) {
	expanded := make(map[string]string, len(values))
	for key, value := range values {
		pieces := strings.Split(value, "{env:")
		for i, piece := range pieces[1:] {
			name, rest, closed := strings.Cut(piece, "}")
			secret, set := os.LookupEnv(name)
			switch {
			case !closed:
				return nil, fmt.Errorf("the {env: in its %s has no closing brace", key)
			case !set:
				return nil, fmt.Errorf("its %s needs the variable %s, which is not set", key, name)
			}
			k.Add("", secret)
			pieces[i+1] = secret + rest
		}
		expanded[key] = strings.Join(pieces, "")
	}
	return expanded, nil
}
