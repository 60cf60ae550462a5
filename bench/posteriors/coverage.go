//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// stochasticModel is a spec whose outputs are the data.
type stochasticModel struct{ name, spec string }

var stochasticModels = []stochasticModel{{"agents", `
parameters: [{name: I0, min: 0.005, max: 0.1}, {name: beta, min: 0.005, max: 0.15}, {name: gamma, min: 0.02, max: 0.4}]
model: {builtin: sir, steps: 40, outputs: [{name: cases, value: "series(200*share(I), 20)"}]}
`}, {"reactions", `
parameters:
  - {name: birth, min: 0.3, max: 3, scale: log}
  - {name: predation, min: 0.003, max: 0.03, scale: log}
  - {name: death, min: 0.2, max: 2, scale: log}
model:
  duration: 8
  stochastic: true
  states: [{name: X, initial: 70}, {name: Y, initial: 80}]
  reactions:
    - {reaction: "X -> 2 X", rate: "birth*X*max(1 - X/500, 0)"}
    - {reaction: "X + Y -> 2 Y", rate: "predation*X*Y"}
    - {reaction: "Y ->", rate: "death*Y"}
  outputs: [{name: prey, value: "series(X, 16)"}, {name: predators, value: "series(Y, 16)"}]
`}}

// measure makes up data at draws from the prior, calibrates to each, and prints how
// often 90% intervals hold the truth, and their median share of the prior's.
func (m stochasticModel) measure() {
	const samples = 1000
	ctx, budget := context.Background(), 2000
	if *runs > 0 {
		budget = *runs
	}
	plan := must(engine.Read(ctx, []byte("kind: simulate\npoints: {sobol: 1}"+m.spec), engine.Inputs{}))
	s := plan.Space
	truths := must(sampler.Draw(ctx, s, nil, *sets, random.Rand(int64(*seed), "truths"))).Points
	data := must(plan.Simulator.Run(ctx, &sim.Batch{Points: truths, Seeds: random.RunSeeds(-int64(*seed), 0, *sets)})).Outputs
	var header []string
	for _, column := range plan.Traits.Outputs {
		header = append(header, column.Name)
	}
	held, widths, converged, seconds := make([]float64, s.Dim()), make([][]float64, s.Dim()), 0, 0.0
	for i := range *sets {
		csv := strings.Join(header, ",") + "\n" + strings.ReplaceAll(strings.Trim(fmt.Sprint(data.Row(i)), "[]"), " ", ",")
		c := calibrated(fmt.Sprintf("%sobserved: {csv: %q}\n", m.spec, csv), budget, samples, i)
		draws, truth := s.Unit(matrix(c.posterior)), s.Unit(truths.Pick([]int{i}))
		for j := range held {
			sorted := slices.Sorted(slices.Values(draws.Column(j)))
			ends := lists.Pick(sorted, []int{samples / 20, samples - 1 - samples/20})
			if widths[j] = append(widths[j], (ends[1]-ends[0])/0.9); ends[0] <= truth.Data[j] && truth.Data[j] <= ends[1] {
				held[j]++
			}
		}
		if seconds += c.seconds; c.Converged {
			converged++
		} else if *verbose {
			fmt.Println(" ", i, c.Doubts)
		}
	}
	fmt.Printf("%s: %d of %d converged, in %.2f CPU s each\n", m.name, converged, *sets, seconds/float64(*sets))
	for j, parameter := range s.Free() {
		slices.Sort(widths[j])
		fmt.Printf("  %-10s held %.1f%%  width %.2f of the prior's\n", s.Names()[parameter], 100*held[j]/float64(*sets), stat.Quantile(0.5, stat.Empirical, widths[j], nil))
	}
}
