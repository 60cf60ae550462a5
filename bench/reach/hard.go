package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// function is a model on the unit cube, written in Go.
type function struct {
	inputs, outputs int
	at              func(y, x []float64)
}

func (f function) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	outputs := rows.New(batch.Points.Rows, f.outputs)
	for i := range outputs.Rows {
		f.at(outputs.Row(i), batch.Points.Row(i))
	}
	return &sim.Answers{Outputs: outputs}, nil
}

// explored explores the function as a black box.
func (f function) explored(ctx context.Context, runs int, seed int64) (*study, error) {
	var outputs []string
	for i := range f.outputs {
		outputs = append(outputs, fmt.Sprintf("{name: y%d}", i+1))
	}
	spec := fmt.Sprintf("kind: explore\nseed: %d\nbudget: {runs: %d}\nmodel: {external: true, outputs: [%s]}\n%s",
		seed, runs, strings.Join(outputs, ", "), parameters(f.inputs, 0, 1))
	plan, err := engine.Read(ctx, []byte(spec), engine.Inputs{})
	if err != nil {
		return nil, err
	}
	s := &study{model: f, seed: seed}
	return s, s.run(ctx, plan)
}

// shifts returns the offset of each joint of an arm: 0, or up to 0.4 of a turn.
func shifts(links int, shifted bool, seed int64) []float64 {
	offsets, r := make([]float64, links), rand.New(rand.NewPCG(uint64(seed), 1))
	for i := 0; i < links && shifted; i++ {
		offsets[i] = 0.8*r.Float64() - 0.4
	}
	return offsets
}

// arm is the end of a chain of links, of length 1 in all. It fills the unit disc.
func arm(shifts []float64) function {
	return function{len(shifts), 2, func(y, x []float64) {
		angle := 0.0
		for i, shift := range shifts {
			angle += 2 * math.Pi * (x[i] - 0.5 - shift)
			sin, cos := math.Sincos(angle)
			y[0], y[1] = y[0]+cos/float64(len(x)), y[1]+sin/float64(len(x))
		}
	}}
}

// armSpec is arm as formulas, which have derivatives.
func armSpec(shifts []float64, runs int) string {
	var spec strings.Builder
	fmt.Fprintf(&spec, "kind: explore\nbudget: {runs: %d}\n%smodel:\n  define:\n    a0: \"0\"\n", runs, parameters(len(shifts), 0, 1))
	for i, shift := range shifts {
		fmt.Fprintf(&spec, "    a%d: \"a%d + %v*(x%d - %v)\"\n", i+1, i, 2*math.Pi, i+1, 0.5+shift)
	}
	spec.WriteString("  outputs:\n")
	for _, f := range []string{"cos", "sin"} {
		fmt.Fprintf(&spec, "    - {name: mean_%s, value: \"(%s)/%d\"}\n", f, sum(1, len(shifts), func(i int) string { return fmt.Sprintf("%s(a%d)", f, i) }), len(shifts))
	}
	return spec.String()
}

func halves(inputs int) function {
	return function{inputs, 2, func(y, x []float64) { y[0], y[1] = stat.Mean(x[:inputs/2], nil), stat.Mean(x[inputs/2:], nil) }}
}

// grid is 20 by 20 cells over a square of two outputs, of which some can be reached.
type grid struct {
	least, most float64
	// cells is how many hold any output, and area their area in cells. With
	// none, figures are counts and not shares.
	cells, area float64
}

var (
	disc   = grid{-1, 1, 344, 100 * math.Pi}
	square = grid{0, 1, 400, 400}
)

