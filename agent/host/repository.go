package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/providers"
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

const initTask = `Study this project, then write AGENTS.md in the working folder: the notes that a coding agent reads before every task here.
Look at the README, the build and CI files, any rules for other agents, and enough of the code to see how it fits together.
Cover the commands to build, lint and test (one test too), the layout, the conventions, and what is easy to get wrong.
Put down only what you saw, in under 60 lines, with no general advice.
If AGENTS.md exists, keep what it says, and edit only what is wrong or missing.`

// Init records the session's settings in its folder's kicode.json, and returns a request to propose AGENTS.md.
func (s *Session) Init() agent.Prompt {
	state, settings, flags := s.Status(), s.Config(), s.host.options.Flags
	usual, err := settings.Routes()
	if state.Model != "" && (err != nil || usual[0].Model != state.Model) {
		flags.Model = state.Model
	}
	if state.BaseURL != "" && (err != nil || usual[0].BaseURL != state.BaseURL) {
		same := func(e providers.Endpoint) bool { return e.Name == state.Provider && e.BaseURL == state.BaseURL }
		if flags.Provider, flags.BaseURL = "", state.BaseURL; slices.ContainsFunc(settings.Endpoints(), same) {
			flags.Provider, flags.BaseURL = state.Provider, ""
		}
	}
	switch changed, err := config.Init(s.host.home, state.Dir, flags); {
	case err != nil:
		s.Notify(err.Error(), true)
	case changed:
		s.host.Refresh()
		s.Notify("recorded the settings in "+config.FileName, false)
	default:
		s.Notify(config.FileName+" already records the settings", false)
	}
	return agent.Prompt{Text: initTask, Shown: "/init"}
}
