package emulator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Data is the runs to learn from, in the user's units. NaN marks what was not
// observed.
type Data struct {
	// Points has a row a run and a column a parameter.
	Points  rows.Matrix
	Outputs []Output
	Series  []SeriesData
}

// Output is what the runs say about one output. All but Name and Values may be
// left empty.
type Output struct {
	Name string
	// Values and their standard Errors have an entry a run.
	Values, Errors []float64
	// Gradients and their standard errors have the shape of the points.
	Gradients, GradientErrors rows.Matrix
}

// Observations returns how many values and derivatives were observed.
func (o Output) Observations() int { return len(known(o.Values)) + len(known(o.Gradients.Data)) }

// Varied reports whether the output has values at two different points.
func (o Output) Varied(points rows.Matrix) bool {
	first := slices.IndexFunc(o.Values, func(y float64) bool { return !math.IsNaN(y) })
	for i, y := range o.Values {
		if !math.IsNaN(y) && !slices.Equal(points.Row(i), points.Row(first)) {
			return true
		}
	}
	return false
}

// hasSlopesAlone reports whether any run has a derivative but no value.
func (o Output) hasSlopesAlone() bool {
	for i, y := range o.Values {
		if math.IsNaN(y) && len(known(o.Gradients.Row(i))) > 0 {
			return true
		}
	}
	return false
}

// runs maps an output's observations to the coordinates of the points.
func (o Output) runs(in *Inputs, points, coordinates rows.Matrix, transform Transform) *Runs {
	r := &Runs{Transform: transform, Coordinates: cells(coordinates), source: lists.UpTo(points.Rows)}
	if o.Gradients.Rows > 0 {
		_, r.Slopes = in.continuous()
	}
	observed, errors := rows.New(points.Rows, 1+len(r.Slopes)), rows.New(points.Rows, 1+len(r.Slopes))
	for i, value := range o.Values {
		observed.Row(i)[0] = value
		if o.Errors != nil {
			errors.Row(i)[0] = o.Errors[i]
		}
		if len(r.Slopes) > 0 {
			gradientErrors := make([]float64, points.Cols)
			if o.GradientErrors.Rows > 0 {
				gradientErrors = o.GradientErrors.Row(i)
			}
			in.alongCoordinates(observed.Row(i)[1:], errors.Row(i)[1:], points.Row(i), o.Gradients.Row(i), gradientErrors)
		}
		z, slope := transform.apply(value)
		floats.Scale(slope, observed.Row(i))
		floats.Scale(slope, errors.Row(i))
		observed.Row(i)[0] = z
	}
	for _, part := range [][]float64{observed.Data, errors.Data} {
		for i, x := range part {
			if math.IsInf(x, 0) {
				part[i] = math.NaN()
			}
		}
	}
	r.Observed = cells(observed)
	if slices.ContainsFunc(errors.Data, func(e float64) bool { return e > 0 }) {
		r.Errors = cells(errors)
	}
	return r
}
