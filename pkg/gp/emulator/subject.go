package emulator

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// subject is one output or one component of a series, with its runs in each form
// that a trial may take.
type subject struct {
	name       string
	transforms []Transform
	// runs is empty until a component is needed.
	runs map[Form]*Runs
	// many is set if the runs are too many for an exact fit. runs then holds a
	// small sample, on which the model is chosen.
	many  map[Transform]*manyRuns
	notes []string
	// best is set once no trial is left.
	best *Fit
}

// Form is a way to present an output's runs to a kernel.
type Form struct {
	Transform   Transform
	Derivatives bool
}

func (o *subject) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.notes, note) {
		o.notes = append(o.notes, note)
	}
}

// FitsExactly reports whether every observation of an output goes into one covariance matrix.
func (options Options) FitsExactly(o Output) bool {
	values, observations := len(known(o.Values)), o.Observations()
	return observations <= mostExact || observations <= MaxObservations && (options.Exact || options.Kernel.Theta != nil || observations > values)
}

// prepare gives a subject the runs of an output.
func (s *Search) prepare(o *subject, output Output, transforms []Transform) {
	o.transforms, o.runs = transforms, map[Form]*Runs{}
	var places [][]int
	for _, transform := range transforms {
		r := output.runs(s.inputs, s.points, s.coordinates, transform)
		// A stated prior of the trend is about zero, as is a process with none.
		r.standardise(s.options.Kernel.Trend != gp.NoTrend && s.options.Kernel.TrendCovariance == nil)
		if !s.options.FitsExactly(output) {
			if places == nil {
				places = r.places([]int{0})
			}
			r = s.reduce(o, r, places)
		}
		values := r.compacted(false, s.spacing)
		o.runs[Form{transform, false}], o.runs[Form{transform, true}] = values, values
		if len(r.Slopes) > 0 {
			o.runs[Form{transform, true}] = r.compacted(true, s.spacing)
		}
	}
}

// reduce returns the runs that the trials of a subject take, when its own are too
// many. places groups them.
func (s *Search) reduce(o *subject, r *Runs, places [][]int) *Runs {
	if len(r.values()) <= mostExact {
		o.note("%s has more than %d values and derivatives, so the derivatives of only some runs were used.", o.name, MaxObservations)
		return r.withFewerSlopes()
	}
	if len(r.Slopes) > 0 {
		o.note("The derivatives of %s were not used, as it has so many runs.", o.name)
	}
	if len(places) <= mostExact/2 {
		const enough = 1000
		o.note("The replicates of %s were averaged in a few batches at each point. Its error is that of their means, and its intervals are for one run.", o.name)
		return r.batched(places, max(2, enough/len(places)))
	}
	places = slices.Clone(places)
	random.Rand(0, "places").Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	if o.many == nil {
		o.many = map[Transform]*manyRuns{}
	}
	o.many[r.Transform] = newManyRuns(r, places)
	return r.batched(places[:pilotSize(len(s.inputs.Scaling.Axes))], 2)
}

// withFewerSlopes drops the derivatives of enough runs, evenly through the list,
// to come within [MaxObservations].
func (r *Runs) withFewerSlopes() *Runs {
	kept := lists.Sample(r.Observed.Rows, (MaxObservations-len(r.values()))/len(r.Slopes))
	for run := range r.Observed.Rows {
		if _, keep := slices.BinarySearch(kept, run); !keep {
			copy(r.Observed.row(run)[1:], slices.Repeat([]float64{math.NaN()}, len(r.Slopes)))
		}
	}
	return r
}

// batched returns the values at some places, with the replicates at each averaged
// in up to so many batches. Two batches still tell noise from signal.
func (r *Runs) batched(places [][]int, batches int) *Runs {
	var firsts []int
	var members [][]int
	for _, place := range places {
		for batch := range slices.Chunk(place, (len(place)+batches-1)/batches) {
			firsts, members = append(firsts, batch[0]), append(members, batch)
		}
	}
	b := r.pick(firsts, []int{0})
	if !slices.ContainsFunc(members, func(batch []int) bool { return len(batch) > 1 }) {
		return b
	}
	b.Counts = make([]float64, len(members))
	for i, batch := range members {
		b.Counts[i] = float64(len(batch))
		mean, standardError := r.mean(batch)
		if b.Observed.Data[i] = mean; b.Errors.Rows > 0 {
			b.Errors.Data[i] = standardError
		}
	}
	return b
}

// mean returns that of the values of some runs, with the standard error that theirs give it.
func (r *Runs) mean(runs []int) (mean, standardError float64) {
	var squares float64
	for _, run := range runs {
		mean, squares = mean+r.Observed.at(run, 0), squares+square(r.standardError(run, 0))
	}
	return mean / float64(len(runs)), math.Sqrt(squares) / float64(len(runs))
}
