package summary

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Variable is an input that a run carries from sample to sample.
type Variable struct {
	Node, Start, Next node
	// Smooth is set if it has derivatives. The others only steer.
	Smooth bool
}

// Sample describes one look at a path.
type Sample struct {
	Time node
	// Share is its weight in a mean, over that of all samples so far, and Length
	// its weight in an integral.
	Share, Length node
	// Fresh holds where the samples before it are to be forgotten.
	Fresh node
}

// variables declares those of one summary.
type variables struct {
	g   *autodiff.Graph
	all []*Variable
}

func (v *variables) add(start float64, smooth bool) *Variable {
	v.all = append(v.all, &Variable{Node: v.g.Input("summary"), Start: v.g.Const(start), Smooth: smooth})
	return v.all[len(v.all)-1]
}

// Gather returns the variables that summarise the samples of x so far. The first
// holds the summary.
func Gather(g *autodiff.Graph, kind Kind, x node, s Sample) []*Variable {
	v, lowest := &variables{g: g}, math.Inf(-1)
	result := v.add(0, kind != PeakTime && kind != Period && !kind.OfCondition())
	average := func(mean, of node) node { return g.AddProduct(mean, g.Sub(of, mean), s.Share) }
	switch kind {
	case Peak:
		result.Start, result.Next = g.Const(lowest), g.Max(x, result.Node)
	case PeakTime:
		best := v.add(lowest, false)
		best.Next = g.Max(x, best.Node)
		result.Next = g.If(g.Equal(best.Next, best.Next), g.If(g.Less(best.Node, x), s.Time, result.Node), best.Next)
	case Mean:
		result.Next = average(result.Node, x)
	case Variance:
		// Welford's update.
		mean := v.add(0, true)
		mean.Next = average(mean.Node, x)
		result.Next = average(result.Node, g.Mul(g.Sub(x, mean.Node), g.Sub(x, mean.Next)))
	case Integral:
		result.Next = g.Add(result.Node, g.Apply(autodiff.Chain, x, s.Length))
	case Total:
		result.Next = g.Add(result.Node, x)
	case Count:
		held := v.add(1, false)
		held.Next, result.Next = x, g.Add(result.Node, g.Less(held.Node, x))
	case FirstTime:
		found := v.add(0, false)
		found.Next, result.Next = g.Or(found.Node, x), g.If(found.Node, result.Node, s.Time)
	case Period:
		cycles, best, when := NewCycles(g), v.add(lowest, false), v.add(0, false)
		now := g.Mul(cycles.Sign(), x)
		extreme, time := g.Max(now, best.Node), g.If(g.Less(best.Node, now), s.Time, when.Node)
		turns, period := cycles.Advance(extreme, time, now, zero)
		best.Next, when.Next, result.Next = g.If(turns, g.Neg(now), extreme), g.If(turns, s.Time, time), period
		v.all = append(v.all, cycles.Variables()...)
	}
	forgotten := map[node]node{}
	for _, variable := range v.all {
		forgotten[variable.Node] = g.If(s.Fresh, variable.Start, variable.Node)
	}
	for _, variable := range v.all {
		variable.Next = g.Substitute(forgotten, variable.Next)[0]
	}
	return v.all
}
