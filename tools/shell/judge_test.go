//go:build unix

package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

var bash = Shell{Path: "bash", Name: "bash", POSIX: true}

// project makes a folder by running script in it. Files named .env and all that is outside are guarded.
func project(t testing.TB, script string) Scope {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", root)
	t.Setenv("XDG_CONFIG_HOME", root)
	setup := exec.Command("bash", "-ec", `mkdir outside project; echo diary > outside/diary; cd project
		repository() { git init -q -b main; git config user.name T; git config user.email t@example.invalid; }
		`+script)
	setup.Dir = root
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	dir := filepath.Join(root, "project")
	inside := func(path string) bool { return strings.HasPrefix(path+"/", dir+"/") }
	return Scope{
		Dir: dir, Inside: inside,
		Resolve: func(path string) string {
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				return resolved
			}
			return filepath.Clean(path)
		},
		Guarded: func(path string, content bool) bool { return !inside(path) || content && filepath.Base(path) == ".env" },
	}
}

// objection is why a line is not let through, or "".
func objection(t testing.TB, scope Scope, line string) string {
	report := bash.Judge(t.Context(), line, scope)
	if doubt := report.Doubt(); doubt != "" {
		return doubt
	}
	for _, step := range report.Steps {
		if files := slices.Concat(step.Reads, step.Swept); len(files) > 0 {
			return "reads " + files[0]
		}
	}
	return ""
}

// expect takes one case a line: a command, then " ⇒ " and part of the objection if there is to be one.
func expect(t *testing.T, scope Scope, cases string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		line, want, _ := strings.Cut(strings.TrimSpace(line), " ⇒ ")
		line = strings.NewReplacer("⏎", "\n", "␍", "\r", "´", "`").Replace(line)
		if got := objection(t, scope, line); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\n\tgot %q, want %q", line, got, want)
		}
	}
}

const files = `mkdir -p src/deep api odd; touch a.txt b.txt src/x.go src/deep/y.go .env .env.example api/.env api/main.go odd/-o
	ln -s ../outside/diary link; ln -s ../../outside odd/out; ln -s src/deep inner`

func TestEverydayReadsAreProven(t *testing.T) {
	expect(t, project(t, files), `
		ls -la | head -20
		ls -la .env src/ && pwd; echo "done > now" || true
		cat a.txt 'b.txt' src/*.go src/{x,deep/y}.go .env.example 2>&1 | wc -l
		tail -n +5 a.txt 2>/dev/null >/dev/null
		head -c100 < a.txt
		grep -E 'a|b' a.txt⏎grep -n "=>" -- b.txt # why not
		grep '; // rm' a.txt
		grep -e -x -e /api/ a.txt
		grep .env a.txt
		grep -rn -A3 main src
		grep -rn --include=*.go main .
		grep -r --exclude=.env main
		cd src && cat ../a.txt deep/y.go
		(cd src; ls) && cat a.txt
		find . -name '*.go' -not -path './api/*' \( -type f -o -empty \) -print
		sed -n '10,20p;$p' a.txt
		sed -n '/^func [A-Z]/,/^}/p' src/x.go | sed -E 's|a/b|c|g'
		sort -k2,2 -t, -rn a.txt | uniq -c | cut -d' ' -f1 | tr a b
		diff -ru src src/deep
		stat -c %s .env; file a.txt; du -sh .; tree -L 2 -I api; which go; command -v go
		[ -f a.txt ] && printf '%s\n' yes
		jq -r .name a.txt
		cat <<'EOF' | wc -l⏎$(touch marker)⏎EOF
		awk -F: -v n=2 'NR>=1 && NR<n || /x/ {print NR": "$0}' a.txt | awk '{s+=$1} END {print s}'
		sed -n '1,2{p;q};/a/{n;p;};1~2p' a.txt | sed 's,a,b,'
		jq '.env, .environment, .a.include' a.txt
		xxd -l 32 a.txt; hexdump -C a.txt; base64 a.txt; rg --version; printf -- '--- %s\n' x
		ls src/*.[cg]o app/[id]/
		set -euo pipefail; LC_ALL=C sort a.txt; echo "exit: $?" $?
		if [ -f a.txt ]; then cat a.txt; elif cd src; then ls; else echo no; fi
		ls \⏎ -l`)
}

