//go:build linux

// Command cvodes repeats the runs of an SBML model that `peer_sbml.py ode --save
// PREFIX` has made, and prints Gamut's times and errors as JSON: at the baseline's
// accuracy, and at the default tolerance. It serves the rows "reference SBML" of make bench.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/bench/internal/numbers"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// problem is a model, and how it is run.
type problem struct {
	file, settings  string
	duration, exact float64
}

func main() {
	var p problem
	flag.StringVar(&p.file, "model", "", "the SBML `file`")
	flag.StringVar(&p.settings, "set", "", "values that replace those of the file, as in 'a=1 b=2'")
	flag.Float64Var(&p.duration, "duration", 0, "how long a run is")
	flag.Float64Var(&p.exact, "exact", 1e-10, "a `tolerance` at which the errors are far below those of CVODES")
	prefix := flag.String("saved", "", "the `prefix` of the baseline's files")
	flag.Parse()
	c := newComparison(p, readBaseline(*prefix))
	must(0, json.NewEncoder(os.Stdout).Encode(map[string]any{
		"BaselineError": c.target, "Matched": c.match(), "Default": c.timeIfWithin(nil, math.Inf(1)),
	}))
}

// baseline is what CVODES did. A row of its results has the final states, and then
// their derivatives by each parameter in turn.
type baseline struct {
	states              int
	parameters, columns []string
	points, results     rows.Matrix
}

func readBaseline(prefix string) (b baseline) {
	points, results := must(numbers.Read(prefix+"_points.csv")), must(numbers.Read(prefix+"_states.csv"))
	b.parameters, b.points, b.columns, b.results = points.Names, points.Matrix, results.Names, results.Matrix
	b.states = len(slices.DeleteFunc(slices.Clone(b.columns), func(name string) bool { return strings.Contains(name, "/") }))
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
