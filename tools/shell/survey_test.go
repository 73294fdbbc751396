package shell

import (
	"slices"
	"testing"
)

func TestSurveyFindsACommandWhereverItIs(t *testing.T) {
	posix := Shell{Name: "bash", POSIX: true}
	for _, line := range []string{
		"ls && rm x", "/bin/rm x", `\r"m" x`, "A=1 rm x", "echo $(rm x)", "cat <(rm x)", "f() { rm x; }", "{rm,x}",
		"for i in 1; do rm x; done", "env -i A=1 rm x", "sudo -u root nice -n 5 rm x", "timeout -s KILL 5s rm x",
		"ls | xargs -I{} rm x", "bash -lc 'rm x'", `sh -e -c "eval 'rm x'"`, `find . -exec rm x \;`, "env -S 'rm x'",
		"command rm x", "time rm x", "flock lock rm x", "trap 'rm x' EXIT", "cat <<E\n$(rm x)\nE", `"$HOME/bin/rm" x`,
	} {
		if survey := posix.Survey(line); !slices.Contains(survey.Commands, "rm x") || survey.Opaque != "" {
			t.Errorf("%s: got %+v", line, survey)
		}
	}
	for _, line := range []string{"echo rm x", "git rm x", "xargs grep rm x", "command -v rm x", "bash build.sh", "[ -f x ]"} {
		if survey := posix.Survey(line); slices.Contains(survey.Commands, "rm x") || survey.Opaque != "" {
			t.Errorf("%s: got %+v", line, survey)
		}
	}
	for _, line := range []string{"$(echo rm) x", "c=rm; $c x", "/bin/r? x", `$'\x72m' x`, "echo rm x | sh", `eval "$c"`, "rm 'x"} {
		if posix.Survey(line).Opaque == "" {
			t.Errorf("%s should be opaque", line)
		}
	}
	if got := (Shell{Name: "cmd"}).Survey(`dir & DEL "x"`).Commands; !slices.Contains(got, "del x") {
		t.Errorf("cmd.exe: got %q", got)
	}
}
