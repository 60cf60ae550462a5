package behaviour

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// marginal is the distribution of one feature in a regime, under the prior. The
// learned runs alone would not do: they fill its valleys on purpose.
type marginal struct {
	*feature
	// runs are the regime's, from the least value.
	runs    []int
	weights []float64
}

const (
	// fineCells is how many cells of its range a feature is told apart in, unless
	// its resolution is coarser. Two make up the default resolution.
	fineCells = 2 / entropy.DefaultResolution
	// leastRuns is the fewest that make a regime of a point mass or a cluster.
	leastRuns = 5
	// leastChance is the least probability of one. Draws so far out in a prior are
	// rounded, which makes ties and gaps of its own.
	leastChance = 1e-14
	// fewValues is the most that a feature can take for each to be a point mass.
	fewValues = 6
)

// histogram returns the weights in each of some even cells, from one place to another.
func (m marginal) histogram(from, to float64, cells int) []weighted.Sum {
	sums := make([]weighted.Sum, cells)
	for _, run := range m.runs {
		if place := m.places[run]; place >= from && place <= to {
			sums[min(int((place-from)/(to-from)*float64(cells)), cells-1)].Add(m.weights[run])
		}
	}
	return sums
}

// window adds up the cells from lo up to hi, as far as there are any.
func window(cells []weighted.Sum, lo, hi int) (sum weighted.Sum) {
	for i := max(lo, 0); i < min(hi, len(cells)); i++ {
		sum = sum.Plus(cells[i])
	}
	return sum
}

// pointMass returns the limits of a value that holds far more than its share:
// exactly, as a count of zero does, or all but, as a decayed amplitude does.
func (m marginal) pointMass() (limit, bool) {
	// On a log scale, all values below the resolution are one.
	if floor := m.scale.Resolution; m.scale.Log && floor > 0 && len(m.runs) >= leastRuns && m.values[m.runs[leastRuns-1]] <= floor {
		return limit{feature: m.feature, low: math.Inf(-1), high: floor}, true
	}
	exact, isExact := m.exactMass()
	// The greater goes first, as the catalogue may be full before the other's turn.
	if near, ok := m.nearMass(); ok && (!isExact || m.count(near) >= m.count(exact)) {
		return near, true
	}
	return exact, isExact
}

func (m marginal) count(l limit) (runs int) {
	for _, run := range m.runs {
		if l.holds(m.values[run]) {
			runs++
		}
	}
	return runs
}

// exactMass looks for the value on which most runs tie, of those that stand out.
func (m marginal) exactMass() (limit, bool) {
	var (
		values []float64
		ties   []weighted.Sum
	)
	for i, run := range m.runs {
		if i == 0 || m.values[run] != values[len(values)-1] {
			values, ties = append(values, m.values[run]), append(ties, weighted.Sum{})
		}
		ties[len(ties)-1].Add(m.weights[run])
	}
	// Among fractions, a half is tied more often than its neighbours, and means
	// nothing. So a value between other ties must also far outweigh all that is near it.
	outweighs := func(k int) bool {
		near := (values[len(values)-1] - values[0]) / 50
		from, _ := slices.BinarySearch(values, values[k]-near)
		to, _ := slices.BinarySearch(values, values[k]+near)
		around := window(ties, from, k).Plus(window(ties, k+1, to))
		return k == 0 || k == len(values)-1 || around.Runs <= to-from || ties[k].Total > 3*around.Total
	}
	best := -1
	for k, tie := range ties {
		if tie.Runs >= leastRuns && tie.Total > leastChance && (best < 0 || tie.Runs > ties[best].Runs) && (m.discrete || m.distinct <= fewValues || standsOut(ties, k) && outweighs(k)) {
			best = k
		}
	}
	if best < 0 {
		return limit{}, false
	}
	return limit{feature: m.feature, low: values[best], high: values[best], mass: values[best]}, true
}

// standsOut reports whether a tied value clearly has three times the runs, or the
// weight, of each of the next few. On a lattice every value is tied.
func standsOut(ties []weighted.Sum, k int) bool {
	const reach, contrast = 3, 3
	own, byRuns, byWeight := ties[k], true, ties[k].Effective() >= leastRuns
	clearly := func(a, b, variance float64) bool { return a-contrast*b > 1.5*math.Sqrt(variance) }
	for j := max(k-reach, 0); j <= min(k+reach, len(ties)-1); j++ {
		if other := ties[j]; j != k {
			byRuns = byRuns && clearly(float64(own.Runs), float64(other.Runs), float64(own.Runs+contrast*contrast*other.Runs))
			byWeight = byWeight && clearly(own.Total, other.Total, own.Squares+contrast*contrast*other.Squares)
		}
	}
	return byRuns || byWeight
}

