package state

import (
	"errors"
	"path/filepath"

	"kicode/agent/attach"
	"kicode/tui/local"
)

// Upload asks which files to attach: in the platform's dialog, or else in a list of our own.
func (s *State) Upload() {
	if s.Say("choose files in the dialog"); s.intake.picking {
		return
	}
	s.intake.picking = true
	tab, dir := s.Tab(), s.Tab().Status.Dir
	s.Do(Task{Work: WorkFunc(func(env Env) Then {
		paths, err := local.Pick(env.Context, dir)
		env.Post(func(s *State) { s.intake.picking, s.Flash = false, Flash{} })
		if errors.Is(err, local.ErrNoDialog) {
			return browse(tab, dir).Do(env)
		}
		if len(paths) == 0 {
			return Failure(err)
		}
		return load(tab, paths...).Do(env)
	})})
}

func load(tab *Tab, paths ...string) WorkFunc {
	return func(Env) Then {
		media, err := attach.Load(paths)
		return func(s *State) {
			if err != nil {
				tab.Warn(err.Error())
			} else {
				s.attach(tab, paths, media)
			}
		}
	}
}

// browse lists a folder, to choose a file in it or go to another.
func browse(tab *Tab, dir string) WorkFunc {
	return func(Env) Then {
		folders, files, err := local.Browse(dir)
		return browsed(tab, dir, folders, files, err)
	}
}

func browsed(tab *Tab, dir string, folders, files []string, err error) Then {
	var rows []Row
	for _, name := range files {
		rows = append(rows, Row{Label: name, Group: "Files", Value: load(tab, filepath.Join(dir, name))})
	}
	if filepath.Dir(dir) != dir {
		folders = append([]string{".."}, folders...)
	}
	for _, name := range folders {
		rows = append(rows, Row{Label: name + "/", Group: "Folders", Value: browse(tab, filepath.Join(dir, name))})
	}
	return func(s *State) {
		list := &List{Title: "Attach from " + s.Shorten(dir), OnChoose: func(s *State, row Row) { s.Do(Await{row.Value.(Work)}) }}
		if err != nil {
			list.Note = err.Error()
		} else if len(files) == 0 {
			list.Note = "no pictures or sounds here; type @ in the prompt for other files"
		}
		s.Choose(list, rows)
	}
}
