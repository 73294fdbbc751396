package state

import (
	"slices"
	"strings"
	"time"

	"kicode/tui/editor"
	"kicode/tui/input"
	"kicode/tui/layout"
	"kicode/tui/text"
)

// armDelay is how long a card is in view, with nothing typed, before it takes an answer.
const armDelay = 500 * time.Millisecond

// Card is a question that takes the prompt's place: a *Confirm or a *Form.
type Card interface {
	// key reports whether the card used a key. Any other goes to the draft.
	key(*State, input.Key) bool
	field() *editor.Editor
	guard() *Guard
	refuse(*State)
}

// Guard keeps what was typed for something else from answering a card.
type Guard struct {
	Armed      bool
	quietSince time.Time
	id         int           // the agent's, for withdrawing the card
	call       *layout.Entry // what waits for the answer, if it is in the transcript
}

func (g *Guard) guard() *Guard { return g }

func (g *Guard) disarm(now time.Time) { g.Armed, g.quietSince = false, now }

// Card returns the card that the user is being asked, or nil.
func (s *State) Card() Card {
	if cards := s.Tab().Cards; len(cards) > 0 {
		return cards[0]
	}
	if s.Trust != nil {
		return s.Trust
	}
	return nil
}

// Armed reports whether the card in view takes an answer now.
func (s *State) Armed() bool {
	return s.watched != nil && s.watched == s.Card() && s.watched.guard().Armed
}

func (s *State) dismiss(card Card) {
	if card == Card(s.Trust) {
		s.Trust = nil
	}
	s.dropCards(s.Tab(), func(c Card) bool { return c == card })
}

func (s *State) dropCards(tab *Tab, match func(Card) bool) {
	for _, card := range tab.Cards {
		if call := card.guard().call; match(card) && call != nil && call.Waiting {
			call.Waiting, call.Started = false, s.Now
		}
	}
	tab.Cards = slices.DeleteFunc(tab.Cards, match)
}

// Confirm shows something whole and asks for one key about it. No click answers it.
type Confirm struct {
	Guard
	Title  text.Line
	Reason string
	Body   *layout.Sheet
	Top    int // the first row of Body in view
	// Question is the word before the Choices. Esc takes the one whose key is n.
	Question string
	Choices  []Choice
	// Message, while it is set, takes words for OnMessage instead of a choice.
	Message   *editor.Editor
	OnMessage func(s *State, words string)
	// Hint stands in an empty Message. A Secret one is hidden as it is typed.
	Hint   string
	Secret bool
	// OnCancel hears that a card with no Choices, which only takes a Message, was left.
	OnCancel func(*State)
}

// askFor puts a card that takes one line of text before any other of the tab in view.
func (s *State) askFor(title string, card *Confirm) {
	s.ClosePanel()
	card.Title, card.Body, card.Message = text.Line{layout.Bold(text.Default, title)}, layout.Lines(), &editor.Editor{}
	s.Tab().Cards = slices.Insert(s.Tab().Cards, 0, Card(card))
}

// Choice is one answer to a Confirm. Without Run, it opens the card's Message.
type Choice struct {
	Key, Label string
	// Detail says exactly what the choice does, where its Label cannot.
	Detail string
	Run    func(*State)
}

func (c *Confirm) field() *editor.Editor { return c.Message }

func (c *Confirm) choice(key string) int {
	return slices.IndexFunc(c.Choices, func(choice Choice) bool { return choice.Key == key })
}

func (c *Confirm) refuse(s *State) {
	s.dismiss(c)
	if i := c.choice("n"); i >= 0 {
		c.Choices[i].Run(s)
	} else if c.OnCancel != nil {
		c.OnCancel(s)
	}
}

func (c *Confirm) key(s *State, key input.Key) bool {
	if c.Message != nil {
		switch key.Name {
		case "enter":
			s.dismiss(c)
			c.OnMessage(s, strings.TrimSpace(c.Message.Draft().Expanded()))
		case "esc":
			if c.Message = nil; len(c.Choices) == 0 {
				c.refuse(s)
			}
		default:
			return false
		}
		return true
	}
	if scrollBody(&c.Top, c.Body, s.Drawn.Body, key.Name) {
		return true
	}
	switch i := c.choice(strings.ToLower(key.Name)); {
	case !s.Armed():
		return false
	case key.Name == "esc":
		c.refuse(s)
	case i < 0:
		return false
	case c.Choices[i].Run == nil:
		c.Message = &editor.Editor{}
	default:
		s.dismiss(c)
		c.Choices[i].Run(s)
	}
	return true
}
