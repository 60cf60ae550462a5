package behaviour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/entropy"
)

// feature is one number by which runs are described: an output, or a summary of
// a series.
type feature struct {
	name string
	// values is NaN for a run that failed, or of which the feature says nothing.
	values []float64
	// output is the one that it comes from, and own is set if it is that itself.
	output int
	own    bool
	// labels, if set, make each value an index.
	labels []string
	// telling features may tell regimes apart. Those that depend on phase do not.
	telling bool
	// discrete is set if each value is a kind of its own, as a map's periods are.
	discrete bool
	// mute, if set, marks the runs that it is not to tell apart.
	mute func(run int) bool
	// scale has the output's log scale, range of interest and resolution.
	scale entropy.Output

	// The rest is for telling features that are numbers.

	// order lists the runs that have a value, from the least.
	order []int
	// places takes the usual range of values to 0 to 1, with counts dequantised.
	places []float64
	// origin and span do that to a value, or to its logarithm if it is above least.
	origin, span, least float64
	// distinct counts the different values.
	distinct int
}

// mostTelling is how many numbers are searched for regimes.
const mostTelling = 24

// describe returns the features of the runs, and the courses of each series that has them.
func (s *Study) describe() (features []*feature, courses [][]course) {
	first := 0
	for i, o := range s.Outputs {
		lo := first
		row := func(run int) []float64 { return s.Runs.Outputs.Row(run)[lo : lo+o.Width] }
		add := func(suffix string, f feature, of func(run int) float64) {
			f.name, f.output, f.values = o.Name+suffix, i, slices.Repeat([]float64{math.NaN()}, s.Runs.Len())
			for run := range f.values {
				if !s.Runs.Failed(run) {
					f.values[run] = of(run)
				}
			}
			features = append(features, &f)
		}
		first += o.Width
		last := func(run int) float64 { return row(run)[o.Width-1] }
		if o.Width == 1 {
			add("", feature{own: true, labels: o.Labels, telling: true, scale: o}, last)
			continue
		}
		times, stride := s.Times[o.Name], 1.0
		var c []course
		if o.Width >= LeastPoints {
			c = s.coursesOf(s.Runs.Len(), row, o.Resolution)
		}
		// Of a series that dies out there is only the peak to tell, and a cycle has its size and period.
		add(" peak", feature{telling: true, scale: o, mute: func(run int) bool { return c != nil && c[run].motion != diesOut }}, func(run int) float64 { return floats.Max(row(run)) })
		add(" peak index", feature{}, func(run int) float64 { return float64(floats.MaxIdx(row(run))) })
		if times != nil {
			stride = times[1] - times[0]
			add(" peak time", feature{}, func(run int) float64 { return times[floats.MaxIdx(row(run))] })
		}
		add(" final", feature{telling: o.Width < LeastPoints, scale: o}, last)
		if c == nil {
			continue
		}
		courses = append(courses, c)
		from := func(least motion, of func(course) float64) func(int) float64 {
			return func(run int) float64 {
				if c[run].motion < least {
					return math.NaN()
				}
				return of(c[run])
			}
		}
		add("", feature{labels: motionWords, telling: true}, func(run int) float64 { return float64(c[run].motion) })
		add(" level", feature{telling: true, scale: o, mute: func(run int) bool { return c[run].motion != steady && c[run].motion != wanders }}, from(steady, func(c course) float64 { return c.level }))
		add(" amplitude", feature{telling: true, scale: entropy.Output{Resolution: o.Resolution}}, from(cycles, func(c course) float64 { return c.amplitude }))
		add(" period", feature{telling: true, discrete: c[0].whole, scale: entropy.Output{Log: true}}, from(cycles, func(c course) float64 { return c.period * stride }))
	}
	var numbers []*feature
	for _, f := range features {
		if f.telling && f.labels == nil {
			if f.telling = len(numbers) < mostTelling; f.telling {
				numbers = append(numbers, f)
			}
		}
	}
	parallel.Each(len(numbers), 1, func(_, i, _ int) { numbers[i].place() })
	return features, courses
}

// place orders the runs, and gives each its place. A feature that does not vary
// tells nothing.
func (f *feature) place() {
	f.order = slices.DeleteFunc(lists.UpTo(len(f.values)), func(run int) bool { return math.IsNaN(f.values[run]) })
	sorted := lists.Pick(f.values, f.order)
	sortTogether(sorted, f.order)
	if sorted = slices.Compact(sorted); len(sorted) < 2 || sorted[len(sorted)-1]-sorted[0] <= 1e-12*math.Abs(sorted[0]) {
		f.telling = false
		return
	}
	f.distinct = len(sorted)
	step := math.Inf(1) // of a lattice, and next to nothing otherwise
	for i, v := range sorted[1:] {
		step = min(step, v-sorted[i])
	}
	low, high := sorted[0]-step/2, sorted[len(sorted)-1]+step/2
	if positive := slices.IndexFunc(sorted, func(v float64) bool { return v > 0 }); positive < 0 {
		f.scale.Log = false
	} else if f.scale.Log {
		low = max(sorted[positive]-step/2, sorted[positive]/2)
	}
	f.least = low
	if end := cmp.Or(f.scale.Min, f.scale.Below); end != nil && *end > low && *end < high {
		low = *end
	}
	if end := cmp.Or(f.scale.Max, f.scale.Above); end != nil && *end > low && *end < high {
		high = *end
	}
	f.span = 1 // so that placeOf only warps, for now
	f.origin, f.span = f.placeOf(low), f.placeOf(high)-f.placeOf(low)
	f.places = slices.Clone(f.values)
	stream := random.New(0, "places")
	for _, run := range f.order {
		f.places[run] = f.placeOf(f.values[run] + step*(stream.Float64()-0.5))
	}
}

func (f *feature) placeOf(value float64) float64 {
	if f.scale.Log {
		value = math.Log(max(value, f.least))
	}
	return (value - f.origin) / f.span
}

// valueAt is the inverse of placeOf.
func (f *feature) valueAt(place float64) float64 {
	if f.scale.Log {
		return math.Exp(f.origin + place*f.span)
	}
	return f.origin + place*f.span
}

// sortTogether sorts values, and keeps runs beside them.
func sortTogether(values []float64, runs []int) {
	copy(runs, lists.Pick(runs, choose.Sort(values)))
}

// covers reports whether a feature has a value for all of some runs.
func (f *feature) covers(runs []int) bool {
	return !slices.ContainsFunc(runs, func(run int) bool { return math.IsNaN(f.values[run]) })
}

// varies reports whether some runs differ in a feature.
func (f *feature) varies(runs []int) bool {
	return slices.ContainsFunc(runs, func(run int) bool { return f.values[run] != f.values[runs[0]] })
}
