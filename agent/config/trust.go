package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"kicode/sessions/disk"
)

const (
	trustFile    = "trust.json"
	trustVersion = 1
	maxTrustSize = 16 << 20
)

// trustStore is what the user has agreed to, by folder. It lives in their home, out of a clone's reach.
type trustStore struct {
	Version  int                `json:"version"`
	Projects map[string]project `json:"projects"`
}

type project struct {
	Trusted map[string]string `json:"trusted,omitempty"` // the digest of each entry's value
	Rules   []string          `json:"rules,omitempty"`
}

func (p *project) trust(l layer) {
	for _, e := range l {
		if e.key.trust == anyValue {
			continue
		}
		if p.Trusted == nil {
			p.Trusted = map[string]string{}
		}
		p.Trusted[e.name()] = digest(encode(e.value, "", ""))
	}
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// folder is the name that a project is stored under, however it was reached.
func folder(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir
}

func decodeTrust(path string, data []byte) (trustStore, error) {
	var store trustStore
	err := json.Unmarshal(data, &store)
	switch {
	case store.Version > trustVersion:
		return trustStore{}, fmt.Errorf("%s was written by a newer kicode; upgrade to use it", path)
	case err != nil && len(data) > 0:
		return trustStore{}, fmt.Errorf("%s is damaged (%w); delete it and trust your projects again", path, err)
	case store.Projects == nil:
		store.Projects = map[string]project{}
	}
	return store, nil
}

func readProject(home, dir string) (project, error) {
	path := filepath.Join(home, trustFile)
	data, err := disk.Read(path, maxTrustSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return project{}, err
	}
	store, err := decodeTrust(path, data)
	return store.Projects[folder(dir)], err
}

func updateProject(home, dir string, change func(*project) error) error {
	path := filepath.Join(home, trustFile)
	return disk.Update(path, func(old []byte) ([]byte, error) {
		store, err := decodeTrust(path, old)
		if err != nil {
			return nil, err
		}
		p := store.Projects[folder(dir)]
		if err := change(&p); err != nil {
			return nil, err
		}
		store.Version, store.Projects[folder(dir)] = trustVersion, p
		return append(encode(store, "", "  "), '\n'), nil
	})
}

// guards reports whether an entry of a project's file needs trust, given the settings below it.
func (c *Config) guards(e entry) bool {
	if e.key.trust != lowerOnly {
		return e.key.trust == needsTrust
	}
	present, _ := e.key.at(c).(*int)
	wanted, _ := e.value.(int)
	return *present != 0 && (wanted == 0 || wanted > *present)
}

// admit returns what applies of a project's file, and what in it needs trust.
func (c *Config) admit(home, path string, l layer) (allowed, guarded layer) {
	var known project
	if slices.ContainsFunc(l, c.guards) {
		var err error
		if known, err = readProject(home, filepath.Dir(path)); err != nil {
			c.Warnings = append(c.Warnings, err.Error())
		}
	}
	var names, lines []string
	for _, e := range l {
		if c.guards(e) {
			guarded = append(guarded, e)
			if value := encode(e.value, "", ""); known.Trusted[e.name()] != digest(value) {
				names = append(names, dotted(e.path))
				lines = append(lines, fmt.Sprintf("%s: %s", dotted(e.path), value))
				continue
			}
		}
		allowed = append(allowed, e)
	}
	if len(names) > 0 {
		shown := strings.Join(lines, "\n")
		c.Untrusted = &Untrusted{Path: path, Keys: names, Text: shown, Digest: digest([]byte(shown))}
		if len(names) > maxProblems {
			names = append(names[:maxProblems:maxProblems], "and more")
		}
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: ignoring %s until you trust this file; read it, then run kicode --trust", path, strings.Join(names, ", ")))
	}
	return allowed, guarded
}

// Trust accepts the content of a project's file that Untrusted.Digest stood for.
func Trust(home, dir, digest string) error {
	return updateProject(home, dir, func(p *project) error {
		c, guarded := load(home, dir, Flags{})
		if c.Untrusted == nil {
			return nil
		}
		if c.Untrusted.Digest != digest {
			return fmt.Errorf("%s changed after it was shown, so it was not trusted; look at it again", c.Untrusted.Path)
		}
		p.Trusted = nil
		p.trust(guarded)
		return nil
	})
}

// KeptRules returns the rules that the user allowed for good in a project.
func KeptRules(home, dir string) []string {
	p, _ := readProject(home, dir) // without its rules the gate only asks more often
	return p.Rules
}

// KeepRules adds to KeptRules.
func KeepRules(home, dir string, rules []string) error {
	return updateProject(home, dir, func(p *project) error {
		for _, rule := range rules {
			if !slices.Contains(p.Rules, rule) {
				p.Rules = append(p.Rules, rule)
			}
		}
		return nil
	})
}

// DropRule removes one of KeptRules.
func DropRule(home, dir, rule string) error {
	return updateProject(home, dir, func(p *project) error {
		p.Rules = slices.DeleteFunc(p.Rules, func(kept string) bool { return kept == rule })
		return nil
	})
}
