package tui

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/input"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/view"
)

// Preview writes the frame that the UI would show after some keys. It only
// reads: no session is opened, no Work is run but the listing of sessions, and no time passes.
func Preview(h *host.Host, opts Options, w io.Writer) error {
	keys, err := input.Script(opts.Keys)
	if err != nil {
		return fmt.Errorf("--keys: %w", err)
	}
	s, effects := newState(h, opts)
	p := &preview{state: s, host: h, logs: map[int]*sessions.Log{}}
	defer func() {
		for _, log := range p.logs {
			log.Close()
		}
	}()
	p.carryOut(effects)
	stored, err := openTabs(h)
	p.update(state.Listed{Sessions: stored})
	p.update(state.Failure(err))

	frame := p.draw(opts)
	for _, key := range keys {
		p.update(state.Input{Event: key})
		frame = p.draw(opts)
	}
	if p.err != nil {
		return p.err
	}
	_, err = io.WriteString(w, screen.Dump(frame, opts.Width, previewDepth(opts.Color, w)))
	return err
}

// previewDepth follows the terminal only when there is one, so that a piped frame is the same anywhere.
func previewDepth(when string, w io.Writer) screen.Depth {
	if file, ok := w.(*os.File); ok && when != "never" && term.IsTerminal(int(file.Fd())) {
		return screen.DetectDepth(os.Getenv)
	}
	if when == "always" {
		return screen.TrueColor
	}
	return screen.Plain
}

// preview stands in for the loop.
type preview struct {
	state *state.State
	host  *host.Host
	logs  map[int]*sessions.Log // by tab
	err   error
}

func (p *preview) update(event state.Event) { p.carryOut(state.Update(p.state, event)) }

// draw returns the frame once it asks for nothing more, such as highlighting or older pages.
func (p *preview) draw(opts Options) screen.Frame {
	for {
		frame, drawn := view.Frame(p.state, opts.Width, opts.Height)
		effects := state.Update(p.state, drawn)
		if p.carryOut(effects); len(effects) == 0 {
			return frame
		}
	}
}

func (p *preview) carryOut(effects []state.Effect) {
	for _, effect := range effects {
		switch effect := effect.(type) {
		case state.Open:
			p.open(effect)
		case state.LoadPage:
			p.update(state.ReadPage(p.logs[effect.Tab], effect))
		case state.Task:
			if list, ok := effect.Work.(state.ListSessions); ok {
				p.update(list.Do(state.Env{Host: p.host}))
			}
		case state.Highlight:
			effect.Doc.Apply(effect.Job.Run())
		case state.FindBranch:
			p.update(findBranch(effect))
		case state.Quit:
			p.err = cmp.Or(p.err, effect.Err)
		}
	}
}

func (p *preview) open(open state.Open) {
	stored := *cmp.Or(open.Like, &sessions.State{})
	found, err := p.host.Find(host.Open{ID: open.ID, Latest: open.Latest})
	id := found.ID
	if err == nil && id != "" {
		var log *sessions.Log
		if log, err = p.host.Store().Peek(id); err == nil {
			p.logs[open.Tab], stored = log, log.State()
			p.update(state.ReadPage(log, state.LoadPage{Tab: open.Tab}))
		}
	}
	p.update(state.Opened{Tab: open.Tab, ID: id, Status: p.host.Foresee(stored), Err: err})
}
