package sensitivity

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// estimator finds one output's indices from blocks of runs. Block b is judged
// by the surrogate of foldOf(b).
type estimator struct {
	*surrogate
	layout        Layout
	units, values rows.Matrix

	folds       [folds]moments
	projections projections
}

func (e *estimator) width() int { return e.layout.width(e.units.Cols) }

func (e *estimator) prepare(ctx context.Context, seed int64) error {
	e.projections = newProjections(e.units.Rows, e.units.Cols, e.loadings.Rows)
	return parallel.For(ctx, folds, 1, func(_, fold, _ int) {
		e.folds[fold] = moments{first: make([][]float64, e.units.Cols), total: make([][]float64, e.units.Cols)}
		if e.loadings.Rows > 0 {
			e.folds[fold] = e.moments(fold, e.units.Cols, int64(random.New(seed, "moments", fold)))
			own := slices.DeleteFunc(lists.UpTo(e.units.Rows), func(run int) bool { return foldOf(run/e.width()) != fold })
			e.project(e.projections, fold, e.units, own, random.New(seed, "projections", fold))
		}
	})
}

// A tally estimates a quantity as the mean over folds of the surrogate's part,
// plus the mean over blocks of what the residuals add.
type tally struct {
	folds  [folds]float64
	blocks []float64
}

func (t tally) value() float64 { return stat.Mean(t.folds[:], nil) + stat.Mean(t.blocks, nil) }

// plus returns t + scale·u.
func (t tally) plus(scale float64, u tally) tally {
	floats.AddScaled(t.folds[:], scale, u.folds[:])
	t.blocks = floats.AddScaledTo(make([]float64, len(u.blocks)), t.blocks, scale, u.blocks)
	return t
}

// margin is the half-width of the 95% interval.
func (t tally) margin() float64 {
	n := float64(len(t.blocks))
	if n < 2 {
		return math.Inf(1)
	}
	const reach = 2.365 // Student's t for the folds, and a margin for the blocks' heavy tails
	return reach * math.Sqrt(stat.Variance(t.folds[:], nil)/folds+stat.Variance(t.blocks, nil)/n)
}

// over returns a share of the variance, with its interval by the delta method.
func (t tally) over(variance tally) Estimate {
	whole := variance.value()
	share := t.value() / whole
	// The margin squares variances, which in the output's own units could leave the range of float64.
	margin := tally{blocks: make([]float64, len(t.blocks))}.plus(1/whole, t.plus(-share, variance)).margin()
	return Estimate{Value: min(max(share, 0), 1), Lower: min(max(share-margin, 0), 1), Upper: max(min(share+margin, 1), 0)}
}

// tallies is all that is estimated of one column. Each adds up over columns.
type tallies struct {
	variance, chance tally
	// unexplained is the variance of what the surrogate leaves of the mean output.
	unexplained  tally
	first, total []tally
}

func (t *tallies) add(u tallies) {
	if t.first == nil {
		*t = tallies{u.variance, u.chance, u.unexplained, slices.Clone(u.first), slices.Clone(u.total)}
		return
	}
	t.variance, t.chance, t.unexplained = t.variance.plus(1, u.variance), t.chance.plus(1, u.chance), t.unexplained.plus(1, u.unexplained)
	for j := range t.first {
		t.first[j], t.total[j] = t.first[j].plus(1, u.first[j]), t.total[j].plus(1, u.total[j])
	}
}

func (e *estimator) output(ctx context.Context) (o Output, err error) {
	const largest = 1e150 // sums of squares overflow soon after
	if slices.ContainsFunc(e.values.Data, func(y float64) bool { return math.Abs(y) > largest }) {
		return o, errors.New("an output is too large for its variance to be computed; study its logarithm instead")
	}
	var sum tallies
	for column := range e.values.Cols {
		if err := ctx.Err(); err != nil {
			return o, err
		}
		t, mean := e.column(column)
		findings := e.findings(t)
		findings.Mean = mean
		o.Columns = append(o.Columns, findings)
		sum.add(t)
	}
	if o.Findings = e.findings(sum); o.Inputs != nil {
		o.Unexplained = sum.unexplained.plus(1, sum.chance).over(sum.variance).Value
	}
	o.Mean = o.Columns[0].Mean
	return o, nil
}

func (e *estimator) findings(t tallies) (f Findings) {
	if !(t.variance.value() > 0) {
		return f
	}
	if f.SD = math.Sqrt(t.variance.value()); e.layout.Repeat {
		f.Chance = new(t.chance.over(t.variance))
	}
	left := t.unexplained.over(t.variance)
	for j := range t.first {
		first, total := t.first[j].over(t.variance), t.total[j].over(t.variance)
		if !e.layout.Radial {
			// Anything from none to all of what the surrogate leaves may involve the
			// parameter. The guess is that it acts like a product of three factors.
			total.Upper = max(total.Upper, t.total[j].plus(1, t.unexplained).over(t.variance).Upper)
			explained := min(total.Value/max(1-left.Value, 1e-9), 1)
			rest := 1 - explained
			total.Value = min(total.Value+left.Value*(1-rest*rest*rest), total.Upper)
		}
		// No first-order index exceeds its total one.
		total.Value, total.Lower, total.Upper = max(total.Value, first.Value), max(total.Lower, first.Lower), max(total.Upper, first.Value)
		f.Inputs = append(f.Inputs, Indices{first, total})
	}
	return f
}

