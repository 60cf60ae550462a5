package emulator

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/local"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Local is the part of a process of many runs that its global part leaves. It is
// predicted from the nearest runs, and gives the whole its variance.
type Local struct {
	// GlobalWeights takes the place of K⁻¹·y for the process's own runs.
	GlobalWeights []float64 `json:"global_weights"`
	// Kernel works on the process's warped coordinates.
	Kernel     gp.KernelSpec `json:"kernel"`
	Neighbours int           `json:"neighbours"`
	// Residuals has an entry for each of the emulator's Rows: what the global part
	// leaves of the mean at that place, or NaN if an earlier row stands for it.
	// Their standard Errors and Counts of replicates may be empty.
	Residuals packed `json:"residuals"`
	Errors    packed `json:"errors,omitempty"`
	Counts    packed `json:"counts,omitempty"`
	// Reach is twice the greatest standard deviation that the first [coarseRuns] of the
	// process leave at a tested run. What they leave beyond it marks an
	// extrapolation, which the residuals know nothing of.
	Reach   float64 `json:"reach"`
	Between Between `json:"between,omitzero"`
}

// A prediction takes so many neighbours. Its time grows faster than their number,
// and its error falls ever more slowly.
const neighbours, fewNeighbours = 160, 24

const coarseRuns = 128

// fitLocal models what a global part leaves of many runs, and sets the noise of c.
func (s *Search) fitLocal(ctx context.Context, c *Covariance, m *manyRuns, global *posterior) (*Local, error) {
	all := m.batched(m.places, 1)
	warped := c.Warp(rows.Matrix(all.Coordinates))
	residuals, err := global.manyMeans(ctx, warped)
	if err != nil {
		return nil, err
	}
	simd.Sub(residuals, all.Observed.Data, residuals)
	l := &Local{GlobalWeights: global.weights, Neighbours: neighbours}
	l.Residuals = m.byRow(all, residuals, math.NaN())
	l.Errors, l.Counts = m.byRow(all, all.Errors.Data, 0), m.byRow(all, all.Counts, 1)

	// The residuals are fitted as runs of their own, whose counts carry the noise's trend.
	left := &Runs{Coordinates: cells(warped), Observed: all.Observed, Errors: all.Errors, Counts: make([]float64, len(residuals)), source: all.source}
	for i := range residuals {
		left.Counts[i] = all.replicates(i) / c.noiseFactor(all.Coordinates.row(i))
	}
	left.Observed.Data = residuals
	left.standardise(false)
	unit := left.Scale * left.Scale
	left.Scale *= m.Scale
	fitted, err := s.fitResiduals(ctx, left, c.Kernel)
	if err != nil {
		return nil, err
	}
	l.Kernel = fitted.Kernel
	l.Kernel.Variance = new(*l.Kernel.Variance * unit)
	if c.Noise = []float64{fitted.Noise[0] * unit}; s.options.Kernel.Nugget == nil {
		c.Noise[0] = max(c.Noise[0], m.scatter(*c))
	}
	return l, nil
}

// byRow lists a value of each of some runs by its row of the data, or nothing if there are none.
func (m *manyRuns) byRow(r *Runs, values []float64, otherwise float64) packed {
	if len(values) == 0 {
		return nil
	}
	listed := slices.Repeat(packed{float32(otherwise)}, m.Observed.Rows)
	for run, row := range r.source {
		listed[row] = float32(values[run])
	}
	return listed
}

// scatter returns the noise that the replicates show, beyond their standard errors.
func (m *manyRuns) scatter(c Covariance) float64 {
	var squares, degrees float64
	for _, place := range m.places {
		if n := float64(len(place)); n > 1 {
			mean, _ := m.mean(place)
			for _, run := range place {
				excess := square(m.Observed.at(run, 0)-mean) - square(m.standardError(run, 0))*(n-1)/n
				squares += excess / c.noiseFactor(m.Coordinates.row(run))
			}
			degrees += n - 1
		}
	}
	return squares / max(degrees, 1)
}

// fitResiduals returns the most likely covariance of some neighbourhoods of
// residuals. They are first drawn by the lengths of a global kernel, and then by
// their own.
func (s *Search) fitResiduals(ctx context.Context, r *Runs, global gp.KernelSpec) (Covariance, error) {
	const count, size, steps = 16, 96, 5
	points, sample := gp.ByColumn(rows.Matrix(r.Coordinates)), r.pick(lists.Sample(r.Observed.Rows, blockSize), []int{0})
	rates := slices.Repeat([]float64{1}, points.Dim())
	if global.Theta != nil {
		rates = global.Rates(s.widths)
	}
	var (
		best *family
		at   []float64
	)
	for _, kernels := range [][]string{{gp.Matern52}, {gp.Matern52, gp.Gaussian, gp.Matern32}} {
		found, err := local.Neighbourhoods(ctx, points, rates, count, size)
		if err != nil {
			return Covariance{}, err
		}
		var blocks []*Runs
		for _, nearest := range found {
			blocks = append(blocks, r.pick(nearest, []int{0}))
		}
		least, from := math.Inf(1), at
		for _, kernel := range kernels {
			f := newFamily(gp.KernelSpec{Type: kernel, Nugget: s.options.Kernel.Nugget}, false, s.inputs, sample)
			l, d := newLikelihood(f, blocks), &descent{at: slices.Clone(from)}
			if from == nil {
				d.at = l.startFrom(ctx, rates)
			}
			if err := d.run(ctx, l, steps); err != nil {
				return Covariance{}, err
			}
			if best == nil || d.deviance < least {
				best, at, least = f, d.at, d.deviance
			}
		}
		rates = best.covariance(at).Kernel.Rates(s.widths)
	}
	return best.covariance(at), nil
}

