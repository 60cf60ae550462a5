package rare

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Event is a condition on a run, with a margin that says how near a run came to
// meeting it: each comparison gives its two sides' difference, "and" takes the
// least and "or" the greatest.
type Event struct {
	// program gives the condition, and then the gap of each comparison.
	program *autodiff.Program
	root    part
	gaps    []autodiff.Node
	// graded is set if it is made of inequalities alone.
	graded bool
}

// A part is one gap, or else the "and" or the "or" of other parts.
type part struct {
	gap   int
	all   bool
	parts []part
}

// NewEvent compiles a condition. Its inputs are the parameters, then the outputs.
func NewEvent(g *autodiff.Graph, inputs []autodiff.Node, condition autodiff.Node) *Event {
	e := &Event{graded: true}
	e.root = e.split(g, condition, true)
	e.program = g.Compile(inputs, append([]autodiff.Node{condition}, e.gaps...))
	return e
}

// mostGaps bounds the comparisons that are told apart, as shared definitions
// could otherwise multiply them.
const mostGaps = 64

// split returns the part for a condition being true, or for its being false.
func (e *Event) split(g *autodiff.Graph, n autodiff.Node, want bool) part {
	op, args := g.Op(n), slices.Clone(g.Args(n))
	gap := g.Apply(autodiff.Sub, n, g.Const(0.5))
	switch {
	case op == autodiff.Not:
		return e.split(g, args[0], !want)
	case (op == autodiff.And || op == autodiff.Or) && len(e.gaps) < mostGaps:
		return part{all: (op == autodiff.And) == want, parts: []part{e.split(g, args[0], want), e.split(g, args[1], want)}}
	case op == autodiff.Less || op == autodiff.LessEqual:
		gap = g.Apply(autodiff.Sub, args[1], args[0])
	case op == autodiff.Equal || op == autodiff.NotEqual:
		gap, want, e.graded = g.Apply(autodiff.Abs, g.Apply(autodiff.Sub, args[0], args[1])), want == (op == autodiff.NotEqual), false
	default:
		e.graded = false
	}
	if !want {
		gap = g.Apply(autodiff.Neg, gap)
	}
	e.gaps = append(e.gaps, gap)
	return part{gap: len(e.gaps) - 1}
}

func (e *Event) judge(points, outputs rows.Matrix) (hits []bool, gaps rows.Matrix) {
	inputs := rows.New(outputs.Rows, points.Cols+outputs.Cols)
	for run := range outputs.Rows {
		copy(inputs.Row(run)[copy(inputs.Row(run), points.Row(run)):], outputs.Row(run))
	}
	values := e.program.Eval(inputs)
	for run := range values.Rows {
		hits = append(hits, values.At(run, 0) != 0)
		gaps.Append(values.Row(run)[1:])
	}
	return hits, gaps
}

func (e *Event) margin(gaps, scales []float64) float64 { return e.root.margin(gaps, scales) }

func (p part) margin(gaps, scales []float64) float64 {
	if p.parts == nil {
		return gaps[p.gap] / scales[p.gap]
	}
	a, b := p.parts[0].margin(gaps, scales), p.parts[1].margin(gaps, scales)
	if p.all {
		return min(a, b)
	}
	return max(a, b)
}

// scalesOf returns how far each gap spreads: between its deciles, or 1 if that is nothing.
func scalesOf(gaps rows.Matrix) (scales []float64) {
	for j := range gaps.Cols {
		known := slices.DeleteFunc(gaps.Column(j), func(x float64) bool { return !numeric.Finite(x) })
		slices.Sort(known)
		spread := 0.0
		if n := len(known); n > 0 {
			spread = cmp.Or(known[n-1-n/10]-known[n/10], known[n-1]-known[0])
		}
		scales = append(scales, cmp.Or(spread, 1))
	}
	return scales
}
