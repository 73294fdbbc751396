//go:build linux

// Bench builds kicode and times it from outside, through each interface,
// against a scripted endpoint on loopback. It prints the median of each figure.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// figure is one measurement of a workload.
type figure struct {
	name  string
	value float64
}

func ms(name string, d time.Duration) figure { return figure{name + " ms", d.Seconds() * 1e3} }

type workload struct {
	name string
	run  func(*rig) []figure
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "how many times to run each workload, after one warm-up")
	only := flag.String("only", "", "run the workloads whose names match this regular expression")
	flag.Parse()
	wanted := must(regexp.Compile(*only))

	scratch := must(os.MkdirTemp("", "kicode-bench"))
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "kicode")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "kicode")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	fmt.Printf("%-34s %.1f MB\n", "stripped binary", float64(must(os.Stat(binary)).Size())/1e6)

	for _, w := range slices.Concat(headlessWorkloads(), searchWorkloads(), screenWorkloads()) {
		if !wanted.MatchString(w.name) {
			continue
		}
		r := newRig(binary, must(os.MkdirTemp(scratch, "")))
		names, samples := w.run(r), map[string][]float64{}
		for range max(*runs, 1) {
			for _, f := range w.run(r) {
				samples[f.name] = append(samples[f.name], f.value)
			}
		}
		r.close()
		fmt.Printf("%-34s", w.name)
		for _, f := range names {
			fmt.Printf(" %s %.4g;", f.name, median(samples[f.name]))
		}
		fmt.Println()
	}
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// check ends the benchmark: a workload that did not do its work has no figure.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