func TestWritesAreRefusedByName(t *testing.T) {
	expect(t, project(t, files), `
		ls | tee marker ⇒ tee
		sort -o marker a.txt ⇒ sort -o
		sort -nro marker a.txt ⇒ sort -o
		sort a.txt --out=marker ⇒ sort --out
		sort --compress-program=sh a.txt ⇒ --compress-program
		sort -k -o marker ⇒ sort -k
		cd odd && sort * ⇒ matches -o
		sort {-o,marker} ⇒ sort -o
		uniq a.txt marker ⇒ second operand
		uniq *.txt ⇒ second operand
		uniq -- a.txt marker ⇒ second operand
		find . -fprint marker ⇒ find -fprint
		find . -name a -exec touch marker {} + ⇒ find -exec
		find . -delete ⇒ find -delete
		sed -i s/a/b/ a.txt ⇒ sed -i
		sed -n 'w marker' a.txt ⇒ script
		sed -n -e p -e 'w marker' a.txt ⇒ script
		sed 's/a/b/w marker' a.txt ⇒ script
		sed 's/a/b/e' a.txt ⇒ script
		sed 's/[/]/p/w marker/' a.txt ⇒ script
		sed '1r .env' a.txt ⇒ script
		sed -n '1{p;w marker⏎}' a.txt ⇒ script
		awk '{print > "marker"}' a.txt ⇒ print >
		awk '{printf "x" | "sh"}' ⇒ awk
		awk 'BEGIN {system("touch marker")}' ⇒ system
		awk 'BEGIN {getline x < ".env"; print x}' ⇒ getline
		awk 'BEGIN {ARGV[ARGC++] = ".env"} 1' ⇒ ARGV
		awk 'BEGIN {print ENVIRON["A"]}' ⇒ ENVIRON
		awk -f a.txt ⇒ awk -f
		xxd a.txt marker ⇒ second operand
		xxd -ps a.txt marker ⇒ xxd -p
		xxd -r a.txt ⇒ xxd -r
		printf -- %n PATH ⇒ printf
		set ⇒ set
		set -f ⇒ set
		tree -o marker ⇒ tree -o
		tree -Lo 1 marker ⇒ tree -L
		file -C ⇒ file -C
		rg --pre=sh x ⇒ rg --pre
		date 0101 ⇒ clock
		printf -v PATH . ⇒ printf
		printf %n PATH ⇒ printf
		test -v 'a[$(touch marker)]' ⇒ test
		command touch marker ⇒ command
		./ls ⇒ ./ls
		env touch marker ⇒ env`)
}

func TestSyntaxCarriesNothingPast(t *testing.T) {
	expect(t, project(t, files), `
		ls > marker ⇒ redirects to a file
		ls >& marker ⇒ redirects to a file
		ls <> marker ⇒ redirects to a file
		{ ls; } 2>>marker ⇒ redirects to a file
		> marker ⇒ redirects to a file
		ls {fd}>/dev/null ⇒ cannot be checked
		ls⏎touch marker ⇒ touch
		ls & ls ⇒ background
		ls "$(touch marker)" ⇒ substitution
		ls ´touch marker´ ⇒ substitution
		cat <(touch marker) ⇒ substitution
		cat <<EOF⏎$(touch marker)⏎EOF ⇒ would expand
		cat <<< $HOME ⇒ cannot be checked
		echo $WORD ⇒ variable
		cat $'\x2eenv' ⇒ not known until
		printenv ⇒ printenv
		jq -n env ⇒ environment
		jq -n '[.a|env]' ⇒ environment
		echo {$,x}WORD ⇒ braces
		cat <{$,}WORD ⇒ cannot be checked
		echo $? $WORD ⇒ variable
		echo "$?$WORD" ⇒ variable
		echo ${?:-$WORD} ⇒ variable
		cat a$? ⇒ variable
		if true; then touch marker; fi ⇒ touch
		if ls; then :; else touch marker; fi ⇒ touch
		LC_ALL=C ⇒ sets a shell variable
		LC_ALL=C PATH=. ls ⇒ environment
		PATH=. ls ⇒ environment
		PATH=.; ls ⇒ sets a shell variable
		ls() { touch marker; } ⇒ not a plain command
		time ls ⇒ not a plain command
		ls ␍# ; touch marker ⇒ control character
		ls # \⏎touch marker ⇒ continues a line
		echo ""#; touch marker ⇒ touch
		ls 'open ⇒ does not parse`)
	if (Shell{Name: "sh", POSIX: true}).MayOverlap("ls &>/dev/null touch marker") {
		t.Error("sh reads &> as two commands")
	}
}

