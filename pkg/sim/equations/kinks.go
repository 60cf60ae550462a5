package equations

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// A run's derivatives are those of the branches that it takes. Where it sits
// exactly between two, they may belong to neither side, or to the side beyond a
// parameter's bound. Such a run is made again a little to each side, within the
// bounds, and a derivative stands if both sides agree.
const (
	// nudge is how far, as a share of each parameter's span. Each side is tried
	// again so many times further, to tell a steep derivative from one that jumps.
	nudge, further = 1e-7, 16
	neighbours     = 4
	// agreement is the share by which derivatives may differ and count as equal.
	agreement = 1e-3
	// coincidence is the share of the duration within which two jumps are tied.
	coincidence = 1e-9
)

// hasKinks reports whether the model has any branch, corner or event.
func (s *system) hasKinks() bool {
	roots := slices.Concat(s.outputs, s.stepped(), s.rates(), s.initials(), each(s.states, func(st state) node { return st.variance(s.g) }))
	return len(s.events) > 0 || slices.ContainsFunc(s.g.Reach(roots...), func(n node) bool {
		op := s.g.Op(n)
		return op.Jumps() && op != autodiff.Opaque || op == autodiff.Min || op == autodiff.Max || op == autodiff.Abs || op == autodiff.Lookup
	})
}

// watchTies returns the updates that mark a run as tied if a jump coincides with
// another, with the start, a stop or a knot, and a parameter would move them apart.
func (o *solver) watchTies(end moment, c crossing, atStop node) []update {
	if len(o.directions) == 0 || c.jumps == zero {
		return nil
	}
	g, closeness := o.g, o.g.Const(coincidence*o.duration)
	ties := func(a, b node) node {
		gap, parts := g.Sub(a, b), zero
		for _, d := range o.directions {
			parts = g.Or(parts, g.Less(closeness, g.Abs(g.Mul(g.Tangents(d, gap)[0], o.span(d)))))
		}
		return g.And(g.LessEqual(g.Abs(gap), closeness), parts)
	}
	o.caveat = o.control("caveat", zero)
	previous, jump := o.variable("last jump"), g.Sub(end.t, c.late)
	latest := g.If(c.jumps, jump, previous)
	found := g.Or(g.And(c.jumps, ties(jump, previous)), g.And(atStop, ties(end.t, latest)))
	return []update{{previous, g.If(atStop, end.t, latest)}, {o.caveat, g.If(found, g.Const(float64(tied)), o.caveat)}}
}

// checkKinks corrects or blanks the derivatives of the runs that may sit on a kink.
func (w *work) checkKinks(ctx context.Context, runs []int) {
	if !w.kinked || len(w.by) == 0 {
		return
	}
	runs = slices.DeleteFunc(slices.Clone(runs), func(run int) bool {
		onBound := slices.ContainsFunc(w.by, func(i int) bool { return w.inward(i, w.batch.Points.At(run, i)) != 0 })
		return w.failures[run] != "" || !onBound && w.caveats[run]&tied == 0
	})
	if len(runs) == 0 {
		return
	}
	around := w.newWork(w.neighboursOf(runs), w.first)
	around.solve(ctx, w.first, lists.UpTo(neighbours*len(runs)), w.by)
	for i, run := range runs {
		if first := neighbours * i; strings.Join(around.failures[first:first+neighbours], "") == "" {
			w.reconcile(run, around.values.Slice(first, first+neighbours), around.jacobians.Slice(first, first+neighbours))
		}
	}
}

// inward returns the sign of the way into a parameter's range from a bound, or 0.
func (s *system) inward(parameter int, value float64) float64 {
	switch least, most := s.space.Support(parameter); {
	case least == most: // A fixed parameter has no range.
	case value == least:
		return 1
	case value == most:
		return -1
	}
	return 0
}

func (s *system) spanAt(parameter int, value float64) float64 {
	if span := math.Abs(value) + s.linearRange(parameter); span > 0 {
		return span
	}
	return 1
}

// neighboursOf returns a batch with the neighbours of each run: one to each side,
// and then the same further out.
func (w *work) neighboursOf(runs []int) *sim.Batch {
	n := neighbours * len(runs)
	batch := &sim.Batch{Points: rows.New(n, len(w.parameters)), Seeds: make([]int32, n), Derivatives: sim.Exact, By: w.by}
	for row := range n {
		run, point := runs[row/neighbours], batch.Points.Row(row)
		side, distance := [neighbours]float64{-1, 1, -1, 1}[row%neighbours], [neighbours]float64{1, 1, further, further}[row%neighbours]
		if copy(point, w.batch.Points.Row(run)); w.stochastic() {
			batch.Seeds[row] = w.batch.Seeds[run]
		}
		for _, i := range w.by {
			// Unequal moves keep two parameters that are tied from staying so.
			_, uneven := math.Modf(float64(i+1) * math.Phi)
			move := side * (1 + uneven)
			if inward := w.inward(i, point[i]); inward != 0 {
				move = inward * (2 + side*uneven)
			}
			point[i] += nudge * distance * move * w.spanAt(i, point[i])
		}
	}
	return batch
}

// reconcile compares a run with the values and the Jacobians of its neighbours.
func (w *work) reconcile(run int, values, jacobians rows.Matrix) {
	point := w.batch.Points.Row(run)
	for o, y := range w.values.Row(run) {
		column := func(i int) int { return o*len(w.parameters) + i }
		// size is the output, and how far the parameters can move it.
		size := math.Abs(y)
		for _, i := range w.by {
			if d := jacobians.At(0, column(i)); numeric.Finite(d) {
				size += math.Abs(d) * w.spanAt(i, point[i])
			}
		}
		continuous := tendsTo(values.Column(o), y, agreement*size)
		for _, i := range w.by {
			own, nearby := &w.jacobians.Row(run)[column(i)], jacobians.Column(column(i))
			slack := agreement * (math.Abs(nearby[0]) + agreement*size/w.spanAt(i, point[i]))
			switch {
			case !numeric.Finite(*own), continuous && tendsTo(nearby, *own, slack):
			case continuous && slices.Max(nearby)-slices.Min(nearby) <= slack:
				*own = (nearby[0] + nearby[1]) / 2
			default:
				*own, w.caveats[run] = math.NaN(), w.caveats[run]|onKink
			}
		}
	}
}

// tendsTo reports whether a quantity at the neighbours nears a limit from both sides.
func tendsTo(nearby []float64, limit, slack float64) bool {
	nears := func(near, far float64) bool { return math.Abs(near-limit) <= max(slack, math.Abs(far-limit)/2) }
	return nears(nearby[0], nearby[2]) && nears(nearby[1], nearby[3])
}
