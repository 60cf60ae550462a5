//go:build linux

// Command posteriors measures calibration, for docs/benchmarks.md.
//
//	go run ./bench/posteriors simulation   six tasks without a likelihood
//	go run ./bench/posteriors likelihood   four of them with one
//	go run ./bench/posteriors coverage     simulation-based calibration
//
// The first two read posteriors.tar.gz from the folder that GAMUT_TEST_DATA names.
// Run it with GOMAXPROCS=1.
package main

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"

	"github.com/gamut-sim/gamut/bench/internal/cpu"
	"github.com/gamut-sim/gamut/bench/internal/numbers"
	"github.com/gamut-sim/gamut/bench/posteriors/tasks"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
	"github.com/gamut-sim/gamut/pkg/rows"
)

var (
	only    = flag.String("only", "", "a regular expression that picks cases, such as sir/1")
	runs    = flag.Int("runs", 0, "the budget of each job; by default 1,000 without a likelihood, 3,000 with one (slcp 8,000), and 2,000 for coverage")
	seed    = flag.Int("seed", 1, "the seed of the jobs")
	sets    = flag.Int("sets", 200, "how many data sets to make up, for coverage")
	out     = flag.String("out", "", "a folder for each job's draws, to give to another classifier")
	test    = flag.Bool("test", true, "compare the draws with the reference ones, which takes longer than most jobs")
	verbose = flag.Bool("v", false, "print a line for each job")
	profile = flag.String("profile", "", "a file for a CPU profile")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	flag.Parse()
	if *profile != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	switch study := flag.Arg(0); study {
	case "simulation", "likelihood":
		data := readArchive(filepath.Join(os.Getenv("GAMUT_TEST_DATA"), "posteriors.tar.gz"))
		for _, t := range tasks.All {
			measure(t, data, study == "likelihood")
		}
	case "coverage":
		for _, m := range stochasticModels {
			if picked(m.name) {
				m.measure()
			}
		}
	default:
		fmt.Println("name a study after the flags: simulation, likelihood or coverage")
	}
}

func picked(name string) bool { return must(regexp.MatchString(*only, name)) }

func readArchive(path string) map[string][]byte {
	files, archive := map[string][]byte{}, tar.NewReader(must(gzip.NewReader(must(os.Open(path)))))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		files[filepath.Clean(must(header, err).Name)] = must(io.ReadAll(archive))
	}
	return files
}

func matrix(csv []byte) rows.Matrix { return must(numbers.Parse(csv)).Matrix }

// calibration is a finished job, and the CPU seconds that it took.
type calibration struct {
	*calibrate.Result
	posterior []byte
	seconds   float64
}

func calibrated(spec string, budget, samples, seed int) calibration {
	began := cpu.Seconds()
	spec = fmt.Sprintf("kind: calibrate\nseed: %d\nsamples: %d\nbudget: {runs: %d}\n%s", seed, samples, budget, spec)
	output := must(engine.Run(context.Background(), []byte(spec), engine.Inputs{}, engine.Env{}))
	return calibration{output.Result.(*calibrate.Result), output.Files[calibrate.PosteriorFile], cpu.Seconds() - began}
}

// measure prints a task's figures over its five observations.
func measure(t tasks.Task, data map[string][]byte, withLikelihood bool) {
	const observations, samples = 5, 10_000
	var jobs, converged, distance, seconds, longest, evidenceError float64
	fewest := math.Inf(1)
	for i := 1; i <= observations; i++ {
		name := fmt.Sprintf("%s/%d", t.Name, i)
		spec, budget := t.Spec(matrix(data["posteriors/"+name+"/observation.csv"]).Data, withLikelihood)
		if !picked(name) || spec == "" {
			continue
		}
		if *runs > 0 {
			budget = *runs
		}
		c := calibrated(spec, budget, samples, *seed)
		if *out != "" {
			must(0, os.WriteFile(filepath.Join(*out, fmt.Sprintf("%s-%d-%d.csv", t.Name, i, budget)), c.posterior, 0o644))
		}
		accuracy, off := math.NaN(), 0.0
		if *test {
			accuracy = neighbourTest(matrix(data["posteriors/"+name+"/reference.csv"]), matrix(c.posterior))
		}
		if withLikelihood {
			off = *c.LogEvidence - t.Evidences[i-1]
		}
		if *verbose {
			fmt.Printf("  %-20s %-10s test %.3f  effective %6.0f  evidence %+.3f  %.2f s  %v\n", name, c.Method, accuracy, c.EffectiveSamples, off, c.seconds, c.Doubts)
		}
		if jobs++; c.Converged {
			converged++
		}
		distance, seconds, longest = distance+accuracy, seconds+c.seconds, max(longest, c.seconds)
		fewest, evidenceError = min(fewest, c.EffectiveSamples), max(evidenceError, math.Abs(off))
	}
	if jobs > 0 {
		fmt.Printf("%-17s neighbour test %.3f  converged %v of %v  CPU s: mean %.2f, most %.2f", t.Name, distance/jobs, converged, jobs, seconds/jobs, longest)
		if withLikelihood {
			fmt.Printf("  fewest effective draws %.0f  worst evidence error %.3f", fewest, evidenceError)
		}
		fmt.Println()
	}
}