func TestGuardedFilesAreNoticed(t *testing.T) {
	expect(t, project(t, files), `
		cat .env ⇒ project/.env
		cat .e"n"\v ⇒ project/.env
		cat .e* ⇒ project/.env
		cat */.en? ⇒ api/.env
		cat .{x,env} ⇒ project/.env
		cat .[e]nv ⇒ project/.env
		cat .[!x]nv ⇒ brackets
		awk 1 .env ⇒ project/.env
		if cd api; then :; fi; cat main.go ../../outside/diary ⇒ diary
		if cd missing; then :; else cat ../outside/diary; fi ⇒ outside/diary
		cat .{d..e}nv ⇒ braces
		wc -l < .env ⇒ project/.env
		head -n1 -- .env ⇒ project/.env
		grep -f .env a.txt ⇒ project/.env
		grep -nf.env a.txt ⇒ project/.env
		grep --file=.env a.txt ⇒ project/.env
		grep .env -e x ⇒ project/.env
		grep -r x ⇒ project/.env
		grep -r x api ⇒ api/.env
		grep -r --exclude=x --include=*.go x api ⇒ api/.env
		grep -d recurse x . ⇒ grep -d
		grep -R x odd ⇒ follow the link
		diff src api ⇒ api/.env
		sort --files0-from=a.txt ⇒ --files0-from
		cat link ⇒ outside/diary
		cat l* ⇒ outside/diary
		cat odd/out/../outside/diary ⇒ outside/diary
		cat ~/outside/diary ⇒ outside/diary
		cat ~someone/diary ⇒ the ~
		echo ../outside/* ⇒ reads
		ls .. ⇒ reads
		find odd/out/ ⇒ outside
		find -L . ⇒ find -L
		cd .. && ls ⇒ reads
		cd ⇒ one folder
		cd - ⇒ cannot be followed
		cd inner && cd ../.. ⇒ symbolic link
		cd missing; cat ../outside/diary ⇒ outside/diary
		cd missing || cat ../outside/diary ⇒ outside/diary
		! cd missing && cat ../outside/diary ⇒ outside/diary
		cd src | cat ../outside/diary ⇒ outside/diary`)
}

func TestRipgrepIsAskedWhatItWouldSearch(t *testing.T) {
	if lookPath("rg") == "" {
		t.Skip("rg is not installed")
	}
	expect(t, project(t, files), `
		rg -n main
		rg --hidden -tgo main
		rg --files --hidden
		ls | rg --hidden main
		rg --hidden main ⇒ .env
		rg -uu main api ⇒ api/.env
		rg -g .env main ⇒ .env
		ls | rg --hidden main </dev/null ⇒ .env
		rg main link ⇒ outside/diary
		rg -L main ⇒ rg -L`)
}

func TestAProgramInTheProjectIsNotTheOneThatIsKnown(t *testing.T) {
	scope := project(t, "mkdir bin; touch bin/cat; chmod +x bin/cat")
	t.Setenv("PATH", filepath.Join(scope.Dir, "bin")+":"+os.Getenv("PATH"))
	expect(t, scope, "cat x ⇒ the project's own")
}

// FuzzJudge checks that whatever is proven holds, by a second reading, only known programs and no write.
func FuzzJudge(f *testing.F) {
	for _, seed := range []string{"ls -la | head -20", "cd a && git log -p -n3 -- {x,y}* 2>&1", "cat <<E\nx\nE\n", `sed -n '1,/a/p' "b" <c`,
		"! (find . -name a) || { grep -rf x y; }", "sudo -u x env A=1 sh -c 'find . -exec rm {} ;'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		survey := bash.Survey(line)
		if !bash.MayOverlap(line) {
			return
		}
		for _, target := range survey.Written {
			if target != "/dev/null" && target != "1" && target != "2" {
				t.Errorf("proven, yet it writes %q", target)
			}
		}
		for _, command := range survey.Commands {
			name, _, _ := strings.Cut(command, " ")
			if _, known := lookup(name); !known && ownSyntax(name) == nil && !strings.Contains(line, "find") {
				t.Errorf("proven, yet it runs %q", command)
			}
		}
	})
}

