package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kicode/providers"
	"kicode/tools"
)

const (
	searchName = "mcp_search"
	callName   = "mcp_call"
	// windowShare is the part of a window, as a divisor, that schemas may take.
	windowShare = 10
	maxMatches  = 5
)

// Offer returns Tools, or, when their schemas would take more than a tenth of
// a window of that many tokens, one tool that finds them and one that calls them.
func (p *Pool) Offer(window int) []tools.Tool {
	all := p.Tools()
	var request providers.Request
	for _, tool := range all {
		request.Tools = append(request.Tools, tool.ToolSpec)
	}
	if request.Tokens() <= window/windowShare {
		return all
	}
	return []tools.Tool{p.searchTool(window / windowShare * providers.BytesPerToken / 2), p.callTool()}
}

// searchTool describes itself with the tools' names if they fit in room bytes, else with the servers'.
func (p *Pool) searchTool(room int) tools.Tool {
	var names, servers []string
	for _, status := range p.Status() {
		if len(status.Tools) > 0 {
			names = append(names, status.Tools...)
			servers = append(servers, fmt.Sprintf("%s (%d tools)", status.Name, len(status.Tools)))
		}
	}
	index := strings.Join(names, " ")
	if len(index) > room {
		index = strings.Join(servers, ", ")
	}
	type args struct {
		Query string `json:"query" alias:"q name" doc:"keywords or a tool's name"`
	}
	return tools.Define(searchName, "Get the arguments of external tools, to use with "+callName+". Available: "+index, func(a args) (*tools.Action, error) {
		return &tools.Action{
			Kind: tools.KindInternal, Title: a.Query, Concurrent: true,
			Run: func(_ context.Context, run tools.Runtime) (tools.Result, error) {
				return describe(p.Tools(), a.Query, run.Limit), nil
			},
		}, nil
	})
}

func (p *Pool) callTool() tools.Tool {
	type args struct {
		Name      string                     `json:"name" alias:"tool"`
		Arguments map[string]json.RawMessage `json:"arguments,omitempty" alias:"args input parameters"`
	}
	return tools.Define(callName, "Call a tool that "+searchName+" described.", func(a args) (*tools.Action, error) {
		tool, ok := tools.Find(p.Tools(), a.Name)
		if !ok {
			return nil, fmt.Errorf("no external tool is named %q; find its name with %s", a.Name, searchName)
		}
		if a.Arguments == nil {
			return tool.Prepare(json.RawMessage("{}"))
		}
		return tool.Prepare(encode(a.Arguments))
	})
}

// describe gives the best matches in full, and the other matches by name.
func describe(all []tools.Tool, query string, limit int) tools.Result {
	matches := rank(all, query)
	result := tools.Result{Outcome: fmt.Sprintf("%d found", len(matches))}
	var text strings.Builder
	shown := 0
	for _, tool := range matches[:min(len(matches), maxMatches)] {
		entry := fmt.Sprintf("%s: %s\narguments: %s\n\n", tool.Name, tool.Description, tool.Schema)
		if shown > 0 && text.Len()+len(entry) > limit*3/4 {
			break
		}
		text.WriteString(entry)
		shown++
	}
	rest, heading := matches[shown:], "Also matching"
	if len(matches) == 0 {
		rest, heading = all, "Nothing matches. The tools are"
	}
	if len(rest) > 0 {
		var names []string
		for _, tool := range rest {
			names = append(names, tool.Name)
		}
		fmt.Fprintf(&text, "%s (search by name for arguments): %s", heading, shorten(strings.Join(names, " "), limit/5))
	}
	result.Text = strings.TrimSpace(text.String())
	return result
}

// rank orders tools by the query's words: rare words count for more, and most in a name.
func rank(all []tools.Tool, query string) []tools.Tool {
	if tool, ok := tools.Find(all, strings.TrimSpace(query)); ok {
		return []tools.Tool{tool}
	}
	scores := map[string]float64{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		word = cmp.Or(strings.TrimSuffix(word, "s"), word)
		hits := map[string]float64{}
		for _, tool := range all {
			if strings.Contains(strings.ToLower(tool.Name), word) {
				hits[tool.Name] = 3
			} else if strings.Contains(strings.ToLower(tool.Description), word) {
				hits[tool.Name] = 1
			}
		}
		for name, weight := range hits {
			scores[name] += weight / float64(len(hits))
		}
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return scores[tool.Name] == 0 })
	slices.SortStableFunc(matches, func(a, b tools.Tool) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return matches
}
