package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kicode/tools"
)

// What goes to the model from one file, and from all that are loaded together.
const (
	maxText  = 64 << 10
	maxTotal = 128 << 10
)

// File is one AGENTS.md or CLAUDE.md.
type File struct{ Path, Text string }

// Load returns the user's instructions, then the project's from the repository root down to dir.
func Load(home, dir string, canRead func(path string) bool) (files []File, warnings []string) {
	var found gathering
	found.add(source{}, home)
	project := source{Root(dir), canRead}
	for _, folder := range between(project.root, dir) {
		if folder != home {
			found.add(project, folder)
		}
	}
	return found.files, found.warnings
}

// Nested returns the instructions in the folders below dir on the way to a touched path.
func Nested(dir, touched string, canRead func(path string) bool) []File {
	if !filepath.IsAbs(touched) {
		touched = filepath.Join(dir, touched)
	}
	if !tools.Within(dir, touched) || filepath.Clean(touched) == dir {
		return nil
	}
	if info, err := os.Stat(touched); err != nil || !info.IsDir() {
		touched = filepath.Dir(touched)
	}
	var found gathering
	project := source{Root(dir), canRead}
	for _, folder := range between(dir, filepath.Clean(touched))[1:] {
		found.add(project, folder)
	}
	return found.files
}

type gathering struct {
	files    []File
	warnings []string
	size     int
}

// add takes a folder's AGENTS.md, or else its CLAUDE.md.
func (g *gathering) add(from source, folder string) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		path := filepath.Join(folder, name)
		text, err := from.read(path)
		if err != nil && !absent(err) {
			g.warnings = append(g.warnings, skipped(err))
		}
		if text != "" {
			g.keep(File{path, text})
			return
		}
	}
}

func (g *gathering) keep(file File) {
	if len(file.Text) > maxText {
		g.warnings = append(g.warnings, fmt.Sprintf("%s is long, so the model gets only its first %d KiB", file.Path, maxText>>10))
		file.Text = strings.ToValidUTF8(file.Text[:maxText], "") + "\n[Cut short. Read the file for the rest.]"
	}
	if slices.ContainsFunc(g.files, func(f File) bool { return f.Text == file.Text }) {
		return // a link to one that is already here
	}
	g.files, g.size = append(g.files, file), g.size+len(file.Text)
	// The nearest file matters most, so the farthest makes room.
	for g.size > maxTotal {
		g.warnings = append(g.warnings, fmt.Sprintf("%s is skipped, since instructions may take %d KiB in all", g.files[0].Path, maxTotal>>10))
		g.files, g.size = g.files[1:], g.size-len(g.files[0].Text)
	}
}
