package rare

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// margin is an emulator, over probits, of a number whose sign matters.
type margin struct {
	*emulator.Emulator
	latent *emulator.Latent
	space  *space.Space
	// failed has the runs that gave no number. If there are any, success emulates
	// 1 for a run that gives one and −1 for a run that does not.
	failed  rows.Matrix
	success *margin
}

// centred moves each discrete coordinate to the middle of its cell. Over probits
// themselves the margin has steps, which an emulator fits badly.
func centred(s *space.Space, probits rows.Matrix) rows.Matrix {
	if !slices.ContainsFunc(s.Free(), s.Discrete) {
		return probits
	}
	return sampler.ProbitsOfUnit(s.Unit(sampler.Points(s, probits)))
}

// deterministic says whether the model is known to be, or gave the same margins when run again.
// A point that failed either time says nothing.
func (s *Study) deterministic(margins []float64) bool {
	again := margins[min(s.problem.openingRuns(), len(margins)):]
	if !s.problem.MayBeStochastic || len(again) < repeats {
		return !s.problem.MayBeStochastic
	}
	compared := slices.DeleteFunc(lists.UpTo(repeats), func(i int) bool { return math.IsInf(min(margins[i], again[i]), -1) })
	return len(compared) > 0 && slices.Equal(lists.Pick(margins, compared), lists.Pick(again, compared))
}

// fitMargin returns nil if there is nothing to emulate.
func (s *Study) fitMargin(ctx context.Context) (*margin, error) {
	st, all := &s.state, s.margins()
	var succeeded, failed []int
	signs := make([]float64, len(all))
	for run, margin := range all {
		if math.IsInf(margin, -1) {
			signs[run], failed = -1, append(failed, run)
		} else {
			signs[run], succeeded = 1, append(succeeded, run)
		}
	}
	margins := lists.Pick(all, succeeded)
	opening, _ := slices.BinarySearch(succeeded, s.problem.openingRuns())
	if opening <= s.problem.openingRuns()/4 || len(lists.Distinct(margins)) < len(margins)*3/4 || !numeric.Finite(floats.Sum(margins)) {
		return nil, nil
	}
	// A fit that is free to find noise often takes a sharp bend for some, and is then unsure everywhere.
	m, err := emulate(ctx, s.problem.Space, st.Probits.Pick(succeeded), unskewed(margins, opening), s.deterministic(all))
	if m == nil || failed == nil {
		return m, err
	}
	m.failed = st.Probits.Pick(failed)
	m.success, err = emulate(ctx, s.problem.Space, st.Probits, signs, false)
	return m, err
}

// emulate returns nil if the values do not vary.
func emulate(ctx context.Context, s *space.Space, probits rows.Matrix, values []float64, exact bool) (*margin, error) {
	parameters := make([]space.Parameter, probits.Cols)
	for j := range parameters {
		parameters[j] = space.Parameter{Name: fmt.Sprint("x", j), Min: new(-sampler.Farthest), Max: new(sampler.Farthest)}
	}
	box, err := space.New(parameters, nil)
	if err != nil {
		return nil, err
	}
	inputs, err := emulator.NewInputs(box, "")
	if err != nil {
		return nil, err
	}
	output, kernel := emulator.Output{Name: "margin", Values: values}, gp.KernelSpec{Type: gp.Matern52}
	if exact {
		kernel.Nugget = new(0.0)
	}
	search := emulator.NewSearch(inputs, emulator.Data{Points: centred(s, probits), Outputs: []emulator.Output{output}}, emulator.Options{
		Kernel: kernel, Transforms: map[string]emulator.Transform{output.Name: emulator.Identity},
	})
	if err := search.Finish(ctx); err != nil {
		return nil, err
	}
	e, _, err := search.Result()
	if err != nil || e.Outputs[0].Constant() {
		return nil, err
	}
	latent, err := e.Latent(ctx, e.Outputs[0], rows.Matrix{})
	if err != nil {
		return nil, err
	}
	return &margin{Emulator: e, latent: latent, space: s}, nil
}

// at returns the margin's mean, and its scale with any noise.
func (m *margin) at(ctx context.Context, latent *emulator.Latent, probits rows.Matrix) (means, scales []float64, err error) {
	means, scales, err = latent.At(ctx, centred(m.space, probits))
	floats.AddConst(-latent.Standardise(0), means)
	for i, scale := range scales {
		scales[i] = math.Hypot(scale, latent.Noise())
	}
	return means, scales, err
}

// chances returns the probability that a run at each point succeeds, with a margin above 0.
func (m *margin) chances(ctx context.Context, probits rows.Matrix) ([]float64, error) {
	const certain = 6 // scales from zero, at which the sign is taken as known
	means, scales, err := m.at(ctx, m.latent, probits)
	if err != nil {
		return nil, err
	}
	chances, doubt := make([]float64, len(means)), distuv.StudentsT{Sigma: 1, Nu: 4} // as an emulator's errors have heavy tails
	for i, mean := range means {
		z := mean / scales[i]
		if chances[i] = max(math.Copysign(1, z), 0); math.Abs(z) < certain {
			chances[i] = doubt.CDF(z)
		}
	}
	if m.success == nil {
		return chances, nil
	}
	successes, err := m.success.chances(ctx, probits)
	// An emulator takes a few failures at random for specks, and is sure of all between
	// them. The last runs would then all go to the event's border, and none to its inside.
	const least, most = 0.02, 0.92
	for i, success := range successes {
		chances[i] *= min(max(success, least), most)
	}
	return chances, err
}
