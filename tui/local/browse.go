package local

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Browse lists a folder's folders, and its files whose names say that they can be attached. Hidden ones go last.
func Browse(dir string) (folders, files []string, err error) {
	entries, err := os.ReadDir(dir)
	hidden := func(entry os.DirEntry) int { return strings.Count(entry.Name()[:1], ".") }
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return hidden(a) - hidden(b) })
	supported := strings.Fields(patterns)
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(dir, name))
			isDir = err == nil && target.IsDir()
		}
		if isDir {
			folders = append(folders, name)
		} else if slices.Contains(supported, "*"+strings.ToLower(filepath.Ext(name))) {
			files = append(files, name)
		}
	}
	return folders, files, err
}

// Link is the file URL of an absolute path.
func Link(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
