package acp

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/link"
)

// session is one conversation as a client sees it. The agent's events and the
// client's requests join one queue, whose goroutine owns the rest. So the agent
// never waits for the client, and no reply overtakes an update.
type session struct {
	link *link.Link
	host *host.Host
	live *host.Session

	life   context.Context
	end    context.CancelFunc
	chores sync.WaitGroup

	mu    sync.Mutex
	queue []work
	wake  chan struct{}

	transcript transcript
	shown      shown
	turn       turn
	asking     map[int]func() // withdraws each open approval
	untitled   bool
	over       bool
}

// work is an event to pass on, or else something to do.
type work struct {
	event agent.Event
	do    func()
}

// start opens a session, whose events wait behind the first request that it is given.
func (s *server) start(h *host.Host, cwd string, open host.Open) (*session, error) {
	target := &session{link: s.link, host: h, wake: make(chan struct{}, 1), asking: map[int]func(){}, untitled: open.ID == ""}
	open.Emit = func(event agent.Event) { target.push(work{event: event}) }
	var err error
	if target.live, err = h.Open(open); err != nil {
		return nil, err
	}
	abilities := s.client.ClientCapabilities.Session
	target.transcript = transcript{send: target.send, root: h.Root(), cwd: cwd, dir: target.live.Status().Dir,
		notices: abilities != nil && abilities.Notices != nil, calls: map[string]*call{}}
	s.sessions[target.live.ID()] = target
	return target, nil
}

func (s *session) id() sdk.SessionId { return sdk.SessionId(s.live.ID()) }

func (s *session) send(update sdk.SessionUpdate) {
	s.link.Notify(sdk.ClientMethodSessionUpdate, sdk.SessionNotification{SessionId: s.id(), Update: update})
}

func (s *session) push(w work) {
	s.mu.Lock()
	s.queue = append(s.queue, w)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *session) post(do func()) { s.push(work{do: do}) }

// answer queues a request. The first one starts the session's goroutine.
func (s *session) answer(r *link.Request, handle func(*session, *link.Request) error) {
	do := func() {
		if err := handle(s, r); err != nil {
			r.Refuse(err)
		}
	}
	if s.life != nil {
		s.post(do)
		return
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.chores.Go(func() {
		do()
		s.run()
	})
}

func (s *session) run() {
	for !s.over {
		<-s.wake
		s.mu.Lock()
		batch := s.queue
		s.queue = nil
		s.mu.Unlock()
		for len(batch) > 0 && !s.over {
			if do := batch[0].do; do != nil {
				batch = batch[1:]
				do()
				continue
			}
			event, n := merged(batch)
			batch = batch[n:]
			s.handle(event)
		}
	}
}

// merged joins the pieces of a stream that piled up while the client was being written to, and says how many it took.
func merged(batch []work) (agent.Event, int) {
	stream, _ := split(batch[0].event)
	var text strings.Builder
	n := 0
	for ; stream != nil && n < len(batch); n++ {
		next, piece := split(batch[n].event)
		if next != stream {
			break
		}
		text.WriteString(piece)
	}
	switch stream := stream.(type) {
	case agent.Text:
		return agent.Text{Text: text.String()}, n
	case agent.Thought:
		return agent.Thought{Text: text.String()}, n
	case agent.CallOutput:
		return agent.CallOutput{ID: stream.ID, Text: text.String()}, n
	}
	return batch[0].event, 1
}

// split takes the text out of an event that is a piece of a stream.
func split(event agent.Event) (stream agent.Event, text string) {
	switch e := event.(type) {
	case agent.Text:
		return agent.Text{}, e.Text
	case agent.Thought:
		return agent.Thought{}, e.Text
	case agent.CallOutput:
		return agent.CallOutput{ID: e.ID}, e.Text
	}
	return nil, ""
}

func (s *session) handle(event agent.Event) {
	t := &s.transcript
	switch e := event.(type) {
	case agent.Text:
		t.say(e.Text)
	case agent.Thought:
		t.think(e.Text)
	case agent.CallStarted:
		t.start(e)
	case agent.CallOutput:
		s.showOutput(e)
	case agent.Added:
		t.add(e.Item)
		s.showTitle(e.Item)
	case agent.Notice:
		t.notice(e.Text, e.Warning)
	case agent.Activity:
		if !e.Until.IsZero() {
			t.notice(fmt.Sprintf("%s (waiting %s)", e.Text, time.Until(e.Until).Round(time.Second/10)), false)
		}
	case agent.Status:
		s.showStatus(s.live.Status()) // a queued one may be older than a reply that has been sent
	case agent.ApprovalNeeded:
		s.ask(e)
	case agent.Withdrawn:
		if withdraw := s.asking[e.ID]; withdraw != nil {
			withdraw()
		}
	case agent.TurnEnded:
		s.turn.ended = e
	}
}

// close stops the work, sends what there is to say of that, and releases the session.
func (s *session) close() (err error) {
	s.post(func() {
		s.cancel()
		s.end()
		err = s.live.Close()
		s.post(func() {
			s.settle()
			s.over = true
		})
	})
	s.chores.Wait()
	return err
}
