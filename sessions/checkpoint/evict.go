package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// folders lists the storage of every folder under root.
func folders(root string) (dirs []string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(root, entry.Name()))
		}
	}
	return dirs
}

// evict removes the packs and trees that were used longest ago, whatever folder
// they are for, until root holds at most limit bytes. A failure only puts that off.
func evict(root string, limit int64) {
	type candidate struct {
		path string
		used time.Time
	}
	var candidates []candidate
	var total int64
	sizes, remaining := map[string]int64{}, map[string]int{}
	for _, dir := range folders(root) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			sizes[path], total = info.Size(), total+info.Size()
			if strings.HasSuffix(path, packSuffix) || entry.Name() == treeFile {
				candidates = append(candidates, candidate{path, info.ModTime()})
				remaining[dir]++
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.used.Compare(b.used) })
	for _, oldest := range candidates {
		if total <= limit {
			return
		}
		for _, path := range []string{oldest.path, strings.TrimSuffix(oldest.path, packSuffix) + indexSuffix} {
			if os.Remove(path) == nil {
				total -= sizes[path]
			}
		}
		dir := filepath.Dir(oldest.path)
		if remaining[dir]--; remaining[dir] == 0 {
			_ = os.RemoveAll(dir)
		}
	}
}