// shares returns the share of the outputs in each cell that has any.
func (g grid) shares(outputs rows.Matrix) (shares []float64) {
	var counts [400]float64
	place := func(y float64) int { return min(max(int(20*(y-g.least)/(g.most-g.least)), 0), 19) }
	for i := range outputs.Rows {
		if y := outputs.Row(i); !math.IsNaN(y[0] + y[1]) {
			counts[20*place(y[0])+place(y[1])]++
		}
	}
	shares = slices.DeleteFunc(counts[:], func(count float64) bool { return count == 0 })
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// row measures the cells that the budget's runs hit, and the effective number
// that fresh runs cover: the exponential of their entropy.
func (g grid) row(name string, explored func(ctx context.Context, seed int64) (*study, error)) row {
	return row{name, func(ctx context.Context, seed int64) (figures, error) {
		s, err := explored(ctx, seed)
		if err != nil {
			return nil, err
		}
		fresh, err := s.outputs(ctx, s.proposal, freshRuns)
		if err != nil {
			return nil, err
		}
		hit, effective := float64(len(g.shares(s.made))), math.Exp(stat.Entropy(g.shares(fresh)))
		measured := figures{"cells hit": hit, "effective cells": effective}
		if g.cells > 0 {
			measured = figures{"cells hit, %": 100 * hit / g.cells, reach: 100 * effective / g.area}
		}
		if s.made.Rows == 0 { // only a black box's runs are seen
			maps.DeleteFunc(measured, func(name string, _ float64) bool { return strings.Contains(name, "hit") })
		}
		measured["CPU of the job, ms a run"] = 1000 * s.seconds / float64(s.result.Runs)
		return measured, nil
	}}
}

// powersRow has an output xᵢ⁴ for each input, after a rotation of their probits
// if asked. Both maps have known Jacobians, so the entropy is exact.
func powersRow(dim int, rotated bool) row {
	name := fmt.Sprintf("hard: fourth powers, %d outputs, 10000 runs", dim)
	if rotated {
		name += ", rotated"
	}
	return row{name, func(ctx context.Context, seed int64) (figures, error) {
		r, normals := rand.New(rand.NewPCG(uint64(seed), 2)), mat.NewDense(dim, dim, nil)
		normals.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, normals)
		var (
			qr       mat.QR
			rotation mat.Dense
		)
		qr.Factorize(normals)
		qr.QTo(&rotation)
		s, err := function{dim, dim, func(y, x []float64) {
			for i, u := range x {
				if rotated {
					probit := 0.0
					for j, v := range x {
						probit += rotation.At(i, j) * sampler.Probit(v)
					}
					u = sampler.Unit(probit)
				}
				y[i] = u * u * u * u
			}
		}}.explored(ctx, 10_000, seed)
		if err != nil {
			return nil, err
		}
		points, err := s.proposal.Sample(ctx, freshRuns, seed)
		if err != nil {
			return nil, err
		}
		logs, err := s.proposal.LogDensity(ctx, points)
		if err != nil {
			return nil, err
		}
		answers, err := s.model.Run(ctx, &sim.Batch{Points: points})
		nats := -stat.Mean(logs, nil)
		for _, y := range answers.Outputs.Data {
			nats += math.Log(4*math.Pow(y, 0.75)) / freshRuns
		}
		return figures{"exact reach, %": 100 * math.Exp(nats), "reported reach, %": 100 * math.Exp(s.result.Entropy.Learned)}, err
	}}
}

//go:embed mapk.yaml
var mapk string

func hardRows() []row {
	blackBox := func(g grid, name string, runs int, f func(seed int64) function) row {
		return g.row(fmt.Sprintf("hard: %s, %d runs", name, runs), func(ctx context.Context, seed int64) (*study, error) {
			return f(seed).explored(ctx, runs, seed)
		})
	}
	armRow := func(kind string, links, runs int) row {
		return blackBox(disc, fmt.Sprintf("%s arm, %d", kind, links), runs, func(seed int64) function { return arm(shifts(links, kind == "shifted", seed)) })
	}
	return []row{
		armRow("centred", 30, 2000),
		armRow("centred", 100, 10_000),
		armRow("shifted", 30, 10_000),
		armRow("shifted", 100, 10_000),
		blackBox(square, "halves, 100", 10_000, func(int64) function { return halves(100) }),
		grid{most: 300}.row("hard: MAPK, 18, 5000 runs", func(ctx context.Context, seed int64) (*study, error) {
			return explored(ctx, mapk, seed, true)
		}),
		powersRow(4, false), powersRow(6, false), powersRow(8, false), powersRow(8, true),
		disc.row("large: shifted arm as formulas, 100, 50000 runs", func(ctx context.Context, seed int64) (*study, error) {
			return explored(ctx, armSpec(shifts(100, true, seed), 50_000), seed, false)
		}),
		square.row("large: halves, 1000, 10000 runs", func(ctx context.Context, seed int64) (*study, error) {
			return halves(1000).explored(ctx, 10_000, seed)
		}),
	}
}
