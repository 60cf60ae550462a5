//go:build linux

// Command cvodes times eight published SBML models beside compiled CVODES, on one
// core and at equal error, and prints a Markdown table. Run it from the module's
// root, with GAMUT_TEST_DATA set and after make baselines.
//
//	go run ./bench/cvodes [-rows REGEXP]
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// problem is a model, and how it is run.
type problem struct {
	file     string
	duration float64
	// settings replace values of the file, as in "c1=5e-9".
	settings string
	runs     int
	// exact is a tolerance at which the errors are far below those of CVODES.
	exact float64
}

var problems = []problem{
	{"Borghans_BiophysChem1997", 9, "", 256, 1e-11},
	{"Giordano_Nature2020", 45, "", 256, 1e-11},
	{"Boehm_JProteomeRes2014", 240, "", 256, 1e-11},
	{"Raia_CancerResearch2011", 120, "il13_level=20", 256, 1e-10},
	{"Bachmann_MSB2011", 360, "ActD=1 CISoe=0 SOCS3oe=0", 256, 1e-10},
	{"Elowitz_Nature2000", 600, "", 256, 1e-10},
	{"Fujita_SciSignal2010", 3600, "EGF_0=1 EGF_end=3600", 256, 1e-10},
	{"Chen_MSB2009", 9000, "c1=5e-9", 32, 1e-6},
}

func main() {
	filter := flag.String("rows", "", "measure only the models whose names match this")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	folder := must(os.MkdirTemp("", "cvodes"))
	must(exec.CommandContext(context.Background(), "tar", "xzf", filepath.Join(os.Getenv("GAMUT_TEST_DATA"), "published_models.tar.gz"), "-C", folder).Output())
	fmt.Println("| model | states | derivatives | CVODES, ms | its error | Gamut's tolerance | ms | error | ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	var logRatios [2]float64
	measured := 0.0
	for _, p := range problems {
		if !must(regexp.MatchString(*filter, p.file)) {
			continue
		}
		measured++
		for i, derivatives := range []bool{false, true} {
			theirs := p.runPeer(folder, derivatives)
			c := newComparison(p, folder, theirs, derivatives)
			ours := c.match()
			ratio := theirs.Seconds / ours.seconds
			logRatios[i] += math.Log(ratio)
			fmt.Printf("| %s | %d | %d | %.3g | %.0e | %.0e | %.3g | %.0e | %.1f |\n", strings.Split(p.file, "_")[0], theirs.States, i*theirs.points.Cols,
				1e3*theirs.Seconds, c.target, ours.tolerance, 1e3*ours.seconds, ours.err, ratio)
		}
	}
	fmt.Printf("\nThe geometric mean of the ratios is %.1f, and %.1f with derivatives.\n", math.Exp(logRatios[0]/measured), math.Exp(logRatios[1]/measured))
	must(0, os.RemoveAll(folder))
}

// baseline is what CVODES did. A row of its results has the final states, and then
// their derivatives by each parameter in turn.
type baseline struct {
	States              int     `json:"states"`
	Seconds             float64 `json:"cpu_seconds_per_run"`
	parameters, columns []string
	points, results     rows.Matrix
}

func (p problem) runPeer(folder string, derivatives bool) (b baseline) {
	prefix := filepath.Join(folder, p.file)
	args := []string{"bench/peers/peer_sbml.py", "ode", prefix + ".xml", "--duration", fmt.Sprint(p.duration), "--runs", fmt.Sprint(p.runs), "--save", prefix}
	if derivatives {
		args = append(args, "--derivatives")
	}
	if p.settings != "" {
		args = append(append(args, "--set"), strings.Fields(p.settings)...)
	}
	peer := exec.CommandContext(context.Background(), cmp.Or(os.Getenv("GAMUT_SBML_PYTHON"), ".tools/sbml/bin/python"), args...)
	peer.Stderr = os.Stderr
	must(0, json.Unmarshal(must(peer.Output()), &b))
	b.parameters, b.points = readNumbers(prefix + "_points.csv")
	b.columns, b.results = readNumbers(prefix + "_states.csv")
	return b
}

func readNumbers(path string) ([]string, rows.Matrix) {
	t := must(table.Read(must(os.ReadFile(path)), table.Options{}))
	m := rows.New(t.Len(), len(t.Names()))
	for j := range m.Cols {
		for i, v := range must(t.Numbers(j)) {
			m.Row(i)[j] = v
		}
	}
	return t.Names(), m
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
