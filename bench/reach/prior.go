package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/sampler"
)

// priorRows measure how near the proposal stays to the prior, which is what lets
// its runs tell how likely an output is.
func priorRows() []row {
	const links = 20
	normals := func(y, x []float64) { // two independent standard normal outputs
		for i, u := range x {
			y[i%2] += sampler.Probit(u) / math.Sqrt(links/2)
		}
	}
	return []row{
		chanceRow("the slow epidemic", 9.6e-8, func(y []float64) bool { return y[0] > 0.3 && y[1] > 0.3 },
			func(ctx context.Context, seed int64) (*study, error) {
				return explored(ctx, "kind: explore\nmodel: {builtin: sir}\n", seed, false)
			}),
		chanceRow("a tail of 20 inputs", 1e-9, func(y []float64) bool { return y[0] > 5.9978 },
			func(ctx context.Context, seed int64) (*study, error) {
				return function{links, 2, func(y, x []float64) {
					normals(y, x)
					y[0], y[1] = min(max(y[0], -7), 7), min(max(y[1], -7), 7)
				}}.explored(ctx, 10_000, seed)
			}),
		{"prior: six unused parameters", unusedTails},
	}
}

// chanceRow estimates a rare chance under the prior p from fresh runs of the
// proposal q, as one half of a sample from (p + q)/2. The other half has no hit.
func chanceRow(name string, truth float64, hit func(y []float64) bool, explored func(ctx context.Context, seed int64) (*study, error)) row {
	return row{"prior: the chance of " + name, func(ctx context.Context, seed int64) (figures, error) {
		s, err := explored(ctx, seed)
		if err != nil {
			return nil, err
		}
		points, err := s.proposal.Sample(ctx, freshRuns, seed)
		if err != nil {
			return nil, err
		}
		outputs, err := s.outputs(ctx, s.proposal, freshRuns)
		terms := sampler.LogRatio(s.proposal.Flow, sampler.ProbitsOfUnit(s.proposal.Space.Unit(points)))
		for i := range outputs.Rows {
			if terms[i] = 1 / (1 + math.Exp(terms[i])) / truth; !hit(outputs.Row(i)) {
				terms[i] = 0
			}
		}
		mean, deviation := stat.MeanStdDev(terms, nil)
		return figures{"estimate over truth": mean, "standard error, %": 100 * deviation / math.Sqrt(freshRuns)}, err
	}}
}

// unusedTails explores an oscillator that reads two of its eight parameters. The
// others should have 5% of their draws in the outer 5% of their ranges.
func unusedTails(ctx context.Context, seed int64) (figures, error) {
	s, err := explored(ctx, `kind: explore
budget: {runs: 1500}
samples: 200
model:
  duration: 200
  define: {a: "0.5 + 2.5*x1", b: "0.5 + 3.5*x2", late: "t > 150"}
  states:
    - {name: u, initial: 1, rate: "a + u*(u*v - b - 1)"}
    - {name: v, initial: 1, rate: "u*(b - u*v)"}
  outputs:
    - {name: swing, value: "peak(late ? u : 0) - trough(late ? u : 1000)"}
    - {name: level, value: "mean(late*v)/mean(late)"}
`+parameters(8, 0, 1), seed, false)
	if err != nil {
		return nil, err
	}
	points, err := s.proposal.Sample(ctx, freshRuns, seed)
	outer := make([]float64, points.Cols)
	for i, x := range points.Data {
		if math.Abs(x-0.5) > 0.475 {
			outer[i%points.Cols] += 100.0 / freshRuns
		}
	}
	return figures{"in the outer 5%, mean": stat.Mean(outer[2:], nil), "in the outer 5%, most": floats.Max(outer[2:])}, err
}
