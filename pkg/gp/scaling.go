package gp

import (
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// The ways to bring inputs to one scale.
const (
	// Bounds takes each input's range to [0,1].
	Bounds = "bounds"
	// Common divides every input by the widest range, which keeps the
	// proportions of a map.
	Common = "common"
	// Earth joins latitude and longitude into one input, whose distance is
	// the chord in kilometres. A smooth kernel of the distance over the surface
	// would be no covariance. Other inputs go by their bounds.
	Earth = "earth"
	// Charted takes the continuous inputs' coordinates from the chart of an
	// exploration's proposal. Other inputs go by their bounds.
	Charted = "proposal"
)

// earthRadius is the mean radius in kilometres.
const earthRadius = 6371.0088

// Scaling maps points, in the user's units, to a kernel's coordinates.
type Scaling struct {
	Method string `json:"method" enum:"bounds,common,earth,proposal" doc:"How the inputs were brought to one scale."`
	Axes   []Axis `json:"axes" doc:"The columns that the kernel reads."`

	chart Chart
}

// Chart maps points to unit coordinates, one for each axis, in which some
// distribution of the points is even.
type Chart func(points rows.Matrix) rows.Matrix

// UseChart turns a scaling by [Bounds] into a [Charted] one. [Axis.Slope] and
// [Scaling.Chain] know nothing of the chart.
func (s *Scaling) UseChart(chart Chart) { s.Method, s.chart = Charted, chart }

// Axis is one column of a point. A number x becomes the coordinate
// (g(x) − g(Min))/Span, where g is the logarithm on a log scale and otherwise
// changes nothing. A choice among labels gets a coordinate for each label, so
// that any two labels are a distance of 1 apart.
type Axis struct {
	Name   string   `json:"name"`
	Column int      `json:"column" doc:"The position of its value in a point, from 0."`
	Min    float64  `json:"min"`
	Max    float64  `json:"max"`
	Span   float64  `json:"span,omitempty" doc:"The length that counts as 1; on a log scale, in natural logarithms."`
	Log    bool     `json:"log,omitempty"`
	Whole  bool     `json:"whole,omitempty" doc:"It is an integer or a choice, and so has no derivative."`
	Labels []string `json:"labels,omitempty" doc:"The choices; a point holds the index of one."`
	Angle  string   `json:"angle,omitempty" enum:"latitude,longitude" doc:"Its part in a place on the earth."`
}

// LabelCoordinate is the coordinate of the label that a choice takes. Those of the others are 0.
const LabelCoordinate = math.Sqrt2 / 2

const (
	latitude  = "latitude"
	longitude = "longitude"
)

// SpaceAxes returns an axis for each free parameter of s.
func SpaceAxes(s *space.Space) []Axis {
	var axes []Axis
	for _, i := range s.Free() {
		p := s.Parameters()[i]
		a := Axis{
			Name: p.Name, Column: i, Min: s.Value(i, 0), Max: s.Value(i, 1),
			Log: s.Log(i), Whole: s.Discrete(i), Labels: s.Labels(i),
		}
		if p.Choices != nil { // numbers may be listed in any order
			a.Min, a.Max = s.Support(i)
		}
		axes = append(axes, a)
	}
	return axes
}

// RangeAxis returns the axis that just holds some values, of which there must
// be at least one.
func RangeAxis(name string, column int, values []float64) Axis {
	return Axis{Name: name, Column: column, Min: slices.Min(values), Max: slices.Max(values)}
}

// NewScaling returns the scaling of some axes by a method, which is [Bounds]
// if empty. Its faults have no path.
func NewScaling(axes []Axis, method string) (*Scaling, error) {
	if method == "" {
		method = Bounds
	}
	var faults fault.List
	if !fault.OneOf(&faults, "", method, Bounds, Common, Earth) {
		return nil, faults
	}
	s := &Scaling{Method: method, Axes: slices.Clone(axes)}
	if method == Earth {
		if err := s.findAngles(); err != nil {
			return nil, err
		}
	}
	widest := 0.0
	for _, a := range s.Axes {
		if a.plain() {
			widest = max(widest, a.Extent())
		}
	}
	for i, a := range s.Axes {
		if !a.plain() {
			continue
		}
		span := a.Extent()
		if method == Common {
			span = widest
		}
		if span == 0 {
			span = 1
		} else if !positive(span) {
			faults.Add("", "the range of %s cannot be scaled", a.Name)
		}
		s.Axes[i].Span = span
	}
	return s, faults.Err()
}

// findAngles marks latitude and longitude, by name or else as the only two axes.
func (s *Scaling) findAngles() error {
	named := func(names ...string) int {
		return slices.IndexFunc(s.Axes, func(a Axis) bool { return slices.Contains(names, strings.ToLower(a.Name)) })
	}
	north, east := named("lat", latitude), named("lon", "lng", "long", longitude)
	if len(s.Axes) == 2 {
		if north == 1 || east == 0 {
			north, east = 1, 0
		} else {
			north, east = 0, 1
		}
	}
	if north < 0 || east < 0 || s.Axes[north].Labels != nil || s.Axes[east].Labels != nil {
		return fault.New("", "earth needs inputs named latitude and longitude, or just two inputs in that order, in degrees")
	}
	if a := s.Axes[north]; a.Min < -90 || a.Max > 90 {
		return fault.New("", "%s is taken as the latitude, but runs from %g to %g, outside ±90 degrees", a.Name, a.Min, a.Max)
	}
	if a := s.Axes[east]; a.Min < -360 || a.Max > 360 {
		return fault.New("", "%s is taken as the longitude, but runs from %g to %g, outside ±360 degrees", a.Name, a.Min, a.Max)
	}
	s.Axes[north].Angle, s.Axes[east].Angle = latitude, longitude
	return nil
}

func (a Axis) plain() bool { return a.Labels == nil && a.Angle == "" }

// offset returns how far x lies above Min, on the axis's scale.
func (a Axis) offset(x float64) float64 {
	if a.Log {
		return math.Log(x) - math.Log(a.Min)
	}
	return x - a.Min
}

// Extent returns the length of the range, on the axis's scale.
func (a Axis) Extent() float64 { return a.offset(a.Max) }

// width returns the number of the axis's coordinates. Those of a place on the
// earth are the latitude's.
func (a Axis) width() int {
	switch {
	case a.Labels != nil:
		return len(a.Labels)
	case a.Angle == latitude:
		return 3
	case a.Angle == longitude:
		return 0
	}
	return 1
}

// Slope returns the derivative at x of a number's coordinate.
func (a Axis) Slope(x float64) float64 {
	if a.Log {
		return 1 / (x * a.Span)
	}
	return 1 / a.Span
}

// Widths returns the number of coordinates of each of the kernel's inputs,
// which are the axes in order, but with latitude and longitude as one.
func (s *Scaling) Widths() []int {
	var widths []int
	for _, a := range s.Axes {
		if a.width() > 0 {
			widths = append(widths, a.width())
		}
	}
	return widths
}

// Dim returns the number of coordinates.
func (s *Scaling) Dim() int { return s.First(len(s.Axes)) }

// First returns the position of the first coordinate of an axis.
func (s *Scaling) First(axis int) (position int) {
	for _, a := range s.Axes[:axis] {
		position += a.width()
	}
	return position
}

// Continuous returns the names of the axes that can have a derivative.
func (s *Scaling) Continuous() []string {
	var names []string
	for _, a := range s.Axes {
		if a.plain() && !a.Whole {
			names = append(names, a.Name)
		}
	}
	return names
}

// Slopes returns the coordinate of each named axis, for [Kernel.Block]. The
// path of a fault is the name's index.
func (s *Scaling) Slopes(names []string) ([]int, error) {
	var faults fault.List
	slopes := make([]int, len(names))
	for i, name := range names {
		field := fault.Index("", i)
		axis := slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Name == name })
		switch {
		case axis < 0:
			faults.Add(field, "%q is not an input that varies%s", name, fault.Suggest(name, s.Continuous()))
		case !slices.Contains(s.Continuous(), name):
			faults.Add(field, "%s has no derivative: integers, choices, latitude and longitude have none", name)
		case slices.Index(names, name) < i:
			faults.Add(field, "%s is listed twice", name)
		default:
			slopes[i] = s.First(axis)
		}
	}
	return slopes, faults.Err()
}

