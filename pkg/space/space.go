package space

import (
	"math"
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

// Box returns the space in which each continuous parameter with a prior is
// even over its range instead. A search for points that lie far apart belongs
// there, as it would follow a prior's tails as far as they go.
func (s *Space) Box() (*Space, error) {
	weighted := func(i int) bool { return s.axes[i].prior != nil && !s.Discrete(i) }
	if !slices.ContainsFunc(s.free, weighted) {
		return s, nil
	}
	parameters := slices.Clone(s.parameters)
	for i, name := range s.names {
		if weighted(i) {
			parameters[i] = Parameter{Name: name, Min: new(s.Value(i, 0)), Max: new(s.Value(i, 1))}
			if s.Log(i) {
				parameters[i].Scale = "log"
			}
		}
	}
	return New(parameters, s.constraints)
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

// Levels returns how many values parameter i has within its range, or 0 if it
// is not discrete.
func (s *Space) Levels(i int) int {
	switch a := &s.axes[i]; {
	case a.numbers != nil:
		return len(a.numbers)
	case a.whole:
		return int(a.value(1)-a.value(0)) + 1
	}
	return 0
}

// Level returns the value of discrete parameter i at position k, from 0, among
// its [Space.Levels].
func (s *Space) Level(i, k int) float64 {
	if numbers := s.axes[i].numbers; numbers != nil {
		return numbers[k]
	}
	return s.Value(i, 0) + float64(k)
}

// Position undoes [Space.Level].
func (s *Space) Position(i int, value float64) int {
	if numbers := s.axes[i].numbers; numbers != nil {
		return slices.Index(numbers, value)
	}
	return int(value - s.Value(i, 0))
}

// Cell returns the unit coordinates at which discrete parameter i has the given
// value: those from lo up to hi.
func (s *Space) Cell(i int, value float64) (lo, hi float64) { return s.axes[i].cell(value) }

// Log reports whether parameter i is best seen on a log scale: it has one, or a
// lognormal prior.
func (s *Space) Log(i int) bool { return s.axes[i].log }

// Support returns the least and the greatest value of a parameter. With a prior
// they may be infinite.
func (s *Space) Support(i int) (least, most float64) {
	a := &s.axes[i]
	if a.numbers != nil {
		return slices.Min(a.numbers), slices.Max(a.numbers)
	}
	return a.least, a.most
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

// ByName returns each value of a point under its parameter's name: a number, or a label.
func (s *Space) ByName(point []float64) map[string]any {
	values := make(map[string]any, len(point))
	for i, x := range point {
		if values[s.names[i]] = x; s.Labels(i) != nil {
			values[s.names[i]] = s.Format(i, x)
		}
	}
	return values
}

// Declare makes each parameter a name in a scope, and returns their inputs in order.
func (s *Space) Declare(scope *autodiff.Scope) []autodiff.Node {
	inputs := make([]autodiff.Node, s.Len())
	for i, name := range s.names {
		inputs[i] = scope.Declare(name, s.Labels(i)...)
	}
	return inputs
}

// Value returns the value of parameter i at the unit coordinate u: its
// u-quantile. It is finite and inside the parameter's bounds whatever u is.
//
// At exactly 0 and 1 it is an end of the parameter's range, which is where
// grids, designs and the axes of kernels end. For a prior whose tail is not cut
// off, that is the 0.001 or 0.999 quantile, and some u between give values beyond it.
func (s *Space) Value(i int, u float64) float64 { return s.axes[i].value(u) }

// Slope returns the derivative of [Space.Value] in u, which is 0 for a
// discrete parameter.
func (s *Space) Slope(i int, u float64) float64 {
	switch a := &s.axes[i]; {
	case a.whole:
		return 0
	case a.prior != nil:
		return math.Exp(-a.prior.logDensity(a.value(u)))
	case a.log:
		return a.value(u) * a.span
	default:
		return a.span
	}
}

// LogPrior returns the logarithm of the prior density of a value of parameter
// i, or of its probability if that is discrete. It takes no account of constraints.
func (s *Space) LogPrior(i int, value float64) float64 {
	switch a := &s.axes[i]; {
	case !a.holds(value):
		return math.Inf(-1)
	case a.fixed():
		return 0
	case a.whole:
		lo, hi := a.cell(value)
		return math.Log(hi - lo)
	case a.prior != nil:
		return a.prior.logDensity(value)
	default:
		return -math.Log(s.Slope(i, a.unit(value)))
	}
}

// Points turns unit points into points. Uniform unit points give draws from
// the prior.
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