// FuzzWords checks that bash gives a program no argument that the judge has not seen.
func FuzzWords(f *testing.F) {
	for _, seed := range []string{`a "b c" 'd'\ e`, `*.txt .e*`, `{a,b}.t?t`, `{0,a$}00`, `[0*0`, `.*.`, `[a-c].txt [x].txt .[e]n[v`, `"\a\$" \* $'x' a#b`, `s*/*.go x{1}`, "a \\\n b"} {
		f.Add(seed)
	}
	scope := project(f, "mkdir src; touch a.txt b.txt src/x.go .env")
	f.Fuzz(func(t *testing.T, text string) {
		line := `printf '%s\0' start ` + text
		if strings.Contains(text, "..") || strings.ContainsAny(strings.ReplaceAll(text, "*/", ""), "/<>|&;()`") || objection(t, scope, line) != "" {
			return
		}
		report := bash.Judge(t.Context(), line, scope)
		if len(report.Steps) != 1 {
			return
		}
		p := probe{ctx: t.Context(), shell: bash, dir: scope.Dir, resolve: scope.Resolve, inside: scope.Inside, guarded: scope.Guarded, step: &Step{}}
		arguments, _ := p.expand(wordsOf(t, line))
		cmd := exec.Command("bash", "--norc", "-rc", line)
		cmd.Dir, cmd.Env = scope.Dir, []string{"PATH=" + scope.Dir, "HOME=" + os.Getenv("HOME")}
		output, _ := cmd.CombinedOutput()
		for given := range strings.SplitSeq(strings.TrimSuffix(string(output), "\x00"), "\x00") {
			if !slices.ContainsFunc(arguments, func(a argument) bool { return a.text == given }) {
				t.Errorf("bash gave %q, and the judge saw %v", given, arguments)
			}
		}
	})
}

func wordsOf(t *testing.T, line string) (words []word) {
	file, err := bash.parse(line)
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range file.Stmts[0].Cmd.(*syntax.CallExpr).Args {
		w, _ := wordOf(node)
		words = append(words, w)
	}
	return words
}

func TestFilesHandedOverByFindAndXargsAreChecked(t *testing.T) {
	expect(t, project(t, files+"; mkdir spaced; touch 'spaced/x .env'; repository; git add src api"), `
		find . -name '*.go' -exec grep -l main {} +
		find src -type f -exec wc -l {} \; | sort -n
		find . -name '*.go' 2>/dev/null | xargs grep -n main | head
		find spaced -type f -print0 | xargs -0 wc -l
		git ls-files src | xargs wc -l
		find . -type f -exec ls -l {} +
		find api -type f -exec cat {} + ⇒ api/.env
		find api -type f | xargs cat ⇒ api/.env
		git ls-files | xargs cat ⇒ api/.env
		find . -name link | xargs cat ⇒ outside/diary
		find src -name x.go -printf '.env\n' | xargs cat ⇒ project/.env
		find src -name none | xargs grep -r x ⇒ project/.env
		find spaced -type f | xargs cat ⇒ name of one file
		find odd -name -o -printf '%f\n' | xargs cat ⇒ name of one file
		find src -exec cat {}/../../.env \; ⇒ find -exec
		find src -exec cat \; -exec touch {} + ⇒ find -exec
		find src -exec cat {} + -delete ⇒ find -exec
		find src -exec sort -o marker {} + ⇒ find -exec sort
		find src | xargs touch ⇒ xargs touch
		find src | xargs -I{} cat ⇒ xargs -I
		find src | xargs cat <<< .env ⇒ xargs
		find src | xargs cat < a.txt ⇒ xargs
		find .env/x 2>&1 | xargs cat ⇒ xargs
		find src | sed s/src/.env/ | xargs cat ⇒ xargs
		{ echo .env; find src; } | xargs cat ⇒ xargs
		find src; echo .env | xargs cat ⇒ xargs
		git -C src ls-files | xargs cat ⇒ xargs`)
}
