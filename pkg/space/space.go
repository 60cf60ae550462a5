package space

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Space is a checked list of parameters and constraints. It is safe for
// concurrent use.
//
// A point has a value for every parameter, fixed ones too, in the user's
// units. A choice's value is its index, or the number itself if all the
// choices are numbers. A unit point has a coordinate in [0,1] for each free
// parameter. An argument i indexes [Space.Parameters].
type Space struct {
	parameters  []Parameter
	constraints []string
	names       []string
	axes        []axis
	free        []int
	regions     []*region
	feasible    *autodiff.Program // of a point; nil without constraints
}

// pointsPerTask is how many points one goroutine takes at a time.
const pointsPerTask = 1024

// New checks parameters and constraints. The paths of its faults start at
// "parameters" or "constraints". Whether any point meets the constraints is
// left to [Space.Check].
func New(parameters []Parameter, constraints []string) (*Space, error) {
	if len(parameters) > MaxParameters {
		return nil, fault.New("parameters", "has %d entries; the limit is %d", len(parameters), MaxParameters)
	}
	s := &Space{parameters: slices.Clone(parameters), constraints: slices.Clone(constraints)}
	var faults fault.List
	for i := range s.parameters {
		p, field := &s.parameters[i], fault.Index("parameters", i)
		faults.Nest(field+".name", checkNewName(p.Name, s.names))
		a, err := p.compile()
		faults.Nest(field, err)
		s.names, s.axes = append(s.names, p.Name), append(s.axes, a)
		if !a.fixed() {
			s.free = append(s.free, i)
		}
	}
	faults.Nest("constraints", s.constrain(constraints, len(faults) == 0))
	if len(faults) > 0 {
		return nil, faults
	}
	s.names, s.free = slices.Clip(s.names), slices.Clip(s.free)
	return s, nil
}

// Parameters returns the parameters, with their defaults filled in.
func (s *Space) Parameters() []Parameter { return slices.Clip(s.parameters) }

// Constraints returns the constraints as they were written.
func (s *Space) Constraints() []string { return slices.Clip(s.constraints) }

// Names returns the names of all parameters.
func (s *Space) Names() []string { return s.names }

// Len returns the number of parameters, which is the length of a point.
func (s *Space) Len() int { return len(s.axes) }

// Dim returns the number of free parameters, which is the length of a unit
// point.
func (s *Space) Dim() int { return len(s.free) }

// Free returns the parameter that each unit coordinate stands for.
func (s *Space) Free() []int { return s.free }

// Discrete reports whether parameter i is an integer or a choice.
func (s *Space) Discrete(i int) bool { return s.axes[i].whole }

// Levels returns how many values parameter i has, or 0 if it is not discrete.
func (s *Space) Levels(i int) int {
	if a := &s.axes[i]; a.whole {
		return int(a.most-a.least) + 1
	}
	return 0
}

// Labels returns the labels of a choice whose value is an index, else nil.
func (s *Space) Labels(i int) []string { return s.axes[i].labels }

// Format returns a value of parameter i as the user would write it.
func (s *Space) Format(i int, value float64) string {
	if a := &s.axes[i]; a.labels != nil && a.holds(value) {
		return a.labels[int(value)]
	}
	return table.FormatNumber(value)
}

// Value returns the value of parameter i at the unit coordinate u. It is
// inside the parameter's bounds whatever u is.
func (s *Space) Value(i int, u float64) float64 { return s.axes[i].value(u) }

// Slope returns the derivative of [Space.Value] in u, which is 0 for a
// discrete parameter.
func (s *Space) Slope(i int, u float64) float64 {
	switch a := &s.axes[i]; {
	case a.whole:
		return 0
	case a.log:
		return a.value(u) * a.span
	default:
		return a.span
	}
}

// Points turns unit points into points. Uniform unit points give uniform
// values, or log-uniform ones on a log scale.
func (s *Space) Points(unit rows.Matrix) rows.Matrix {
	points := rows.New(unit.Rows, s.Len())
	template := make([]float64, s.Len())
	for i := range template {
		template[i] = s.Value(i, 0)
	}
	parallel.Each(unit.Rows, pointsPerTask, func(_, lo, hi int) {
		for r := lo; r < hi; r++ {
			point := points.Row(r)
			copy(point, template)
			for k, u := range unit.Row(r) {
				point[s.free[k]] = s.Value(s.free[k], u)
			}
		}
	})
	return points
}

// Unit turns points into unit points. A discrete value goes to the middle of
// its cell, and a value outside its range falls outside [0,1].
func (s *Space) Unit(points rows.Matrix) rows.Matrix {
	unit := rows.New(points.Rows, s.Dim())
	parallel.Each(points.Rows, pointsPerTask, func(_, lo, hi int) {
		for r := lo; r < hi; r++ {
			point, u := points.Row(r), unit.Row(r)
			for k, i := range s.free {
				u[k] = s.axes[i].unit(point[i])
			}
		}
	})
	return unit
}

// Inside reports whether every value of a point is one that its parameter can
// take. It does not look at the constraints.
func (s *Space) Inside(point []float64) bool {
	for i, x := range point {
		if !s.axes[i].holds(x) {
			return false
		}
	}
	return true
}
