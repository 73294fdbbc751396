package state

import (
	"cmp"
	"fmt"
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
	cut := strings.LastIndex(args, " ")
	switch i := find(args[:max(cut, 0)]); {
	case args == "":
		s.openSettings("")
	case find(args) >= 0:
		s.openSettings(settingRows()[find(args)].Key)
	case i < 0:
		s.Refuse("no such setting; /settings lists them")
	default:
		s.setSetting(settingRows()[i], strings.ToLower(args[cut+1:]))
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
				values := s.steps(setting)
				s.save(setting.Key, values[(max(slices.Index(values, s.setting(setting.Key)), 0)+by+len(values))%len(values)], show)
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

// chooseWord sets a value for the session, from an argument or a list in which Ctrl+S also saves it.
func (s *State) chooseWord(title, key, arg, current string, details map[string]string, set func(s *State, value string)) {
	values := config.Values(key)
	if arg = strings.ToLower(arg); slices.Contains(values, arg) {
		set(s, arg)
		return
	}
	var rows []Row
	for _, value := range values {
		rows = append(rows, Row{ID: value, Label: value, Detail: details[value], Current: value == current})
	}
	if arg != "" {
		s.Refuse("choose from " + strings.Join(values, ", "))
		return
	}
	keep := func(s *State, row Row) {
		if row.ID == "" {
			return
		}
		s.Panel = nil
		set(s, row.ID)
		s.inSession(func(env Env) Then {
			stored := row.ID
			if stored == defaultVariant {
				stored = ""
			}
			err := env.Host.Save(key, stored)
			return reloaded(env, savedAs(env, err, key+" "+row.ID, key))
		})
	}
	s.Choose(&List{Title: title, Keys: []ListKey{{"ctrl+s", "set default", keep}}, OnChoose: func(s *State, row Row) { set(s, row.ID) }}, rows)
}

const defaultVariant = "default"

func chooseVariant(s *State, name string) {
	details := map[string]string{defaultVariant: "left to the endpoint", "none": "no reasoning", "xhigh": "few models take it", "max": "few models take it"}
	s.chooseWord("Reasoning effort", "variant", name, cmp.Or(s.Tab().Status.Variant, defaultVariant), details, func(s *State, variant string) {
		s.inSession(func(env Env) Then { return saying(env.Session.SetVariant(variant), "reasoning effort: "+variant) })
	})
}

func chooseApproval(s *State, name string) {
	details := map[string]string{
		string(gate.Ask):   "asks before edits and commands",
		string(gate.Edits): "edits in the project run unasked",
		string(gate.Auto):  "sandboxed commands run unasked too",
	}
	s.chooseWord("Approval", approveKey, name, s.setting(approveKey), details, func(s *State, level string) {
		s.inSession(func(env Env) Then { return saying(setApproval(env, gate.Approval(level)), details[level]) })
	})
}

func setApproval(env Env, level gate.Approval) error {
	if err := env.Session.SetApproval(level); err != nil || level != gate.Auto {
		return err
	}
	if err := env.Session.Sandbox(); err != nil {
		return fmt.Errorf("commands will still ask: %w", err)
	}
	return nil
}

func reload(s *State, _ string) {
	tab := s.Tab()
	s.inSession(func(env Env) Then {
		env.Host.Reload()
		settings, own := loadConfig(env), env.Session.Config()
		return func(s *State) {
			s.raise(tab, own, s.configure(settings))
			tab.Note("reloaded " + cmp.Or(s.shortenAll(own.Files), "the instructions; there is no kicode.json"))
		}
	})
}