// Coordinates maps points, a row each.
func (s *Scaling) Coordinates(points rows.Matrix) rows.Matrix {
	coordinates := rows.New(points.Rows, s.Dim())
	var even rows.Matrix
	if s.chart != nil && points.Rows > 0 {
		even = s.chart(points)
	}
	const pointsPerTask = 2048
	parallel.Each(points.Rows, pointsPerTask, func(_, lo, hi int) {
		for axis, a := range s.Axes {
			first := s.First(axis)
			for i := lo; i < hi; i++ {
				x, dst := points.At(i, a.Column), coordinates.Row(i)[first:]
				switch {
				case a.Labels != nil:
					dst[int(x)] = LabelCoordinate
				case a.Angle == latitude:
					sinN, cosN, sinE, cosE := s.angles(points.Row(i))
					dst[0], dst[1], dst[2] = earthRadius*cosN*cosE, earthRadius*cosN*sinE, earthRadius*sinN
				case s.chart != nil && !a.Whole:
					dst[0] = even.At(i, axis)
				case a.Angle == "":
					dst[0] = a.offset(x) / a.Span
				}
			}
		}
	})
	return coordinates
}

// Chain turns a gradient by the coordinates of a point into the gradient by the
// point's own values. That of a choice among labels is 0.
func (s *Scaling) Chain(point, byCoordinate []float64) []float64 {
	const perDegree = earthRadius * math.Pi / 180
	byValue := make([]float64, len(point))
	for axis, a := range s.Axes {
		g := byCoordinate[s.First(axis):]
		if a.plain() {
			byValue[a.Column] = g[0] * a.Slope(point[a.Column])
		} else if a.Angle == latitude {
			sinN, cosN, sinE, cosE := s.angles(point)
			byValue[a.Column] = perDegree * (g[2]*cosN - sinN*(g[0]*cosE+g[1]*sinE))
			byValue[s.column(longitude)] = perDegree * cosN * (g[1]*cosE - g[0]*sinE)
		}
	}
	return byValue
}

func (s *Scaling) column(angle string) int {
	return s.Axes[slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Angle == angle })].Column
}

// angles returns the sine and cosine of a point's latitude and longitude.
func (s *Scaling) angles(point []float64) (sinN, cosN, sinE, cosE float64) {
	sinN, cosN = math.Sincos(point[s.column(latitude)] * math.Pi / 180)
	sinE, cosE = math.Sincos(point[s.column(longitude)] * math.Pi / 180)
	return sinN, cosN, sinE, cosE
}
