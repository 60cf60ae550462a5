package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Options says what a search may choose.
type Options struct {
	// Kernel holds what is given; the rest is fitted. Its variance and nugget
	// are in the units of the outputs.
	Kernel gp.KernelSpec
	// Warp lets each input be bent towards a log scale, unless θ is given.
	Warp bool
	// Transforms names the scale of any of the outputs. One whose values do
	// not allow it is fitted as it is, with a note.
	Transforms map[string]Transform
	// Region is where predictions are wanted. The default is the box, or where
	// the runs lie if their inputs are strongly correlated.
	Region *Region
	// Exact puts up to [MaxObservations] of an output into one covariance matrix.
	// Otherwise more than a few thousand runs are fitted by an approximation.
	Exact bool
	// Plain rules out the [Refinements].
	Plain bool
}

// Search fits several models to each output. It is a [driver.Search], whose
// emulator can be read after any step.
type Search struct {
	inputs  *Inputs
	widths  []int
	options Options
	// points holds the data's, with their coordinates. probes holds those of points of the region.
	points, coordinates, probes rows.Matrix
	packedRows                  func() packed
	spacings                    map[int]float64
	// outputs holds so many scalars, and then every component that a series may need.
	outputs []*subject
	scalars int
	series  []*decomposition
	buffers [smallPerStep]linalg.Matrix // for each trial of a step
	shown   float64                     // the share of the work that was last reported
	state   struct{ Fits []Fit }
}

const smallPerStep = 8

// NewSearch prepares to fit data, in which every output has an observation, and
// every series a run with all its values.
func NewSearch(inputs *Inputs, data Data, options Options) *Search {
	const probes, regionRuns = 128, 2048
	if options.Region == nil {
		options.Region = inputs.regionOf(data.Points.Pick(lists.Sample(data.Points.Rows, regionRuns)))
	}
	s := &Search{
		inputs: inputs, widths: inputs.Scaling.Widths(), options: options, points: data.Points, coordinates: inputs.Scaling.Coordinates(data.Points),
		probes: inputs.Scaling.Coordinates(options.Region.points(probes)), spacings: map[int]float64{}, scalars: len(data.Outputs),
	}
	s.packedRows = sync.OnceValue(func() packed { return pack(s.coordinates.Data) })
	for _, o := range data.Outputs {
		output := &subject{name: o.Name}
		s.prepare(output, o, options.transforms(o))
		s.outputs = append(s.outputs, output)
	}
	for _, series := range data.Series {
		d := decompose(series, cmp.Or(options.Transforms[series.Name], Identity))
		d.first, s.series = len(s.outputs), append(s.series, d)
		for range d.basis.Rows {
			s.outputs = append(s.outputs, &subject{name: series.Name})
		}
	}
	return s
}

// spacing returns that of so many random places of the region.
func (s *Search) spacing(places int) float64 {
	if _, ok := s.spacings[places]; !ok {
		s.spacings[places] = s.inputs.spacing(s.options.Region, places)
	}
	return s.spacings[places]
}

// State implements [driver.Task].
func (s *Search) State() any { return &s.state }

// Progress implements [driver.Task].
func (s *Search) Progress() driver.Progress {
	var done, left float64
	trials, _ := s.pending()
	for _, t := range trials {
		left += s.cost(t)
	}
	for _, fit := range s.state.Fits {
		done += s.cost(fit.Trial)
	}
	// A trial may bring more trials to light.
	s.shown = max(s.shown, done/max(done+left, 1))
	return driver.Progress{Phase: "fitting", Fraction: s.shown}
}

// cost is the square of a trial's observations, which is between the cost of its
// blocks and of its validation.
func (s *Search) cost(t Trial) float64 {
	if r := s.runs(t); r != nil {
		return square(float64(len(r.Observed.Data)))
	}
	return 0
}

// Step makes the next trials: several small ones side by side, or one large
// one, which uses all cores by itself.
func (s *Search) Step(ctx context.Context) (done bool, err error) {
	trials, ready := s.pending()
	if ready == 0 {
		return true, nil
	}
	trials = trials[:min(ready, smallPerStep)]
	large := func(t Trial) bool { return t.Large || s.runs(t).count() > blockSize }
	if at := slices.IndexFunc(trials, large); at >= 0 {
		trials = trials[:max(at, 1)]
	}
	fits, errs := make([]Fit, len(trials)), make([]error, len(trials))
	err = parallel.For(ctx, len(trials), 1, func(_, i, _ int) { fits[i], errs[i] = s.try(ctx, trials[i], &s.buffers[i]) })
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return false, err
	}
	s.state.Fits = append(s.state.Fits, fits...)
	_, ready = s.pending()
	if done = ready == 0; done {
		clear(s.buffers[:])
	}
	return done, nil
}

// Finish makes all the trials that are left, without a driver.
func (s *Search) Finish(ctx context.Context) (err error) {
	for done := false; !done && err == nil; {
		done, err = s.Step(ctx)
	}
	return err
}

func (s *Search) try(ctx context.Context, t Trial, buffer *linalg.Matrix) (Fit, error) {
	if t.Large {
		return s.tryLarge(ctx, t)
	}
	f, d, err := s.descend(ctx, t)
	if err != nil || d == nil {
		return Fit{Trial: t, Abandoned: true}, err
	}
	fit, post := Fit{Trial: t, Effective: f.effective(d)}, &posterior{factor: *buffer}
	if d.information.Rows > 0 {
		fit.At = d.at
	}
	_, continuous := s.inputs.continuous()
	err = post.conditionWithJitter(ctx, s.runs(t), f.covariance(d.at), s.widths, func() error { return s.validate(ctx, &fit, s.runs(t), post, continuous) })
	if *buffer = post.factor; singular(err) {
		return Fit{Trial: t, Singular: true}, nil
	}
	return fit, err
}

// descend fits the hyperparameters of a trial. It returns no descent for a refinement that does not pay.
func (s *Search) descend(ctx context.Context, t Trial) (f *family, d *descent, err error) {
	training := s.runs(t)
	if t.Thinned {
		training = training.thinned()
	}
	if !t.plain() {
		return s.refine(ctx, t, training)
	}
	if f = s.family(t, Covariance{}); len(f.hyperparameters) == 0 || s.runs(t).constant() {
		return f, &descent{at: f.at(usualStarts[0])}, nil
	}
	d, err = f.fit(ctx, training, nil)
	return f, d, err
}

// validate measures a fit from its posterior, whose factor it uses up. The
// runs may lie on a grid along some coordinates.
func (s *Search) validate(ctx context.Context, fit *Fit, r *Runs, post *posterior, gridded []int) error {
	means, variances, err := post.moments(ctx, s.probes)
	if err != nil {
		return err
	}
	fit.Covariance, fit.Weights, fit.RegionMeans, fit.RegionVariance = post.Covariance, post.weights, means, stat.Mean(variances, nil)
	if fit.HeldOut, err = post.leaveOut(ctx, r); len(fit.HeldOut) == 0 {
		return err
	}
	fit.OffGrid, err = post.leaveLevelsOut(ctx, r, *fit, gridded)
	fit.Error = r.weightedError(*fit) * math.Sqrt(optimism(fit.Effective, r.count()))
	return err
}
