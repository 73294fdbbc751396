package state

import (
	"slices"
	"strings"

	"kicode/tools/git"
	"kicode/tui/layout"
)

// ListWorktrees is Work that lists the worktrees of a session's repository for their panel.
type ListWorktrees struct {
	Show func(git.Repo, []git.Worktree, error) Then
}

// Do implements Work.
func (l ListWorktrees) Do(env Env) Then {
	repo, err := env.Session.Repo(env.Context)
	if err != nil {
		return l.Show(repo, nil, err)
	}
	all, err := repo.Worktrees(env.Context)
	return l.Show(repo, all, err)
}

// worktreePicker is the list of worktrees. Its search is also the name of a new one.
type worktreePicker struct {
	List
	repo git.Repo
	all  []git.Worktree
}

func showWorktrees(s *State, name string) {
	p := &worktreePicker{}
	p.List = List{Title: "Worktrees", Note: "loading…", OnChoose: p.choose, OnSearch: func(s *State, _ string) { p.show(s) }}
	p.offerRemoval("remove", p.askToRemove)
	p.Search.SetText(headline(name))
	s.Choose(&p.List, nil)
	s.Do(Task{s.Tab().Key, ListWorktrees{func(repo git.Repo, all []git.Worktree, err error) Then {
		return func(s *State) {
			p.repo, p.all, p.Note = repo, all, ""
			if p.show(s); err != nil {
				p.Note, p.Keys = err.Error(), nil
			}
		}
	}}})
}

func (p *worktreePicker) show(s *State) {
	name := strings.TrimSpace(p.Search.Text())
	var rows []Row
	for _, w := range p.all {
		if w.Bare || !strings.Contains(strings.ToLower(w.Name()), strings.ToLower(name)) {
			continue
		}
		row := Row{ID: w.Path, Label: w.Name(), Detail: s.Shorten(w.Path), Value: w,
			Help: "enter opens it in a new tab; type a name to create another"}
		switch {
		case w.Missing:
			row.Disabled = "its folder is gone"
		case w.Path == p.repo.Top:
			row.Mark = "●"
		}
		if w.Branch == "" {
			row.Detail = layout.Dotted("no branch", row.Detail)
		}
		rows = append(rows, row)
	}
	exact := slices.IndexFunc(rows, func(row Row) bool { return row.Label == name })
	if exact >= 0 {
		rows[0], rows[exact] = rows[exact], rows[0]
	} else if name != "" && len(p.all) > 0 {
		create := Row{Label: "Create " + name, Mark: "+"}
		if err := git.CheckName(name); err != nil {
			create.Disabled = err.Error()
		} else {
			create.Help = "checks out that branch, or starts it at this commit, in " + s.Shorten(p.all[0].Beside(name))
		}
		rows = append(rows, create)
	}
	p.resetRows(rows)
}

func (p *worktreePicker) choose(s *State, row Row) {
	if w, ok := row.Value.(git.Worktree); ok {
		s.openIn(w.Path)
		return
	}
	repo, name := p.repo, strings.TrimSpace(p.Search.Text())
	s.Say("creating the worktree " + name + "…")
	s.Do(Task{Work: WorkFunc(func(env Env) Then {
		path, err := repo.AddWorktree(env.Context, name)
		return func(s *State) {
			if s.Flash = (Flash{}); err != nil {
				s.Tab().Warn(err.Error())
			} else {
				s.openIn(path)
			}
		}
	})})
}

// openIn starts a session in a folder and a new tab, with the model and mode of the one in view.
func (s *State) openIn(dir string) {
	tab := s.front(s.tabLike(s.Tab()))
	like, key := tab.Status.State, tab.Key
	like.Dir, tab.Status.Dir = "", dir
	s.start(tab, Open{Dir: dir, Like: &like})
	s.Do(Call{key, WorkFunc(func(env Env) Then { return arrived(env, key) })})
}

func (p *worktreePicker) askToRemove(s *State, row Row, confirm func(*State, string, Then)) {
	repo, w := p.repo, row.Value.(git.Worktree)
	s.Do(Task{Work: WorkFunc(func(env Env) Then {
		ignored, err := repo.Removable(env.Context, w.Path)
		if err == nil {
			err = env.Host.Vacant(w.Path)
		}
		if err != nil {
			return func(s *State) { s.Refuse(err.Error()) }
		}
		question := "remove " + w.Name()
		if len(ignored) > 0 {
			question += ", deleting what git ignores there: " + git.Some(ignored, 8)
		} else if w.Branch != "" {
			question += "; its branch stays"
		}
		return func(s *State) { confirm(s, question, func(s *State) { p.remove(s, w, ignored) }) }
	})})
}

func (p *worktreePicker) remove(s *State, w git.Worktree, agreed []string) {
	repo := p.repo
	s.Do(Task{Work: WorkFunc(func(env Env) Then {
		err := env.Host.Vacant(w.Path)
		if err == nil {
			err = repo.RemoveWorktree(env.Context, w.Path, agreed)
		}
		return func(s *State) {
			if err != nil {
				s.Refuse(err.Error())
				return
			}
			p.all = slices.DeleteFunc(p.all, func(other git.Worktree) bool { return other == w })
			p.show(s)
			s.Say("removed " + w.Name())
		}
	})})
}
