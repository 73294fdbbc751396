package state

import (
	"cmp"
	"slices"
	"strings"

	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/tui/theme"
)

const approveKey = "approve"

func settingRows() []config.Setting {
	return append(config.Settings(), config.Setting{Key: approveKey, Label: "Approval", Group: "Safety", Values: config.Values(approveKey),
		Help: "What runs unasked: only reads, edits too, or sandboxed commands too."})
}

func (s *State) setting(key string) string {
	if key == approveKey {
		return cmp.Or(string(s.Tab().Status.Approval), s.Config.Approve)
	}
	return s.Display.Get(key)
}

func changeSettings(s *State, args string) {
	squash := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	find := func(name string) int {
		return slices.IndexFunc(settingRows(), func(row config.Setting) bool {
			return strings.EqualFold(squash(name), row.Key) || strings.EqualFold(squash(name), squash(row.Label))
		})
	}
	name, value, _ := strings.CutLast(args, " ")
	switch i := find(name); {
	case args == "":
		s.openSettings("")
	case find(args) >= 0:
		s.openSettings(settingRows()[find(args)].Key)
	case i < 0:
		s.Refuse("no such setting; /settings lists them")
	default:
		s.setSetting(settingRows()[i], strings.ToLower(value))
	}
}

func (s *State) setSetting(setting config.Setting, value string) {
	if slices.Contains(setting.Values, value) {
		s.save(setting.Key, value, nil)
	} else {
		s.Tab().Warn("usage: /settings " + setting.Key + " " + strings.Join(setting.Values, "|"))
	}
}

func (s *State) openSettings(at string) {
	list := &List{Title: "Settings", Stays: true, Hint: "‹/› change · enter value · ↑↓ move · esc close"}
	rows := func(s *State) (rows []Row) {
		for _, setting := range settingRows() {
			rows = append(rows, Row{ID: setting.Key, Label: setting.Label, Group: setting.Group, Help: setting.Help,
				Detail: s.setting(setting.Key), Keywords: setting.Key, Value: setting})
		}
		return rows
	}
	show := func(s *State) { list.setRows(rows(s)) }
	step := func(by int) func(*State, Row) {
		return func(s *State, row Row) {
			if setting, ok := row.Value.(config.Setting); ok {
				s.save(setting.Key, stepFrom(s.steps(setting), s.setting(setting.Key), by), show)
				show(s)
			}
		}
	}
	list.OnChoose, list.Keys = step(1), []ListKey{{Key: "left", Run: step(-1)}, {Key: "right", Run: step(1)}}
	s.Choose(list, rows(s))
	list.seek(func(row *Row) bool { return row.ID == at })
}

// steps are the values that a row goes through: of the themes, those that suit the colour mode.
func (s *State) steps(setting config.Setting) []string {
	if setting.Key != "theme" {
		return setting.Values
	}
	return slices.DeleteFunc(slices.Clone(setting.Values), func(name string) bool {
		t := theme.Named(name)
		return !t.Inherit && t.Dark != (s.Display.ColorMode == "dark")
	})
}

// save puts a valid setting into effect at once, and writes it to the user's file.
func (s *State) save(key, value string, done Then) {
	if key == approveKey {
		s.Tab().Status.Approval = gate.Approval(value)
	} else if err := s.Display.Set(key, value); err != nil {
		s.Refuse(err.Error())
		return
	}
	related := []string{key}
	if key == "theme" || key == "colorMode" {
		related = []string{"theme", "colorMode"}
	}
	s.saving++
	s.inSession(func(env Env) Then {
		err := env.Host.Save(key, value)
		settings := loadConfig(env)
		told := saying(err, "saved: "+key+" "+value)
		if key == approveKey {
			if trouble := setApproval(env, gate.Approval(settings.Approve)); err == nil && trouble != nil {
				told = saying(trouble, "")
			}
		}
		if err == nil && value != cmp.Or(settings.Display.Get(key), settings.Approve) {
			told = savedAs(env, nil, key+" "+value, related...)
		}
		return func(s *State) {
			// Only the last of several quick steps is followed, or the screen would go back to an earlier one.
			if s.saving--; s.saving == 0 && err == nil {
				if s.configure(settings); key == "thinking" {
					s.Display.Thinking = settings.Display.Thinking
				}
			}
			told(s)
			done.apply(s)
		}
	})
}

func chooseTheme(s *State, name string) {
	if name != "" {
		s.setSetting(config.Settings()[0], strings.ToLower(name))
		return
	}
	had := s.Display.Theme
	var rows []Row
	for _, t := range theme.All() {
		row := Row{ID: t.Name, Label: t.Name, Detail: t.Description, Current: t.Name == had, Keywords: "light"}
		if t.Dark {
			row.Keywords = "dark"
		}
		rows = append(rows, row)
	}
	s.Choose(&List{
		Title: "Themes", Hint: "enter keep · esc back to " + had,
		OnMove:   func(s *State, row Row) { s.Display.Theme = row.ID },
		OnClose:  func(s *State) { s.Display.Theme = had },
		OnChoose: func(s *State, row Row) { s.save("theme", row.ID, nil) },
	}, rows)
}