// startFrom returns the most likely of some multiples of the inverse lengths
// along each coordinate, with or without noise.
func (l *likelihood) startFrom(ctx context.Context, rates []float64) (best []float64) {
	least := math.Inf(1)
	for _, factor := range []float64{1, 4, 16, 64} {
		for _, noise := range []float64{1e-4, 1} {
			at, first := l.at(start{1, noise}), 0
			for i, k := range l.hyperparameters {
				if k.role == rateRole {
					at[i] = min(max(math.Log(factor*rates[first]), k.lo), k.hi)
					first += l.widths[k.index]
				}
			}
			if deviance := l.deviance(ctx, at); best == nil || deviance < least {
				best, least = at, deviance
			}
		}
	}
	return best
}

// prepareLocal readies the parts of a process of many runs, whose coordinates are listed.
func (p *predictor) prepareLocal(ctx context.Context, listed packed) (err error) {
	l, widths, dim := p.Local, p.inputs.Scaling.Widths(), p.Coordinates.Cols
	data, coordinates := local.Data{}, rows.WithRoom(len(l.Residuals), dim)
	u := make([]float64, dim)
	for row, residual := range l.Residuals {
		if math.IsNaN(float64(residual)) {
			continue
		}
		for c := range u {
			u[c] = float64(listed[row*dim+c])
		}
		coordinates.Append(u)
		noise := p.noiseAt(u) / l.Counts.at(row, 1)
		if standardError := l.Errors.at(row, 0); standardError > 0 {
			noise += square(standardError)
		}
		p.localRows, data.Values, data.Noise = append(p.localRows, row), append(data.Values, float64(residual)), append(data.Noise, noise)
	}
	data.Coordinates = p.Warp(coordinates)
	p.posterior, p.coarse = &posterior{weights: l.GlobalWeights}, new(posterior)
	p.local, err = local.New(ctx, l.Kernel, widths, data)
	first := Runs{Coordinates: cells(rows.Matrix(p.Coordinates).Slice(0, coarseRuns)), Observed: cells(rows.New(coarseRuns, 1))}
	return cmp.Or(err, p.posterior.place(&p.Runs, p.Covariance, widths), p.coarse.conditionWithJitter(ctx, &first, p.Covariance, widths, nil))
}

// forecastLocally predicts a process of many runs from so many neighbours. With
// none it is the global part, whose variance is unknown.
func (p *predictor) forecastLocally(ctx context.Context, coordinates rows.Matrix, neighbours int, without []int, gradient bool) (f forecast, err error) {
	warped := p.Warp(coordinates)
	f.tested = p.noises(coordinates)
	if f.means, err = p.posterior.manyMeans(ctx, warped); err != nil || neighbours == 0 {
		return f, err
	}
	near, err := p.local.Predict(ctx, local.Query{At: warped, Neighbours: neighbours, Without: without, Gradient: gradient})
	if err != nil {
		return f, err
	}
	_, f.untested, err = p.coarse.moments(ctx, coordinates)
	for i, own := range near {
		f.untested[i] = square(max(math.Sqrt(max(f.untested[i]-f.tested[i], 0))-p.Local.Reach, 0)) + p.Local.Between.at(own.Distance)
		f.means[i], f.tested[i] = f.means[i]+own.Mean, own.Scale*(own.Variance+f.tested[i])
		f.localGradients = append(f.localGradients, own.Gradient)
	}
	return f, err
}

// check reports what would keep the local part of a process from predicting.
func (l *Local) check(p *Process, in *Inputs, listed packed) error {
	n := len(l.Residuals)
	unlike := func(other packed) bool { return len(other) != 0 && len(other) != n }
	switch {
	case len(listed) != n*in.Scaling.Dim() || unlike(l.Errors) || unlike(l.Counts) || len(l.GlobalWeights) != p.count() || p.count() != p.Observed.Rows:
		return errors.New("the lists of its local part differ in length")
	case l.Neighbours < 1 || l.Neighbours > 1024 || p.Observed.Rows < coarseRuns || len(p.Slopes) > 0 || l.Kernel.Theta == nil:
		return errors.New("its local part is out of range")
	}
	_, err := gp.NewKernel(l.Kernel, in.Scaling.Widths())
	return err
}
