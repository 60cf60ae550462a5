package explore

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Rows holds points and what the model put out at them.
type Rows struct {
	// Probits are the points in the flow's coordinates: Φ⁻¹ of the unit ones.
	Probits rows.Matrix
	Points  rows.Matrix
	Outputs rows.Matrix
	Seeds   []int32
	// Failures holds the reason for each row that failed, and "" for the others.
	Failures []string
}

// NewRows returns rows made elsewhere. One that lacks a usable output has
// failed, for its reason if it has one. It keeps its arguments.
func NewRows(points, outputs rows.Matrix, seeds []int32, reasons []string) Rows {
	for i := range reasons {
		if measurable(outputs.Row(i)) {
			reasons[i] = ""
		} else {
			reasons[i] = cmp.Or(reasons[i], "an output is missing")
		}
	}
	return Rows{rows.New(points.Rows, 0), points, outputs, seeds, reasons}
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.Points.Rows }

// Extend adds copies of more's rows.
func (r *Rows) Extend(more Rows) {
	r.Probits.Extend(more.Probits)
	r.Points.Extend(more.Points)
	r.Outputs.Extend(more.Outputs)
	r.Seeds, r.Failures = append(r.Seeds, more.Seeds...), append(r.Failures, more.Failures...)
}

// Slice returns a view of the rows from lo up to hi.
func (r *Rows) Slice(lo, hi int) Rows {
	return Rows{r.Probits.Slice(lo, hi), r.Points.Slice(lo, hi), r.Outputs.Slice(lo, hi), r.Seeds[lo:hi:hi], r.Failures[lo:hi:hi]}
}

// where lists the rows that meet a condition.
func (r *Rows) where(condition func(row int) bool) []int {
	found := make([]int, 0, r.Len())
	for i := range r.Len() {
		if condition(i) {
			found = append(found, i)
		}
	}
	return found
}

// pick returns the listed rows, which are in order. It shares them if they are all.
func (r *Rows) pick(indices []int) Rows {
	if len(indices) == r.Len() {
		return r.Slice(0, r.Len())
	}
	return Rows{r.Probits.Pick(indices), r.Points.Pick(indices), r.Outputs.Pick(indices), lists.Pick(r.Seeds, indices), lists.Pick(r.Failures, indices)}
}

func (r *Rows) succeeded(row int) bool { return r.Failures[row] == "" }

// successes counts the rows that did not fail.
func (r *Rows) successes() (n int) {
	for row := range r.Len() {
		if r.succeeded(row) {
			n++
		}
	}
	return n
}

// Filter returns the rows that meet a condition.
func (r *Rows) Filter(condition func(row int) bool) Rows { return r.pick(r.where(condition)) }

// valid returns the rows that did not fail.
func (r *Rows) valid() Rows { return r.Filter(r.succeeded) }

func (r *Rows) validOutputs() rows.Matrix {
	if r.successes() < r.Len() {
		return r.Outputs.Pick(r.where(r.succeeded))
	}
	return r.Outputs
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !numeric.Finite(v) })
}

// made reports whether a row was run at all.
func (r *Rows) made(row int) bool { return r.Failures[row] != sim.NotRun }
