// Package acp serves editors over version 1 of the Agent Client Protocol.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent/host"
	"kicode/agent/link"
)

// methodSteering is an extension that adds a message to a running turn.
const methodSteering = "_session/steering"

// server belongs to the goroutine of Serve, which hands each session its requests in the order that they came.
type server struct {
	link   *link.Link
	client sdk.InitializeRequest
	// first is the caller's; current is that of the session opened last.
	first, current *host.Host
	others         map[string]*host.Host
	sessions       map[string]*session
}

// Serve answers one client until its input ends or ctx is cancelled, then closes the sessions that it opened.
// Each works in the folder that the client names, which need not be h's.
func Serve(ctx context.Context, h *host.Host, in io.Reader, out io.Writer) error {
	output := newOutlet(out)
	defer output.flush()
	s := &server{link: link.New(output), first: h, current: h, others: map[string]*host.Host{}, sessions: map[string]*session{}}
	go output.limit(ctx, s.link.Closed())
	requests, over := make(chan *link.Request), make(chan struct{})
	defer close(over)
	go s.link.Read(in, func(r *link.Request) {
		select {
		case requests <- r:
		case <-over:
		}
	}, func(_ []byte, why error) { s.link.Complain(why) })

	for {
		select {
		case r := <-requests:
			if err := s.handle(r); err != nil {
				r.Refuse(err)
			}
			continue
		case <-s.link.Closed():
		case <-output.over.Done():
		case <-ctx.Done():
		}
		return errors.Join(ctx.Err(), s.close())
	}
}

// handle returns an error, or sees to it that the request is answered.
func (s *server) handle(r *link.Request) error {
	switch r.Method {
	case sdk.AgentMethodInitialize:
		return s.initialize(r)
	case sdk.AgentMethodSessionNew, sdk.AgentMethodSessionLoad, sdk.AgentMethodSessionResume:
		return s.open(r)
	case sdk.AgentMethodSessionList:
		return s.list(r)
	case sdk.AgentMethodSessionClose:
		return s.closeSession(r)
	case sdk.AgentMethodSessionPrompt:
		return s.forward(r, (*session).prompt)
	case methodSteering:
		return s.forward(r, (*session).steer)
	case sdk.AgentMethodSessionSetConfigOption:
		return s.forward(r, (*session).setOption)
	case sdk.AgentMethodSessionSetMode:
		return s.forward(r, (*session).setMode)
	case sdk.AgentMethodSessionCancel:
		return s.forward(r, func(target *session, _ *link.Request) error {
			target.cancel()
			return nil
		})
	case link.MethodCancelRequest:
		return s.withdraw(r)
	}
	return link.UnknownMethod.Errorf("kicode has no method %q", r.Method)
}

func (s *server) initialize(r *link.Request) error {
	if err := r.Decode(&s.client); err != nil {
		return err
	}
	r.Reply(sdk.InitializeResponse{
		ProtocolVersion: link.Version,
		AgentInfo:       &sdk.Implementation{Name: link.Name, Version: s.first.Version()},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, Audio: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{List: &sdk.SessionListCapabilities{},
				Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{}},
		},
		Meta: sdk.Meta{"steering": json.RawMessage(`{"supported":true}`)},
	})
	return nil
}

// withdraw stops the turn of a prompt that the client no longer wants. Other requests end soon enough by themselves.
func (s *server) withdraw(r *link.Request) error {
	var params struct{ RequestID json.RawMessage }
	if err := r.Decode(&params); err != nil {
		return err
	}
	for _, target := range s.sessions {
		target.post(func() {
			if slices.ContainsFunc(target.turn.prompts, func(prompt *link.Request) bool { return prompt.Has(params.RequestID) }) {
				target.cancel()
			}
		})
	}
	return nil
}

// addressee finds the open session that a request names.
func (s *server) addressee(r *link.Request) (*session, error) {
	var params struct{ SessionID string }
	if err := r.Decode(&params); err != nil {
		return nil, err
	}
	if target := s.sessions[params.SessionID]; target != nil {
		return target, nil
	}
	return nil, link.NotFound.Errorf("the session %q is not open; load it, or start a new one", params.SessionID)
}

func (s *server) forward(r *link.Request, handle func(*session, *link.Request) error) error {
	target, err := s.addressee(r)
	if err == nil {
		target.answer(r, handle)
	}
	return err
}

// workspace returns the host of a folder that the client names.
func (s *server) workspace(cwd string) (*host.Host, error) {
	if !filepath.IsAbs(cwd) {
		return nil, link.InvalidParams.Errorf("cwd must be an absolute path, and %q is not", cwd)
	}
	root, err := host.Folder(cwd)
	switch {
	case err != nil:
		return nil, link.InvalidParams.Errorf("%v", err)
	case root == s.first.Root():
		return s.first, nil
	case s.others[root] != nil:
		return s.others[root], nil
	}
	h, err := s.first.Sibling(root)
	if err == nil {
		s.others[root] = h
	}
	return h, err
}

// closeSession holds up the requests behind it, so that a load finds the session released.
func (s *server) closeSession(r *link.Request) error {
	target, err := s.addressee(r)
	if err != nil {
		return err
	}
	delete(s.sessions, target.live.ID())
	if err = target.close(); err == nil {
		r.Reply(sdk.CloseSessionResponse{})
	}
	return err
}

func (s *server) close() (err error) {
	failures := make(chan error, len(s.sessions))
	for _, open := range s.sessions {
		go func() { failures <- open.close() }()
	}
	for range s.sessions {
		err = errors.Join(err, <-failures)
	}
	for _, h := range s.others {
		err = errors.Join(err, h.Close())
	}
	return err
}
