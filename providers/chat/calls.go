package chat

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"kicode/providers/wire"
)

type callDelta struct {
	Index    *int            `json:"index"`
	ID       string          `json:"id"`
	Function functionDelta   `json:"function"`
	Extra    json.RawMessage `json:"extra_content"`
}

type functionDelta struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// assembler joins the pieces of calls. Neither the index nor the id can be
// trusted alone: each may be missing, shared between calls, or new on every piece.
type assembler struct {
	draft *wire.Draft
	open  map[slot]*wire.DraftCall
	last  *wire.DraftCall
	// echoes holds each call that may only repeat the one before it, with that one.
	echoes map[*wire.DraftCall]*wire.DraftCall
}

// slot is where pieces are addressed. With an empty id it means the index's latest call.
type slot struct {
	index int
	id    string
}

const noIndex = -1

func (a *assembler) add(piece callDelta, whole bool) {
	name, args := piece.Function.Name, stringOf(piece.Function.Arguments)
	if raw := piece.Function.Arguments; len(raw) > 0 && raw[0] != '"' && string(raw) != "null" {
		args = string(raw)
	}
	if a.open == nil {
		a.open, a.echoes = map[slot]*wire.DraftCall{}, map[*wire.DraftCall]*wire.DraftCall{}
	}
	index := noIndex
	if piece.Index != nil {
		index = *piece.Index
	}
	call := a.addressed(index, piece.ID, name)
	switch {
	case call == nil, whole, startsAnother(call, piece.ID, name):
		call = a.draft.NewCall()
	case string(call.Args) == "{}" && args != "" && (name == "" || piece.ID != ""):
		call.Args = nil // a placeholder that came ahead of the real arguments
	case call.Name != "" && opensObject(args) && (name != "" || args != "") && call.Complete():
		before := call
		call = a.draft.NewCall()
		call.Name, a.echoes[call] = before.Name, before
	}
	a.draft.Extend(call, piece.ID, name, args)
	if call.Signature == nil && wire.Present(piece.Extra) {
		call.Signature = wire.JSON(piece.Extra)
	}
	a.open[slot{index, ""}], a.open[slot{index, piece.ID}], a.last = call, call, call
}

func (a *assembler) addressed(index int, id, name string) *wire.DraftCall {
	if call := a.open[slot{index, id}]; call != nil && (id != "" || index != noIndex) {
		return call
	}
	if call := a.open[slot{index, ""}]; call != nil && index != noIndex {
		return call
	}
	if index == noIndex || id == "" && name == "" && a.last != nil && a.last.Name != "" && !a.last.Complete() {
		return a.last
	}
	return nil
}

func startsAnother(call *wire.DraftCall, id, name string) bool {
	if name != "" && call.Name != "" && name != call.Name {
		return true
	}
	newID := id != "" && call.ID != "" && id != call.ID
	return newID && (name != "" && call.Name != "" || call.Complete())
}

func opensObject(args string) bool {
	return args == "" || strings.HasPrefix(strings.TrimSpace(args), "{")
}

// flush drops the calls that turned out to be a closing repeat of the one before.
func (a *assembler) flush() {
	a.draft.Calls = slices.DeleteFunc(a.draft.Calls, func(call *wire.DraftCall) bool {
		before := a.echoes[call]
		if before == nil || len(call.Args) > 0 && !bytes.Equal(call.Args, before.Args) {
			return false
		}
		if before.Signature == nil {
			before.Signature = call.Signature
		}
		return true
	})
}
