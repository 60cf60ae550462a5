package simulate

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Quantiles holds one quantile of an output at each point, with its 95% interval.
// An end of the interval is NaN if the runs are too few to bound it.
type Quantiles struct{ Values, Lower, Upper []float64 }

// mostSorted bounds the values of one point that are held for its quantiles.
const mostSorted = 1 << 20

// Sorted returns how many of a point's runs its quantiles rest on at most.
func (p *Problem) Sorted() int {
	if len(p.Levels) == 0 {
		return 0
	}
	return min(p.Replicates, max(mostSorted/p.Outputs, 1000))
}

// ranks are the order statistics, from 0, that bound a quantile. They may lie
// beyond the sample.
type ranks struct{ lower, upper int }

// ranksOf gives an interval that needs no assumption on the distribution: the
// number of n draws below a quantile is binomial.
func ranksOf(level float64, n int) ranks {
	below := distuv.Binomial{N: float64(n), P: level}
	return ranks{
		lower: sort.Search(n+1, func(k int) bool { return below.CDF(float64(k)) > 0.025 }) - 1,
		upper: sort.Search(n+1, func(k int) bool { return below.CDF(float64(k)) >= 0.975 }),
	}
}

// QuantilesOf sorts some independent draws, and returns their quantile at each level.
func QuantilesOf(values, levels []float64) []Quantiles {
	columns := make([]Quantiles, len(levels))
	for k := range columns {
		columns[k] = Quantiles{[]float64{math.NaN()}, []float64{math.NaN()}, []float64{math.NaN()}}
	}
	(&quantiler{levels: levels}).set(columns, 0, values)
	return columns
}

// quantiler estimates quantiles, and keeps the ranks of the last sample size.
type quantiler struct {
	levels []float64
	size   int
	ranks  []ranks
}

// set sorts a point's values, and fills its row in a column for each level.
func (q *quantiler) set(columns []Quantiles, row int, values []float64) {
	n := len(values)
	if n == 0 {
		return
	}
	if n != q.size {
		q.size, q.ranks = n, q.ranks[:0]
		for _, level := range q.levels {
			q.ranks = append(q.ranks, ranksOf(level, n))
		}
	}
	slices.Sort(values)
	for k, level := range q.levels {
		c, r := columns[k], q.ranks[k]
		c.Values[row], c.Lower[row], c.Upper[row] = stat.Quantile(level, stat.Empirical, values, nil), math.NaN(), math.NaN()
		if r.lower >= 0 {
			c.Lower[row] = values[r.lower]
		}
		if r.upper < n {
			c.Upper[row] = values[r.upper]
		}
	}
}
