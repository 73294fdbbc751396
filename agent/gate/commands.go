package gate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kicode/tools"
	"kicode/tools/shell"
)

func (p policy) executing(ctx context.Context, action *tools.Action) verdict {
	sh, dir := shell.Choose(), cmp.Or(action.Dir, p.project)
	if v := p.denyCommand(sh, action.Command, dir); v.refusal != nil {
		return v
	}
	if p.approval == Yes && p.mode != Plan && len(p.deny) == 0 {
		return verdict{}
	}
	var denial *rule
	report := sh.Judge(ctx, action.Command, shell.Scope{Dir: dir, Resolve: tools.Canonical, Inside: p.inside,
		Guarded: func(file string, content bool) bool {
			denial = cmp.Or(denial, p.denies("read", file))
			return p.guarded(file, content) != ""
		}})
	doubt := report.Doubt()
	switch {
	case denial != nil:
		return denied(denial)
	case doubt != "" && p.mode == Plan:
		return planned(doubt)
	case p.approval == Yes && p.mode != Plan:
		return verdict{}
	}
	needs := p.needs(report)
	confinement := tools.NoSandbox
	if doubt == "" {
		confinement = tools.ReadOnlySandbox
	}
	if p.approval == Auto && p.mode != Plan && (doubt != "" || needs.swept != "" && needs.read == "") {
		switch err := p.sandboxed(p.project); {
		case action.Unconfined:
			needs.command = instead("it asks to run outside the sandbox", needs.command)
		case err != nil:
			needs.command = instead("there is no sandbox to run it in: "+err.Error(), needs.command)
		default: // where the secrets that a search would come upon are unreadable
			confinement, needs.command, needs.swept, needs.rules = tools.ProjectSandbox, "", "", needs.readRules
		}
	}
	var v verdict
	if reason := cmp.Or(needs.read, needs.command, needs.swept); reason != "" {
		if needs.read != "" && needs.command != "" {
			reason += ", and " + needs.command
		}
		v = p.asks(reason, validRules(needs.rules...)...)
	}
	v.confinement = confinement
	return v
}

// instead puts a weightier reason in the place of another, unless that is empty.
func instead(weightier, reason string) string {
	if reason == "" {
		return ""
	}
	return weightier
}

// needs is why a line cannot run unasked: a command that nothing allows, a
// guarded file that it names, or one that it would come upon.
type needs struct {
	command, read, swept string
	// rules would let the whole line through, and readRules its named files. An empty one stands for a step that gets none.
	rules, readRules []string
}

func (p policy) needs(report shell.Report) needs {
	n := needs{command: report.Beyond}
	if report.Beyond != "" {
		n.rules = []string{""}
	}
	for _, step := range report.Steps {
		text := commandText(step.Words)
		covers := func(r *rule) bool { return r.coversCommand(text) || r.coversCommand(step.Source) }
		if step.Doubt != "" && !p.allows(covers) {
			n.command, n.rules = cmp.Or(n.command, step.Doubt), append(n.rules, commandRule(step.Words))
		}
		// Only a rule that spells out the whole command also covers what that reads.
		if p.allows(func(r *rule) bool { return r.pattern != "" && !strings.Contains(r.pattern, "*") && covers(r) }) {
			continue
		}
		for _, file := range step.Reads {
			n.read = cmp.Or(n.read, p.guarded(file, true), p.show(file)+" cannot be checked")
			n.readRules = append(n.readRules, p.readRule(file))
		}
		if len(step.Swept) > 0 && len(step.Reads) == 0 {
			n.swept = cmp.Or(n.swept, "it would come upon "+p.show(step.Swept[0])+", which needs approval to read; the grep tool passes over such files")
			n.rules = append(n.rules, "")
		}
	}
	n.readRules = slices.Compact(n.readRules)
	if n.rules = append(n.rules, n.readRules...); len(n.rules) > maxProposed {
		n.rules, n.readRules = nil, nil
	}
	return n
}

// denyCommand applies deny rules to all that a line might do.
func (p policy) denyCommand(sh shell.Shell, line, dir string) verdict {
	if len(p.deny) == 0 {
		return verdict{}
	}
	survey := sh.Survey(line)
	commands := append([]string{strings.TrimSpace(line)}, survey.Commands...)
	for _, r := range p.deny {
		if r.name != "bash" {
			continue
		}
		// Programs are surveyed without their folder, so the rule's goes too.
		program, rest, _ := strings.Cut(r.pattern, " ")
		bare := rule{name: r.name, pattern: strings.TrimSpace(strings.ToLower(filepath.Base(program)) + " " + strings.NewReplacer(`"`, "", "'", "").Replace(rest))}
		if strings.Contains(program, "*") {
			bare.pattern = r.pattern
		}
		if slices.ContainsFunc(commands, func(command string) bool { return r.coversCommand(command) || bare.coversCommand(command) }) {
			return denied(r)
		}
	}
	if r := p.deny.find(func(r *rule) bool { return r.name == "bash" }); r != nil && survey.Opaque != "" {
		return refuse("the user has deny rules, such as %s, and this line cannot be checked against them: %s. Write its commands out", r.text, survey.Opaque)
	}
	if r := cmp.Or(p.deniesAny("read", survey.Named, dir, survey.Folders), p.deniesAny("edit", survey.Written, dir, survey.Folders)); r != nil {
		return denied(r)
	}
	return verdict{}
}

// deniesAny tries names in dir and in every folder that the line may change to.
func (p policy) deniesAny(subject string, names []string, dir string, folders []string) *rule {
	deny := slices.DeleteFunc(slices.Clone(p.deny), func(r *rule) bool { return r.name != subject || r.pattern == "" })
	if len(deny) == 0 {
		return nil
	}
	start := &tools.Workspace{Dir: dir}
	places := []*tools.Workspace{start}
	for _, folder := range folders[:min(len(folders), 8)] {
		places = append(places, &tools.Workspace{Dir: start.Resolve(folder)}, &tools.Workspace{Dir: places[len(places)-1].Resolve(folder)})
	}
	escape := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]") // Windows has no backslash escapes
	for _, place := range places {
		patterns := &tools.Workspace{Dir: escape.Replace(place.Dir)}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			files, _ := filepath.Glob(patterns.Resolve(name))
			// A word may be a name with brackets in it. It is a file to read only if there is one.
			literal := place.Resolve(name)
			if _, err := os.Lstat(literal); err == nil || subject == "edit" {
				files = append(files, literal)
			}
			for _, file := range files {
				if r := deny.find(func(r *rule) bool { return r.deniesPath(subject, tools.Canonical(file)) }); r != nil {
					return r
				}
			}
		}
	}
	return nil
}
