package state

import (
	"slices"
	"strings"
	"time"

	"kicode/mcp"
	"kicode/tools/plural"
	"kicode/tui/layout"
)

// serverPace is how often the list follows servers that are connecting.
const serverPace = 200 * time.Millisecond

// ListServers is Work that fills the list of MCP servers until they have settled, reconnecting one if it names any.
type ListServers struct {
	list      *List
	tab       *Tab
	reconnect string
}

// loginAddress is the Value of a row that offers one.
type loginAddress string

func listServers(s *State, _ string) {
	work := ListServers{list: &List{Title: "MCP servers", Note: "loading…", Stays: true, Hint: "enter reconnects"}, tab: s.Tab()}
	work.list.OnChoose = func(s *State, row Row) {
		if address, ok := row.Value.(loginAddress); ok {
			s.Copy(string(address))
		} else {
			s.Do(Task{work.tab.Key, ListServers{work.list, work.tab, row.Group}})
		}
	}
	s.Choose(work.list, nil)
	s.Do(Task{work.tab.Key, work})
}

// Do implements Work.
func (l ListServers) Do(env Env) Then {
	pool, settled := env.Session.MCP(), make(chan Then, 1)
	go func() {
		var told Then
		if l.reconnect != "" {
			told = saying(pool.Reconnect(env.Context, l.reconnect), l.reconnect+" is connected")
		}
		pool.Wait(env.Context)
		settled <- told
	}()
	for pace := time.Tick(serverPace); ; {
		env.Post(l.Show(pool.Status()))
		select {
		case <-pace:
		case told := <-settled:
			env.Post(l.Show(pool.Status()))
			return told
		}
	}
}

// Show returns the result that puts servers in the list.
func (l ListServers) Show(servers []mcp.Status) Then {
	return func(*State) {
		var rows []Row
		for _, server := range servers {
			row := Row{ID: server.Name, Group: server.Name, Label: server.State, Help: server.Error, Detail: server.Error}
			switch server.State {
			case mcp.Connected:
				row.Mark, row.Detail, row.Help = "✓", plural.Count(len(server.Tools), "tool"), strings.Join(server.Tools, ", ")
				row.Keywords = row.Help
			case mcp.Disabled:
				row.Disabled = `"enabled" is false in kicode.json`
			}
			rows = append(rows, row)
			if address := l.tab.loginAddress(server.Name); address != "" && server.State != mcp.Connected {
				rows = append(rows, Row{ID: address, Group: server.Name, Label: address, Link: address, Value: loginAddress(address),
					Help: "Log in at this address. Enter or a click copies it; Ctrl+click opens it in most terminals."})
			}
		}
		if l.list.Note = ""; len(rows) == 0 {
			l.list.Note = `no servers; those under "mcp" in kicode.json are started, unless --no-mcp is given`
		}
		l.list.setRows(rows)
	}
}

// loginAddress returns where the latest notice since the last request said to log in to a server.
func (t *Tab) loginAddress(server string) string {
	for _, entry := range slices.Backward(t.Transcript.Entries) {
		if entry.Kind == layout.Request {
			break
		}
		if address, ok := strings.CutPrefix(entry.Remark(), "To log in to MCP server "+server+", open "); ok {
			return address
		}
	}
	return ""
}
