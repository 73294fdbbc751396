package state

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kicode/tui/input"
)

// Action is something that a key does. The "keys" setting rebinds it by Name.
type Action struct {
	Name string
	Keys []string
	// Help describes it in /help. One without is left out.
	Help  string
	Scope Scope
	// When, if set, must hold. Of the actions on one key, the first that applies is run.
	When func(*State) bool
	Run  func(*State)
}

// Scope says where an Action applies.
type Scope int

// The scopes.
const (
	AtPrompt   Scope = iota // with no panel and no card
	InTab                   // with no panel
	InField                 // wherever there is a text field
	Everywhere              // even before a panel or a card sees the key
)

// actionTable is every key's action. A feature adds its group here, before any whose keys it shares.
func actionTable() []Action {
	return slices.Concat(
		completionActions(),
		rosterActions(),
		clipboardActions(),
		sessionActions(),
		viewActions(),
		editActions(),
	)
}

// keysOf returns the keys that are bound to an action.
func (s *State) keysOf(name string) []string {
	return first(s.actions, func(a Action) bool { return a.Name == name }).Keys
}

// Hint returns an action's first key and then a label, or nothing if it has no key.
func (s *State) Hint(name, label string) string {
	if keys := s.keysOf(name); len(keys) > 0 {
		return keys[0] + " " + label
	}
	return ""
}

// bind gives actions the keys that the user chose, and takes those keys from any other that would win.
func bind(actions []Action, chosen map[string][]string) (bound []Action, warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		i := slices.IndexFunc(actions, func(a Action) bool { return a.Name == name })
		if i < 0 {
			warnings = append(warnings, fmt.Sprintf("kicode.json: keys: there is no action %q; /help lists them", name))
			continue
		}
		var keys []string
		for _, spelt := range chosen[name] {
			if key, err := input.ParseKey(spelt); err != nil {
				warnings = append(warnings, fmt.Sprintf("kicode.json: keys.%s: %v", name, err))
			} else {
				keys = append(keys, key.Name)
			}
		}
		if len(keys) == 0 && len(chosen[name]) > 0 {
			continue
		}
		for j, other := range actions {
			if _, rebound := chosen[other.Name]; !rebound && other.When == nil && actions[i].When == nil {
				actions[j].Keys = slices.DeleteFunc(other.Keys, func(key string) bool { return slices.Contains(keys, key) })
			}
		}
		actions[i].Keys = keys
	}
	return actions, warnings
}

func (s *State) press(key input.Key) {
	s.Flash, s.warned = Flash{}, s.warned && key.Name == s.lastKey
	if s.Selection = (Selection{}); key.Name != "" {
		s.intake.burst = burst{}
	}
	s.route(key)
	s.lastKey, s.lastKeyAt = key.Name, s.Now
}

func (s *State) route(key input.Key) {
	if s.act(key, func(scope Scope) bool { return scope == Everywhere }) {
		return
	}
	if s.Panel != nil && s.Panel.key(s, key) {
		return
	}
	card := s.Card()
	if s.Panel == nil && card != nil {
		if card.key(s, key) {
			return
		}
		s.typedPast(card)
	}
	acted := s.act(key, func(scope Scope) bool {
		return scope == InField && s.focused() != nil || s.Panel == nil && (scope == InTab || scope == AtPrompt && card == nil)
	})
	if field := s.focused(); !acted && field != nil && key.Text != "" {
		s.typeKey(field, key)
	}
}

// typedPast disarms a card when the user is typing something else, so that no later letter of it answers.
func (s *State) typedPast(card Card) {
	if card.field() == nil {
		card.guard().disarm(s.Now)
	}
}

// act runs the first action on a key that applies.
func (s *State) act(key input.Key, inScope func(Scope) bool) bool {
	for _, action := range s.actions {
		if slices.Contains(action.Keys, key.Name) && inScope(action.Scope) && (action.When == nil || action.When(s)) {
			action.Run(s)
			return true
		}
	}
	return false
}

// Paste puts text in the field that has the keyboard. It never answers a card.
func (s *State) Paste(pasted string) {
	s.Selection, s.intake.burst = Selection{}, burst{}
	if s.focused() == nil {
		s.ClosePanel()
	}
	field := s.focused()
	if card := s.Card(); card != nil && s.Panel == nil {
		s.typedPast(card)
	}
	switch {
	case s.Panel != nil:
		const longestSearch = 200
		field.Paste(strings.Join(strings.Fields(strings.ToValidUTF8(pasted[:min(len(pasted), longestSearch)], "")), " "))
	case field == &s.Tab().Draft:
		s.pasteDraft(pasted)
	default:
		field.Paste(pasted)
	}
}