// nearMass looks for two fine cells that far outweigh those around them, and
// whose runs are not all on one value.
func (m marginal) nearMass() (limit, bool) {
	const around, contrast = 9, 3
	n, resolution := int(fineCells), m.scale.Resolution
	if resolution > 0 && !m.scale.Log {
		n = int(min(max(m.span/resolution, 2*around), fineCells))
	}
	cells, best, found := m.histogram(0, 1, n), 0, limit{}
	for i := range n - 1 {
		inside, outside := window(cells, i, i+2), window(cells, i-around, i).Plus(window(cells, i+2, i+2+around))
		if inside.Runs <= best || inside.Effective() < leastRuns || inside.Total < leastChance || inside.Total < contrast*outside.Total || outside.Runs == 0 && inside.Runs == len(m.runs) {
			continue
		}
		low, high := m.valueAt(float64(i)/float64(n)), m.valueAt(float64(i+2)/float64(n))
		var held []int
		for _, run := range m.runs {
			if v := m.values[run]; v >= low && v <= high {
				held = append(held, run)
			}
		}
		if held == nil {
			continue
		}
		values, weights := lists.Pick(m.values, held), lists.Pick(m.weights, held)
		q := weighted.Quantiles(values, weights, 0, 0.25, 0.5, 0.75, 1)
		// The bulk of a long-tailed output fills the cells, and a point mass does not.
		tight := min(q[1]-q[0], q[4]-q[3], q[3]-q[1]) < (high-low)/100 && min(q[2]-q[0], q[4]-q[2], q[3]-q[1]) < (high-low)/16
		var untied weighted.Sum
		for k, v := range values {
			if v != q[2] {
				untied.Add(weights[k])
			}
		}
		var inner weighted.Sum // the two decades of distance that are just inside the cells
		for k, v := range values {
			if math.Abs(v-q[2]) > (high-low)/100 {
				inner.Add(weights[k])
			}
		}
		heavyTail := isHeavyTail(inner, outside, window(cells, 0, i).Plus(window(cells, i+2, n)))
		if (tight && !heavyTail || n < fineCells) && untied.Total > outside.Total {
			best, found = inside.Runs, m.near(q[2], (high-low)/2)
		}
	}
	return found, best > 0
}

// isHeavyTail reports whether weight thins out through a cut as a power does, which
// makes its bulk look tight at any scale. Much of the rest then lies just beyond the
// cut, and each decade inside holds clearly more. A decay to a point mass fills decades evenly.
func isHeavyTail(inner, beyond, rest weighted.Sum) bool {
	const even = 2.7 // two decades, over the 0.74 from 2 cells to 11
	return beyond.Runs >= leastRuns && beyond.Total > rest.Total/3 &&
		inner.Total-even*beyond.Total > 2*math.Sqrt(inner.Squares+even*even*beyond.Squares)
}

// near returns the limits that lie about so far each side of a point mass.
func (m marginal) near(value, within float64) limit {
	within = numeric.Round(within, 1)
	value = roundWithin(value, within/2)
	low, high := roundWithin(value-within, within/4), roundWithin(value+within, within/4)
	return limit{feature: m.feature, low: low, high: high, mass: value}
}

// roundWithin returns the number of the fewest digits that is so close to x.
func roundWithin(x, tolerance float64) float64 {
	if math.Abs(x) <= tolerance {
		return 0
	}
	for digits := 1; digits < 17; digits++ {
		if rounded := numeric.Round(x, digits); math.Abs(rounded-x) <= tolerance {
			return rounded
		}
	}
	return x
}

// valley returns a value about which the density is under a third of that of a
// peak on each side, by two standard errors of both.
func (m marginal) valley() (cut float64, ok bool) {
	const n, peakCells, leastDepth = 64, 8, 3
	from, to := max(m.places[m.runs[0]], 0), min(m.places[m.runs[len(m.runs)-1]], 1)
	if to-from < 16.0/fineCells || m.valueAt(to)-m.valueAt(from) < 16*m.scale.Resolution {
		return 0, false
	}
	// Dequantised counts thin out at both ends, and so make no valley there.
	cells := m.histogram(from, to, n)
	least := func(s weighted.Sum) float64 { return (s.Total - 2*math.Sqrt(s.Squares)) / peakCells }
	peak := func(lo, hi int) (best weighted.Sum) {
		for i := lo - peakCells + 1; i < hi; i++ {
			if s := window(cells[lo:hi], i-lo, i-lo+peakCells); least(s) > least(best) {
				best = s
			}
		}
		return best
	}
	var before, after [n + 1]weighted.Sum
	for i := range n + 1 {
		before[i], after[i] = peak(0, i), peak(i, n)
	}
	deepest := float64(leastDepth)
	for _, width := range []int{3, 8, 20, 40} {
		for i := 1; i+width < n; i++ {
			lesser := before[i]
			if least(after[i+width]) < least(lesser) {
				lesser = after[i+width]
			}
			if lesser.Runs < leastRuns || lesser.Total < leastChance {
				continue
			}
			// A valley with no run could still hold a few like the lesser peak's.
			floor, unseen := window(cells, i, i+width), lesser.Squares/lesser.Total
			most := (floor.Total + unseen + 2*math.Sqrt(floor.Squares+unseen*unseen)) / float64(width)
			if depth := least(lesser) / most; depth > deepest {
				at := func(cell float64) float64 { return m.valueAt(from + (to-from)*cell/n) }
				middle := float64(i) + float64(width)/2
				deepest, ok = depth, true
				cut = roundWithin(at(middle), at(middle)-at(middle-float64(width)/4))
			}
		}
	}
	return cut, ok
}
