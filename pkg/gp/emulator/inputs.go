package emulator

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Inputs maps a user's points to the coordinates that an emulator works in.
type Inputs struct {
	Parameters []space.Parameter `json:"parameters"`
	Scaling    *gp.Scaling       `json:"scaling"`
	// Proposal, if set, is the proposal.json whose chart Scaling uses.
	Proposal json.RawMessage `json:"proposal,omitempty"`

	space *space.Space
}

// NewInputs returns the inputs of a space, under one of gp's methods of scaling.
func NewInputs(s *space.Space, scaling string) (*Inputs, error) {
	scaled, err := gp.NewScaling(gp.SpaceAxes(s), scaling)
	return &Inputs{Parameters: s.Parameters(), Scaling: scaled, space: s}, err
}

// UseChart makes the continuous inputs follow the chart of a proposal.
func (in *Inputs) UseChart(proposal []byte, chart gp.Chart) {
	in.Proposal = proposal
	in.Scaling.UseChart(chart)
}

// Space returns the parameters as a space.
func (in *Inputs) Space() *space.Space { return in.space }

// continuous returns the axes that have a derivative, and their coordinates.
func (in *Inputs) continuous() (axes, coordinates []int) {
	names := in.Scaling.Continuous()
	for axis, a := range in.Scaling.Axes {
		if slices.Contains(names, a.Name) {
			axes, coordinates = append(axes, axis), append(coordinates, in.Scaling.First(axis))
		}
	}
	return axes, coordinates
}

// chartSlopes returns ∂coordinate/∂input at a point over the continuous axes, a
// row an input. A chart gives no derivatives, so these are differences, over a
// step that shrinks towards the bounds as the chart's own scale does.
func (in *Inputs) chartSlopes(point []float64) rows.Matrix {
	const step = 1e-3
	axes, coordinates := in.continuous()
	var moved rows.Matrix
	widths := make([]float64, len(axes))
	for j, axis := range axes {
		a := in.Scaling.Axes[axis]
		x := point[a.Column]
		least, most := in.space.Support(a.Column)
		h := step * max(min(x-least, most-x, 1/a.Slope(x)/a.Span), 1e-9/a.Slope(x))
		for _, end := range []float64{max(x-h, least), min(x+h, most)} {
			moved.Append(point)
			moved.Row(moved.Rows - 1)[a.Column] = end
			widths[j] = end - widths[j]
		}
	}
	even, slopes := in.Scaling.Coordinates(moved), rows.New(len(axes), len(axes))
	for j := range axes {
		for k, c := range coordinates {
			slopes.Row(j)[k] = (even.At(2*j+1, c) - even.At(2*j, c)) / widths[j]
		}
	}
	return slopes
}

// alongCoordinates turns derivatives by the parameters, and their standard
// errors, into those along the continuous coordinates. A chart mixes the
// inputs, so it needs all of a point's derivatives or gives none.
func (in *Inputs) alongCoordinates(dst, dstErrors, point, gradient, errors []float64) {
	axes, _ := in.continuous()
	for j, axis := range axes {
		a := in.Scaling.Axes[axis]
		dst[j], dstErrors[j] = gradient[a.Column], errors[a.Column]
		if in.Proposal == nil {
			dst[j], dstErrors[j] = dst[j]/a.Slope(point[a.Column]), dstErrors[j]/a.Slope(point[a.Column])
		}
	}
	if in.Proposal == nil || len(known(dst)) == 0 {
		return
	}
	var inverse mat.Dense
	if err := inverse.Inverse(in.chartSlopes(point).Dense()); err != nil {
		floats.AddConst(math.NaN(), dst)
		return
	}
	given, givenErrors := slices.Clone(dst), slices.Clone(dstErrors)
	for j := range dst {
		row := inverse.RawRowView(j)
		dst[j] = floats.Dot(row, given)
		floats.Mul(row, givenErrors)
		dstErrors[j] = floats.Norm(row, 2)
	}
}

// byParameters turns a gradient by the coordinates into that by the parameters.
func (in *Inputs) byParameters(point, byCoordinate []float64) []float64 {
	gradient := in.Scaling.Chain(point, byCoordinate)
	if axes, coordinates := in.continuous(); in.Proposal != nil && len(axes) > 0 {
		slopes := in.chartSlopes(point)
		for j, axis := range axes {
			sum := 0.0
			for k, c := range coordinates {
				sum += slopes.At(j, k) * byCoordinate[c]
			}
			gradient[in.Scaling.Axes[axis].Column] = sum
		}
	}
	return gradient
}
