package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Changes is a diff, and what it leaves out. Names are relative to the root.
type Changes struct {
	Patch string
	// Cut is set if Patch stops at the limit, before the end of Files.
	Cut                        bool
	Files, Untracked, Withheld []string
}

// Diff compares the working tree with a commit, by default HEAD, or the ends of a range.
// It reads at most limit bytes, and withholds the files that are hidden.
func (r Repo) Diff(ctx context.Context, ref string, limit int, hidden func(path string) bool) (Changes, error) {
	base, err := r.base(ctx, ref)
	if err != nil {
		return Changes{}, err
	}
	changed, err := r.entries(ctx, "diff", "--name-only", "-z", "--no-renames", base, "--")
	if err != nil {
		return Changes{}, err
	}
	var changes Changes
	args := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short", base, "--", "."}
	for _, name := range changed {
		if hidden(filepath.Join(r.Top, name)) {
			changes.Withheld, args = append(changes.Withheld, name), append(args, ":(exclude,literal)"+name)
		} else {
			changes.Files = append(changes.Files, name)
		}
	}
	patch := head{limit: limit}
	if err := r.run(ctx, &patch, args...); err != nil && !patch.full {
		return Changes{}, err
	}
	changes.Patch, changes.Cut = string(patch.data[:bytes.LastIndexByte(patch.data, '\n')+1]), patch.full
	if strings.Contains(base, "..") {
		return changes, nil
	}
	untracked, err := r.entries(ctx, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "-z")
	for _, name := range untracked {
		if !hidden(filepath.Join(r.Top, name)) {
			changes.Untracked = append(changes.Untracked, name)
		}
	}
	return changes, err
}

// base returns ref once it is known to name commits, and so neither an option nor a file's content.
func (r Repo) base(ctx context.Context, ref string) (string, error) {
	if ref == "" {
		if r.hasCommit(ctx, "HEAD") {
			return "HEAD", nil
		}
		return r.output(ctx, "hash-object", "-t", "tree", "--stdin") // the empty tree
	}
	from, to, _ := strings.Cut(ref, "..")
	for _, end := range []string{from, strings.TrimPrefix(to, ".")} {
		if strings.HasPrefix(end, "-") || !r.hasCommit(ctx, cmp.Or(end, "HEAD")) {
			return "", fmt.Errorf("%q is not a commit here; name a branch, a tag, a commit or a range such as main...HEAD", end)
		}
	}
	return ref, nil
}

// head keeps the start of what is written, and then makes the writer stop.
type head struct {
	data  []byte
	limit int
	full  bool
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), h.limit-len(h.data))
	if h.data = append(h.data, p[:n]...); n < len(p) {
		h.full = true
		return n, errors.New("the limit is reached")
	}
	return n, nil
}

// Some names the first n of a list, and counts the rest.
func Some(names []string, n int) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
}
