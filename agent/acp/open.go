package acp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent/config"
	"kicode/agent/host"
	"kicode/agent/link"
	"kicode/sessions"
)

// pageSize is how many sessions one reply lists.
const pageSize = 50

// open answers session/new, session/load and session/resume.
func (s *server) open(r *link.Request) error {
	var params struct {
		SessionID, Cwd string
		McpServers     []sdk.McpServer
	}
	if err := r.Decode(&params); err != nil {
		return err
	}
	h, err := s.workspace(params.Cwd)
	if err != nil {
		return err
	}
	id, target := params.SessionID, s.sessions[params.SessionID]
	switch {
	case r.Method == sdk.AgentMethodSessionNew:
		id, target = "", nil
	case id == "" || id == host.Latest || target != nil && target.host != h:
		return link.NotFound.Errorf("%v in this folder: %q", sessions.ErrNotFound, id)
	}

	servers, warnings := mcpServers(params.McpServers)
	if target == nil {
		// An editor keeps kicode running for days, so each session reads the settings afresh.
		h.Refresh()
		// As the harness of another kicode this is a subagent, and those are not listed.
		subagent := s.client.ClientInfo != nil && s.client.ClientInfo.Name == link.Name
		target, err = s.start(h, params.Cwd, host.Open{ID: id, Servers: servers, Unrecorded: subagent})
		if errors.Is(err, sessions.ErrNotFound) {
			return link.NotFound.Errorf("%v", err)
		} else if err != nil {
			return err
		}
	}
	s.current = h
	target.answer(r, func(target *session, r *link.Request) error { return target.greet(r, warnings) })
	return nil
}

// greet answers the request that opened the session. Only history goes before
// the reply, since a client drops updates for a session that it does not know.
func (s *session) greet(r *link.Request, warnings []string) error {
	if r.Method == sdk.AgentMethodSessionLoad {
		items, _, err := s.live.Page(0, math.MaxInt)
		if err != nil {
			return err
		}
		s.transcript.replay(items)
	}
	status := s.live.Status()
	s.shown = shown{options: s.options(), mode: status.Mode}
	if r.Method == sdk.AgentMethodSessionNew {
		r.Reply(sdk.NewSessionResponse{SessionId: s.id(), ConfigOptions: s.shown.options, Modes: modeState(status.Mode)})
	} else {
		r.Reply(sdk.LoadSessionResponse{ConfigOptions: s.shown.options, Modes: modeState(status.Mode)})
	}

	warnings = slices.Concat(s.live.Config().Warnings, warnings, s.showCommands())
	if _, err := s.live.Routes(); err != nil {
		warnings = append(warnings, err.Error())
	}
	for _, warning := range warnings {
		s.live.Notify(warning, true)
	}
	s.showStatus(status)
	s.fetchModels()
	s.chores.Go(func() {
		s.live.MCP().Wait(s.life)
		s.post(func() { s.showCommands() })
	})
	return nil
}

// mcpServers converts the servers that the client brings, and says which it cannot.
func mcpServers(offered []sdk.McpServer) (servers map[string]config.Server, warnings []string) {
	servers = map[string]config.Server{}
	for i, server := range offered {
		values := map[string]string{}
		switch local, remote := server.Stdio, server.Http; {
		case local != nil:
			for _, variable := range local.Env {
				values[variable.Name] = variable.Value
			}
			servers[local.Name] = config.Server{Type: "local", Command: append([]string{local.Command}, local.Args...), Environment: values}
		case remote != nil:
			for _, header := range remote.Headers {
				values[header.Name] = header.Value
			}
			servers[remote.Name] = config.Server{Type: "remote", URL: remote.Url, Headers: values}
		default:
			warnings = append(warnings, fmt.Sprintf("the editor's MCP server number %d was left out; use stdio or Streamable HTTP for it", i+1))
		}
	}
	return servers, warnings
}

func (s *server) list(r *link.Request) error {
	var params struct{ Cwd, Cursor string }
	if err := r.Decode(&params); err != nil {
		return err
	}
	if params.Cwd == "" {
		params.Cwd = s.current.Root()
	}
	h, err := s.workspace(params.Cwd)
	if err != nil {
		return err
	}
	listed, err := h.Store().List()
	if err != nil {
		return err
	}
	// A cursor is a place in the order, not a count, so sessions that change between pages shift nothing.
	const cursor = "%d %s"
	if params.Cursor != "" {
		var updated int64
		var id string
		if _, err := fmt.Sscanf(params.Cursor, cursor, &updated, &id); err != nil {
			return link.InvalidParams.Errorf("the cursor is not one that session/list gave; start again without it")
		}
		listed = slices.DeleteFunc(listed, func(info sessions.Info) bool {
			return info.Updated.UnixNano() > updated || info.Updated.UnixNano() == updated && info.ID <= id
		})
	}
	var page sdk.ListSessionsResponse
	if len(listed) > pageSize {
		listed = listed[:pageSize]
		page.NextCursor = new(fmt.Sprintf(cursor, listed[pageSize-1].Updated.UnixNano(), listed[pageSize-1].ID))
	}
	for _, info := range listed {
		page.Sessions = append(page.Sessions, sdk.SessionInfo{SessionId: sdk.SessionId(info.ID), Cwd: params.Cwd,
			Title: &info.Title, UpdatedAt: new(info.Updated.UTC().Format(time.RFC3339))})
	}
	r.Reply(page)
	return nil
}
