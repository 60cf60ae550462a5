//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamut-sim/gamut/bench/internal/cpu"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
)

// judged is how many of the runs the errors are taken from.
const judged = autodiff.FewLanes

// comparison runs Gamut at the baseline's points.
type comparison struct {
	baseline
	model sim.Model
	space *space.Space
	batch sim.Batch
	// truth is laid out like the baseline's results, and target is their error.
	truth  rows.Matrix
	target float64
}

func newComparison(p problem, b baseline) *comparison {
	c := &comparison{baseline: b}
	text := string(must(os.ReadFile(p.file)))
	c.model = sim.Model{SBML: &sim.SBML{CSV: text}, Duration: &p.duration}
	for i, state := range b.columns[:b.states] {
		c.model.Outputs = append(c.model.Outputs, sim.Output{Name: fmt.Sprint("output", i), Value: state})
	}
	var parameters []space.Parameter
	for j, name := range b.parameters {
		nominal := b.points.At(0, j)
		parameters = append(parameters, space.Parameter{Name: name, Min: new(nominal / 2), Max: new(nominal * 2), Scale: "log"})
	}
	var fixed []float64
	for setting := range strings.FieldsSeq(p.settings) {
		name, number, _ := strings.Cut(setting, "=")
		value := must(strconv.ParseFloat(number, 64))
		parameters, fixed = append(parameters, space.Parameter{Name: name, Value: &value}), append(fixed, value)
	}
	c.space, c.batch.Seeds = must(space.New(parameters, nil)), make([]int32, b.points.Rows)
	for run := range b.points.Rows {
		c.batch.Points.Extend(rows.Of(slices.Concat(b.points.Row(run), fixed)))
	}
	if b.states < len(b.columns) {
		c.batch.Derivatives = sim.Exact
	}
	c.truth = c.solve(c.compile(&p.exact), judged)
	// The truth is Gamut's own, so a fault in it would show here.
	if c.target = c.errorOf(b.results); !(c.target < 1e-4) {
		log.Fatalf("%s: CVODES and Gamut differ by %g", p.file, c.target)
	}
	return c
}

func (c *comparison) compile(tolerance *float64) sim.Simulator {
	model := c.model
	model.Tolerance = tolerance
	simulator, _, err := models.Compile(context.Background(), &model, c.space, nil)
	return must(simulator, err)
}

// solve returns the results of the first runs.
func (c *comparison) solve(simulator sim.Simulator, runs int) rows.Matrix {
	answers := must(simulator.Run(context.Background(), c.batch.Slice(0, runs)))
	if len(answers.Failures) > 0 {
		log.Fatal(answers.Failures)
	}
	results := rows.New(runs, c.results.Cols)
	for run := range runs {
		row := results.Row(run)
		for column := copy(row, answers.Outputs.Row(run)); column < len(row); column++ {
			row[column] = answers.Jacobians.At(run, column%c.states*c.batch.Points.Cols+column/c.states-1)
		}
	}
	return results
}

// errorOf returns the median over runs of the worst relative error. Sizes under a
// millionth of the largest state count as that, and a derivative's size includes
// its state's over its parameter.
func (c *comparison) errorOf(results rows.Matrix) float64 {
	worst := make([]float64, judged)
	for run := range worst {
		truth := c.truth.Row(run)
		floor := 1e-6 * slices.Max(truth[:c.states])
		for column, want := range truth {
			size := math.Abs(truth[column%c.states]) + floor
			if column >= c.states {
				size = math.Abs(want) + size/c.points.At(run, column/c.states-1)
			}
			worst[run] = max(worst[run], math.Abs(results.At(run, column)-want)/size)
		}
	}
	slices.Sort(worst)
	return (worst[judged/2-1] + worst[judged/2]) / 2
}

// timing has the CPU time of a run. As for the baseline, compiling and pilot runs are left out.
type timing struct {
	Tolerance *float64
	Error     float64
	CPU       time.Duration
}

// timeIfWithin times the runs at a tolerance, or at the default, unless they err by more than a limit.
func (c *comparison) timeIfWithin(tolerance *float64, limit float64) timing {
	simulator := c.compile(tolerance)
	t := timing{Tolerance: tolerance, Error: c.errorOf(c.solve(simulator, judged))}
	if t.Error <= limit {
		start := cpu.Seconds()
		c.solve(simulator, c.points.Rows)
		t.CPU = time.Duration((cpu.Seconds() - start) * float64(time.Second) / float64(c.points.Rows))
	}
	return t
}

// match times the loosest tolerance whose error is no more than the baseline's.
func (c *comparison) match() timing {
	for tolerance := 1e-4; ; tolerance /= math.Sqrt(10) {
		if t := c.timeIfWithin(&tolerance, c.target); t.Error <= c.target {
			return t
		}
	}
}
