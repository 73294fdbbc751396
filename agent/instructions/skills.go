package instructions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"kicode/tools"
)

// Skill is a folder with a SKILL.md. The model knows it by name and description until it is used.
type Skill struct {
	Name, Description string
	Path, Dir         string // the SKILL.md and its folder, with links resolved
	// Manual marks one that only the user may start (disable-model-invocation).
	Manual bool

	from source
}

// Skills lists the project's skills and the user's by name. A project's wins over the user's.
func Skills(home, dir string, canRead func(path string) bool) (skills []Skill, warnings []string) {
	var found listing[Skill]
	for _, shelf := range shelves(home, dir, "skills", canRead) {
		for _, entry := range found.entries(shelf.source, shelf.path) {
			path := filepath.Join(shelf.path, entry.Name(), "SKILL.md")
			page, ok := found.open(shelf.source, path)
			if !ok {
				continue
			}
			skill := Skill{
				Name:        oneWord(cmp.Or(page.field("name"), entry.Name())),
				Description: page.field("description"),
				Path:        tools.Canonical(path),
				Dir:         tools.Canonical(filepath.Dir(path)),
				Manual:      strings.EqualFold(page.field("disable-model-invocation"), "true"),
				from:        shelf.source,
			}
			if skill.Description == "" {
				found.warnings = append(found.warnings, skipped(fmt.Errorf(`%s has no "description:" between --- lines at its top`, path)))
				continue
			}
			found.add(skill.Name, skill)
		}
	}
	return found.items, found.warnings
}

// Body reads the skill's instructions as they are now, without the front matter.
func (s Skill) Body() (string, error) {
	text, err := s.from.read(s.Path)
	return split(text).body, err
}
