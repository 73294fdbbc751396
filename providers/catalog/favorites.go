package catalog

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kicode/sessions/disk"
)

const maxRecent = 5

// Choice is a model on an endpoint. Two endpoints may use the same model ID.
type Choice struct {
	BaseURL string `json:"baseUrl"`
	Model   string `json:"model"`
}

// shortlist is the stored form of favorites.json.
type shortlist struct {
	Version   int      `json:"version"`
	Favorites []Choice `json:"favorites,omitempty"`
	Recent    []Choice `json:"recent,omitempty"`
}

// Favorites returns the models that the user keeps, oldest first.
func (c *Catalog) Favorites() []Choice { return c.shortlist().Favorites }

// Recent returns the last few models chosen, newest first.
func (c *Catalog) Recent() []Choice { return c.shortlist().Recent }

// ToggleFavorite keeps a model or lets it go, and reports whether it is now kept.
func (c *Catalog) ToggleFavorite(choice Choice) (kept bool, err error) {
	err = c.changeShortlist(func(s *shortlist) {
		if kept = !slices.Contains(s.Favorites, choice); kept {
			s.Favorites = append(s.Favorites, choice)
		} else {
			s.Favorites = without(s.Favorites, choice)
		}
	})
	return kept, err
}

// Used puts a model at the head of Recent.
func (c *Catalog) Used(choice Choice) error {
	return c.changeShortlist(func(s *shortlist) {
		s.Recent = append([]Choice{choice}, without(s.Recent, choice)...)
		s.Recent = s.Recent[:min(len(s.Recent), maxRecent)]
	})
}

func without(choices []Choice, choice Choice) []Choice {
	return slices.DeleteFunc(choices, func(other Choice) bool { return other == choice })
}

func (c *Catalog) shortlistPath() string { return filepath.Join(c.home, "favorites.json") }

// shortlist is empty when the file cannot be used; a change to it says why.
func (c *Catalog) shortlist() shortlist {
	data, _ := disk.Read(c.shortlistPath(), maxFile)
	s, _ := c.parseShortlist(data)
	return s
}

func (c *Catalog) parseShortlist(data []byte) (s shortlist, err error) {
	text := disk.Text(data)
	if strings.TrimSpace(text) == "" {
		return s, nil
	}
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return shortlist{}, fmt.Errorf("%s is damaged (%w); mend it or delete it", c.shortlistPath(), err)
	}
	if s.Version > version {
		return shortlist{}, fmt.Errorf("%s was written by a newer kicode; upgrade to change it", c.shortlistPath())
	}
	return s, nil
}

func (c *Catalog) changeShortlist(change func(*shortlist)) error {
	return disk.Update(c.shortlistPath(), func(old []byte) ([]byte, error) {
		s, err := c.parseShortlist(old)
		if err != nil {
			return nil, err
		}
		change(&s)
		s.Version = version
		return json.MarshalIndent(s, "", "  ")
	})
}
