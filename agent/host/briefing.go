package host

import (
	"slices"
	"time"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/agent/instructions"
	"kicode/tools"
	"kicode/tools/shell"
)

// briefing also lets the model read the skills that it tells of.
func (s *Session) briefing(dir string, g *gate.Gate) agent.Briefing {
	canRead := readable(g)
	files, warnings := instructions.Load(s.host.home, dir, canRead)
	skills, more := instructions.Skills(s.host.home, dir, canRead)
	for _, warning := range slices.Concat(warnings, more) {
		s.Notify(warning, true)
	}
	briefing := agent.Briefing{Date: time.Now().Format(time.DateOnly), Shell: shell.Choose().Describe(),
		Instructions: asInstructions(dir, files)}
	free := []string{s.outputDir()}
	for _, skill := range skills {
		// Those of the user, and of the repository above dir, lie outside the project.
		if !tools.Within(dir, skill.Dir) && !tools.Within(skill.Dir, dir) {
			free = append(free, skill.Dir)
		}
		if !skill.Manual {
			briefing.Skills = append(briefing.Skills, agent.Skill{Name: skill.Name, Description: skill.Description, Path: shorten(dir, skill.Path)})
		}
	}
	g.SetFree(free...)
	return briefing
}

func (s *Session) canRead() func(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return readable(s.gate)
}

// readable admits instructions from anywhere in the repository, but not a link to a secret or a denied file.
func readable(g *gate.Gate) func(path string) bool {
	return func(path string) bool { return !g.Hidden(path) }
}

func asInstructions(dir string, files []instructions.File) []agent.Instructions {
	converted := make([]agent.Instructions, len(files))
	for i, file := range files {
		converted[i] = agent.Instructions{Path: shorten(dir, file.Path), Text: file.Text}
	}
	return converted
}

func shorten(dir, path string) string { return (&tools.Workspace{Dir: dir}).Display(path) }