// column tallies one column. With r the residual and P the projection on to the
// terms that an index counts, its numerator is |Pg|² + 2·⟨Pg, r⟩ + |Pr|².
func (e *estimator) column(column int) (t tallies, mean Estimate) {
	dim, width, loading := e.units.Cols, e.width(), e.loadings.Column(column)
	combine := func(m rows.Matrix) []float64 {
		values := make([]float64, m.Rows)
		for i := range values {
			values[i] = floats.Dot(m.Row(i), loading)
		}
		return values
	}
	fitted, residuals := combine(e.projections.value), e.values.Column(column)
	for i, y := range residuals {
		if residuals[i] = y - e.centre[column] - fitted[i]; math.IsNaN(y) {
			residuals[i] = 0 // a failed run counts as its prediction
		}
	}
	level := tally{blocks: e.blockMeans(residuals, slices.Repeat([]float64{1}, len(residuals)), 1)}
	floats.AddConst(-stat.Mean(residuals, nil), residuals)
	for fold, m := range e.folds {
		level.folds[fold], t.variance.folds[fold] = e.centre[column]+floats.Dot(m.mean, loading), quadratic(m.variance, loading)
	}
	for i := range fitted {
		fitted[i] += e.centre[column] - level.folds[foldOf(i/width)]
	}
	t.unexplained.blocks, t.chance.blocks = e.blockMeans(residuals, residuals, 1), make([]float64, len(level.blocks))
	t.variance.blocks = floats.AddTo(make([]float64, len(level.blocks)), t.unexplained.blocks, e.blockMeans(fitted, residuals, 2))
	for b := 0; e.layout.Repeat && b < len(level.blocks); b++ {
		first, again := residuals[b*width], residuals[b*width+1]
		t.chance.blocks[b], t.unexplained.blocks[b] = square(first-again)/2, first*again
	}
	t.first, t.total = make([]tally, dim), make([]tally, dim)
	for j := range dim {
		first, total := &t.first[j], &t.total[j]
		for fold, m := range e.folds {
			first.folds[fold], total.folds[fold] = quadratic(m.first[j], loading), quadratic(m.total[j], loading)
		}
		first.blocks, total.blocks = e.blockMeans(combine(e.projections.first[j]), residuals, 2), e.blockMeans(combine(e.projections.total[j]), residuals, 2)
		e.addMainEffect(first.blocks, j, residuals)
		for b := 0; e.layout.Radial && b < len(total.blocks); b++ {
			block := residuals[b*width:][:width]
			base, again, moved := block[0], block[width-dim-1], block[width-dim+j]
			total.blocks[b] += (base - moved) * (again - moved) / 2
			if e.layout.Repeat { // the chance in moved is counted twice
				total.blocks[b] -= t.chance.blocks[b] / 2
			}
		}
	}
	value, margin := level.value(), level.margin()
	if math.IsInf(margin, 1) { // which JSON cannot hold
		margin = math.MaxFloat32
	}
	return t, Estimate{Value: value, Lower: value - margin, Upper: value + margin}
}

// blockMeans returns the mean of scale·x·y in each block.
func (e *estimator) blockMeans(x, y []float64, scale float64) []float64 {
	width := e.width()
	means := make([]float64, len(x)/width)
	for b := range means {
		means[b] = scale * floats.Dot(x[b*width:][:width], y[b*width:][:width]) / float64(width)
	}
	return means
}

// addMainEffect adds the variance of the residuals' mean given one parameter:
// the sum of its squared cosine coefficients, less what sampling adds to each.
func (e *estimator) addMainEffect(blocks []float64, j int, residuals []float64) {
	n := float64(len(blocks))
	harmonics := min(int(math.Cbrt(n)), 16)
	twice, wave, last := e.units.Column(j), make([]float64, len(residuals)), slices.Repeat([]float64{1}, len(residuals))
	for i, u := range twice {
		wave[i] = math.Cos(math.Pi * u)
		twice[i] = 2 * wave[i]
	}
	for k := 0; k < harmonics && n > 1; k++ {
		terms := e.blockMeans(wave, residuals, math.Sqrt2)
		coefficient, variance := stat.MeanVariance(terms, nil)
		floats.AddScaled(blocks, 2*coefficient, terms)
		floats.AddConst(-square(coefficient)-variance/n, blocks)
		for i := range wave {
			wave[i], last[i] = twice[i]*wave[i]-last[i], wave[i]
		}
	}
}
