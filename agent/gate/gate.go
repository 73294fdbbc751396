package gate

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"kicode/tools"
	"kicode/tools/sandbox"
)

// Options set up a Gate.
type Options struct {
	Project string
	// Protected folders are never changed without asking, short of Yes, and are hidden from the sandbox.
	Protected   []string
	Approval    Approval
	Allow, Deny []string
	// Keep stores the rules that the user allows for the project.
	Keep func(rules []string) error
}

// Asker puts a Request to the user.
type Asker func(ctx context.Context, request Request) (Answer, error)

// Gate decides whether calls may run. It is safe for concurrent use.
type Gate struct {
	keep func(rules []string) error
	// asking admits one question at a time, so that an "always" can spare those behind it.
	asking chan struct{}

	mu     sync.Mutex
	policy policy
}

// policy is the settings at one moment. Its slices are replaced, never changed.
type policy struct {
	project         string
	free, protected []string
	mode            Mode
	approval        Approval
	allow, deny     rules
	session         rules
	// sandboxed says why there is no sandbox for a project.
	sandboxed func(project string) error
}

// New returns a Gate in Build mode. An allow rule that CheckRule refuses is
// left out; such a deny rule covers the whole of the tool that it names.
func New(opts Options) *Gate {
	g := &Gate{keep: opts.Keep, asking: make(chan struct{}, 1), policy: policy{
		project: tools.Canonical(opts.Project), protected: canonical(opts.Protected),
		mode: Build, approval: cmp.Or(opts.Approval, Ask), sandboxed: sandbox.Available,
	}}
	g.SetRules(opts.Allow, opts.Deny)
	return g
}

func canonical(paths []string) []string {
	var resolved []string
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, tools.Canonical(path))
		}
	}
	return resolved
}

func (g *Gate) now() policy {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.policy
}

func (g *Gate) change(edit func(*policy)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit(&g.policy)
}

// Mode returns the mode.
func (g *Gate) Mode() Mode { return g.now().mode }

// SetMode changes the mode, also for calls that are waiting for an answer.
func (g *Gate) SetMode(mode Mode) { g.change(func(p *policy) { p.mode = mode }) }

// Approval returns the approval level.
func (g *Gate) Approval() Approval { return g.now().approval }

// SetApproval changes the approval level.
func (g *Gate) SetApproval(approval Approval) { g.change(func(p *policy) { p.approval = approval }) }

// SetRules replaces the configured and kept rules. The session's own stay.
func (g *Gate) SetRules(allow, deny []string) {
	g.change(func(p *policy) { p.allow, p.deny = parseRules(allow, p.project), parseDenials(deny, p.project) })
}

// SetFree names the folders that can be read without asking, wherever they are.
func (g *Gate) SetFree(folders ...string) { g.change(func(p *policy) { p.free = canonical(folders) }) }

// SessionRules returns what the user has allowed until the session closes.
func (g *Gate) SessionRules() []string {
	var texts []string
	for _, r := range g.now().session {
		texts = append(texts, r.text)
	}
	return texts
}

// Forget withdraws an allow rule.
func (g *Gate) Forget(text string) {
	g.change(func(p *policy) { p.allow, p.session = p.allow.without(text), p.session.without(text) })
}

// Hidden reports whether a search must pass over a path.
func (g *Gate) Hidden(path string) bool { return g.now().hidden(path) }

// verdict is what a policy makes of a call: it is refused, or needs an answer, or may run.
type verdict struct {
	refusal     error
	question    *question
	confinement tools.Confinement
}

type question struct {
	reason string
	rules  []string
}

func refuse(format string, values ...any) verdict {
	return verdict{refusal: fmt.Errorf(format, values...)}
}

func denied(r *rule) verdict {
	return refuse("the user's rule %s denies this. Do not try it another way", r.text)
}

func planned(why string) verdict {
	return refuse("plan mode is read-only, and %s. Go on by reading, and say what you would do", why)
}

// asks is the verdict on a call that only Yes lets through unasked.
func (p policy) asks(reason string, rules ...string) verdict {
	if p.approval == Yes {
		return verdict{}
	}
	return verdict{question: &question{reason, rules}}
}

// Check decides a call, asking if it must; ask is nil when nobody can answer.
// It calls action.Preview once the files may be read. An error is the refusal
// as the model should read it.
func (g *Gate) Check(ctx context.Context, tool string, action *tools.Action, ask Asker) (tools.Confinement, error) {
	c := check{Gate: g, tool: cmp.Or(action.Name, tool), action: action, ask: ask}
	c.request = Request{Tool: c.tool, Kind: action.Kind, Title: action.Title, Detail: cmp.Or(action.Detail, action.Command, action.Title)}
	if r := g.now().deny.find(func(r *rule) bool { return r.names(c.tool) }); r != nil {
		return tools.NoSandbox, denied(r).refusal
	}
	if action.Kind == tools.KindEdit {
		return tools.NoSandbox, c.edit(ctx)
	}
	confinement, err := c.settle(ctx, func(p policy) verdict { return p.decide(ctx, c.tool, action) })
	if confinement == tools.ProjectSandbox {
		action.Sandbox = g.now().sandboxPolicy()
	}
	return confinement, err
}

func (p policy) decide(ctx context.Context, tool string, action *tools.Action) verdict {
	switch action.Kind {
	case tools.KindInternal:
		return verdict{}
	case tools.KindRead, tools.KindSearch:
		return p.reading(action.Reads)
	case tools.KindExecute:
		return p.executing(ctx, action)
	case tools.KindFetch:
		return p.fetching(action.Host)
	}
	switch {
	case p.mode == Plan:
		return planned(tool + " could change things")
	case action.Trusted || p.allows(func(r *rule) bool { return r.names(tool) }):
		return verdict{}
	}
	return p.asks("", validRules(tool)...)
}

func (p policy) fetching(host string) verdict {
	covers := func(r *rule) bool { return r.coversHost(host) }
	if r := p.deny.find(covers); r != nil {
		return denied(r)
	}
	if p.allows(covers) {
		return verdict{}
	}
	if strings.Contains(host, "*") {
		return p.asks("")
	}
	return p.asks("", validRules("fetch("+host+")")...)
}

func (p policy) allows(covers func(*rule) bool) bool {
	return p.allow.find(covers) != nil || p.session.find(covers) != nil
}
