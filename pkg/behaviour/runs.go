package behaviour

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Runs is a set of independent runs, a row each.
type Runs struct {
	// Outputs is NaN in the row of a run that failed.
	Points, Outputs rows.Matrix
	Seeds           []int32
	// Weights holds the probability under the prior that each run stands for.
	Weights []float64
	// The first Learned runs are from the proposal, and the last Uniform from the
	// prior. If the proposal is the prior, both may be all of them.
	Learned, Uniform int
}

// Len returns the number of runs.
func (r *Runs) Len() int { return r.Points.Rows }

// Failed reports whether a run failed.
func (r *Runs) Failed(run int) bool { return math.IsNaN(r.Outputs.At(run, 0)) }

// where lists the runs that meet a condition.
func (r *Runs) where(condition func(run int) bool) []int {
	return slices.DeleteFunc(lists.UpTo(r.Len()), func(run int) bool { return !condition(run) })
}

// batches returns the learned and the uniform ones of some runs, which are in order.
func (r *Runs) batches(runs []int) (learned, uniform []int) {
	end, _ := slices.BinarySearch(runs, r.Learned)
	start, _ := slices.BinarySearch(runs, r.Len()-r.Uniform)
	return runs[:end], runs[start:]
}

// share returns the share of each batch that some runs make up.
func (r *Runs) share(runs []int) Share {
	learned, uniform := r.batches(runs)
	return Share{float64(len(learned)) / float64(r.Learned), float64(len(uniform)) / float64(max(r.Uniform, 1))}
}
