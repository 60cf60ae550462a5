package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// problem is a model whose first two outputs have a known greatest entropy.
type problem struct {
	name, spec string
	ceiling    float64
	// cell is the resolution of the outputs, if they are counts.
	cell float64
}

const (
	reach         = "reach, %"
	slowEpidemics = "runs with S and I above 0.3, %"
)

// paperSettings are the flow, optimiser and stopping rule of examples/sir-paper.yaml.
const paperSettings = `method: pathwise
flow: {masks: autoregressive, layers: 5, hidden: 20, blocks: 2, bins: 0}
optimiser: {rate: 1e-3, anneal: false}
pathwise: {epochs: 1000, patience: 100, surrogate: %s}
`

func reachRows() []row {
	sir := problem{"sir", "model: {builtin: sir}\n", -0.678, 1.0 / 200}
	radius := formula("inverse radius", 2.660, 2, 0, 1, "1/sqrt(x1^2 + x2^2 + 0.01)", "atan2(x2, x1)")
	link := func(f string) func(int) string {
		return func(i int) string { return f + "(" + sum(1, i, input) + ")" }
	}
	arm := formula("arm", 6.115, 12, -math.Pi, math.Pi, sum(1, 12, link("cos")), sum(1, 12, link("sin")))
	sphere := formula("sphere", 9.258, 20, -5.12, 5.12, sum(1, 10, input), sum(11, 20, input))
	const pathwise = "method: pathwise\n"
	return []row{
		sir.row(3000, "", ""),
		sir.row(10_000, "", ""),
		sir.row(21_000, "straight-through", pathwise),
		sir.row(21_000, "Gumbel 0.1", pathwise+"pathwise: {surrogate: gumbel}\n"),
		sir.row(21_000, "straight-through, paper's flow", fmt.Sprintf(paperSettings, "straight_through")),
		sir.row(21_000, "Gumbel 0.1, paper's flow", fmt.Sprintf(paperSettings, "gumbel")),
		radius.row(100_000, "", ""),
		arm.row(100_000, "", ""),
		sphere.row(100_000, "", ""),
		radius.row(25_000, "pathwise", pathwise),
		arm.row(25_000, "pathwise", pathwise),
		sphere.row(25_000, "pathwise", pathwise),
		radius.row(200, blackBox, ""),
		radius.row(500, blackBox, ""),
		radius.row(2000, blackBox, ""),
		arm.row(10_000, blackBox, ""),
		sphere.row(10_000, blackBox, ""),
	}
}

const blackBox = "black box"

func input(i int) string { return fmt.Sprint("x", i) }

func sum(first, last int, term func(int) string) string {
	var terms []string
	for i := first; i <= last; i++ {
		terms = append(terms, term(i))
	}
	return strings.Join(terms, " + ")
}

func formula(name string, ceiling float64, inputs int, least, most float64, y1, y2 string) problem {
	model := fmt.Sprintf("model: {outputs: [{name: y1, value: %q}, {name: y2, value: %q}]}\n", y1, y2)
	return problem{name: name, spec: model + parameters(inputs, least, most), ceiling: ceiling}
}

func parameters(inputs int, least, most float64) string {
	var spec strings.Builder
	spec.WriteString("parameters:\n")
	for i := range inputs {
		fmt.Fprintf(&spec, "  - {name: %s, min: %v, max: %v}\n", input(i+1), least, most)
	}
	return spec.String()
}

// row measures reach, exp(H − H_max), on the raw outputs of fresh runs: the
// job's own frame has no part in it.
func (p problem) row(runs int, variant, settings string) row {
	name := strings.TrimSuffix(fmt.Sprintf("%s, %d runs, %s", p.name, runs, variant), ", ")
	spec := fmt.Sprintf("kind: explore\nbudget: {runs: %d}\n%s%s", runs, settings, p.spec)
	return row{name, func(ctx context.Context, seed int64) (figures, error) {
		s, err := explored(ctx, spec, seed, variant == blackBox)
		if err != nil {
			return nil, err
		}
		outputs, err := s.outputs(ctx, s.proposal, freshRuns)
		if err != nil {
			return nil, err
		}
		spread, r := rows.New(outputs.Rows, 2), rand.New(rand.NewPCG(uint64(seed), 0))
		for i := range spread.Data {
			spread.Data[i] = outputs.At(i/2, i%2) + p.cell*(r.Float64()-0.5)
		}
		h, err := entropy.Estimate(ctx, spread, 4)
		measured := figures{reach: 100 * math.Exp(h.Nats-p.ceiling)}
		if p.name == "sir" {
			measured[slowEpidemics] = 0
			for i := range outputs.Rows {
				if outputs.At(i, 0) > 0.3 && outputs.At(i, 1) > 0.3 {
					measured[slowEpidemics] += 100.0 / freshRuns
				}
			}
		}
		return measured, err
	}}
}
