package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/tools"
	"kicode/tools/git"
)

// Repo returns the git working tree that the session works in.
func (s *Session) Repo(ctx context.Context) (git.Repo, error) {
	return git.Open(ctx, s.Status().Dir, s.host.keys.Environ())
}

// Vacant returns an error if this run works in a folder, or somewhere under it.
func (h *Host) Vacant(dir string) error {
	h.mu.Lock()
	open := slices.Clone(h.sessions)
	h.mu.Unlock()
	switch {
	case tools.Within(dir, h.Root()):
		return errors.New("kicode was started there, so it cannot be removed")
	case slices.ContainsFunc(open, func(s *Session) bool { return tools.Within(dir, s.Status().Dir) }):
		return errors.New("a tab works there; close it first")
	}
	return nil
}

const reviewTask = `Review the changes below, and edit nothing. Read the code around them where you need to.
Report bugs, security holes, lost data and missing tests, the gravest first, each with its file, line and a fix.
Skip matters of taste. If you find nothing, say so.`

// Review returns a request to review the changes since a commit (by default HEAD), or those in a range.
func (s *Session) Review(ctx context.Context, ref string) (agent.Prompt, error) {
	const mostBytes, mostNames = 256 << 10, 100
	repo, err := s.Repo(ctx)
	if err != nil {
		return agent.Prompt{}, err
	}
	// At about four bytes a token, the diff leaves half of the window free.
	limit, canRead := min(cmp.Or(2*s.Status().Window, mostBytes), mostBytes), s.canRead()
	changes, err := repo.Diff(ctx, ref, limit, func(path string) bool { return !canRead(path) })
	if err != nil {
		return agent.Prompt{}, err
	}
	if len(changes.Withheld) > 0 {
		s.Notify("left out of the review, as secret or denied: "+git.Some(changes.Withheld, 10), false)
	}
	if len(changes.Files)+len(changes.Untracked) == 0 {
		return agent.Prompt{}, fmt.Errorf("nothing to review in git diff %s; name an earlier commit, as in /review HEAD~1", cmp.Or(ref, "HEAD"))
	}
	parts := []string{reviewTask, fmt.Sprintf("This is `git diff %s` in %s:", cmp.Or(ref, "HEAD"), repo.Top), Fenced("diff", changes.Patch)}
	if changes.Cut {
		s.Notify(fmt.Sprintf("the diff is over %d KiB; the model gets its start and the names of the files", limit>>10), true)
		parts = append(parts, "The diff was too long, and is cut short. Look at the rest yourself. It covers: "+git.Some(changes.Files, mostNames))
	}
	if len(changes.Untracked) > 0 {
		parts = append(parts, "These are new and untracked, so read them as well: "+git.Some(changes.Untracked, mostNames))
	}
	return agent.Prompt{Text: strings.Join(parts, "\n\n"), Shown: strings.TrimSpace("/review " + ref)}, nil
}
