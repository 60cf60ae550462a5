package behaviour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Importance says how much one parameter decides the outcome, under the prior.
type Importance struct {
	Parameter string  `json:"parameter"`
	Value     float64 `json:"value" doc:"The share of the uncertainty about the outputs and the behaviour that knowing it alone removes: 0 if they do not depend on it, and near 1 if they depend on nothing else."`
	Lower     float64 `json:"lower" doc:"The lower end of the 95% interval."`
	Upper     float64 `json:"upper"`
}

const (
	// groups is the number of parts that the jackknife leaves out in turn, and
	// studentT the 97.5% point for that.
	groups, studentT = 20, 2.093
	// mostTargets is how many features are enough to judge by.
	mostTargets = 12
)

// target sorts runs into classes. Its questions are whether a run is in each
// class or, if they are ordered, in it or one before.
type target struct {
	classes []int
	count   int
	ordered bool
}

// targetsOf returns the regimes, each label, and each number in even steps over
// the middle 98% of the prior. Steps of equal probability would tell apart the
// digits of a point mass, which mean nothing.
func (s *Study) targetsOf(features []*feature, ids []int) (targets []target) {
	const steps = 8
	targets = append(targets, target{ids, slices.Max(ids) + 1, false})
	ran := s.Runs.where(func(run int) bool { return !s.Runs.Failed(run) })
	features = slices.DeleteFunc(slices.Clone(features), func(f *feature) bool { return !f.telling || !f.covers(ran) })
	for _, f := range lists.Pick(features, lists.Sample(len(features), mostTargets)) {
		t := target{make([]int, len(ids)), len(f.labels) + 1, f.labels == nil}
		classOf := func(value float64) int { return int(value) }
		if t.ordered {
			ends := weighted.Quantiles(lists.Pick(f.values, ran), lists.Pick(s.Runs.Weights, ran), 0.01, 0.99)
			from := f.placeOf(ends[0])
			width := max(f.placeOf(ends[1])-from, 1e-6)
			t.count, classOf = steps+1, func(value float64) int { return int(min(max((f.placeOf(value)-from)/width*steps, 0), steps-1)) }
		}
		for _, run := range ran {
			t.classes[run] = classOf(f.values[run]) + 1
		}
		targets = append(targets, t)
	}
	return targets
}

// importance returns each parameter's first-order index, the greatest first. With
// A the answer to one of a target's questions, and X the parameter to within a
// bin, it is the mean over the targets of
//
//	Σ Var E[A | X] / Σ Var A,
//
// as in Gamboa, Klein and Lagnoux (2018). Unlike a share of variance, it sees a
// change of spread, and does not hang on a few runs in a tail.
func (s *Study) importance(targets []target) []Importance {
	unit, free := s.Space.Unit(s.Runs.Points), s.Space.Free()
	all := make([]Importance, len(free))
	bins := min(max(s.Runs.Uniform/25, 4), 32)
	parallel.Each(len(free), 1, func(_, j, _ int) {
		// Row g leaves group g out, and the last row leaves none.
		var explained, variance [groups + 1]float64
		binOf := make([]int, unit.Rows)
		for run := range binOf {
			binOf[run] = min(max(int(unit.At(run, j)*float64(bins)), 0), bins-1)
		}
		for _, t := range targets {
			size := bins * t.count
			sums, squares := rows.New(groups+1, size), rows.New(groups+1, size)
			for run, weight := range s.Runs.Weights {
				at := run%groups*size + binOf[run]*t.count + t.classes[run]
				sums.Data[at] += weight
				squares.Data[at] += weight * weight
			}
			leaveOut(sums)
			leaveOut(squares)
			for g := range explained {
				e, v := t.explain(sums.Row(g), squares.Row(g))
				// A target that hardly varies under the prior counts for less.
				const usual = 0.05
				explained[g], variance[g] = explained[g]+e/max(v, usual), variance[g]+v/max(v, usual)
			}
		}
		for g, v := range variance {
			explained[g] /= cmp.Or(v, 1)
		}
		value, margin := explained[groups], studentT*math.Sqrt((groups-1)*stat.PopVariance(explained[:groups], nil))
		within := func(x float64) float64 { return min(max(x, 0), 1) }
		all[j] = Importance{s.Space.Names()[free[j]], within(value), within(value - margin), within(max(value, 0) + margin)}
	})
	slices.SortStableFunc(all, func(a, b Importance) int { return cmp.Compare(b.Value, a.Value) })
	return all
}

// leaveOut turns each group's row into the sum of the others, and sets the last to that of all.
func leaveOut(m rows.Matrix) {
	total := m.Row(groups)
	for g := range groups {
		floats.Add(total, m.Row(g))
	}
	for g := range groups {
		floats.SubTo(m.Row(g), total, m.Row(g))
	}
}

// explain returns the sum over a target's questions of Var E[A | X] and of
// Var A, from the weights and their squares in each bin and class. What chance
// alone adds to the first is taken off.
func (t target) explain(sums, squares []float64) (explained, variance float64) {
	total := floats.Sum(sums)
	for class := range t.count {
		from := class
		if t.ordered {
			from = 0
		}
		yes := func(cells []float64, bin int) float64 { return floats.Sum(cells[bin+from : bin+class+1]) }
		var share float64
		for bin := 0; bin < len(sums); bin += t.count {
			share += yes(sums, bin) / total
		}
		if total < 1e-9 || share < 1e-9 || share > 1-1e-9 { // all that is left is rounding
			continue
		}
		variance += share * (1 - share)
		for bin := 0; bin < len(sums); bin += t.count {
			if weight := floats.Sum(sums[bin : bin+t.count]); weight > 1e-12 {
				excess, yesSquares := yes(sums, bin)-share*weight, yes(squares, bin)
				chance := yesSquares*(1-share)*(1-share) + (floats.Sum(squares[bin:bin+t.count])-yesSquares)*share*share
				explained += (excess*excess - chance*(1-weight/total)) / (weight * total)
			}
		}
	}
	return explained, variance
}
