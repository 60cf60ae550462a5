package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

// link is a scale on which an output is emulated.
type link struct{ forward, inverse func(float64) float64 }

var (
	plainLink = link{func(y float64) float64 { return y }, func(v float64) float64 { return v }}
	logLink   = link{math.Log, math.Exp}
	// rootLink evens out the noise of counts. Its inverse keeps a slope at and below 0.
	rootLink = link{func(y float64) float64 { return math.Sqrt(max(y, 0)) }, func(v float64) float64 { return square(v+math.Hypot(v, 1e-5)) / 4 }}
)

// emulation is the likelihood of emulated outputs, averaged over the emulator's
// error. The outputs, on their links' scales, are mean + Σ uₖ·basisₖ. The leading
// uₖ have a Gaussian process each, and the others only their spread over the runs.
type emulation struct {
	problem *Problem
	// columns lists the outputs that the likelihood reads, of width in all.
	columns       []int
	width         int
	links         []link
	mean, spreads []float64
	basis         linalg.Matrix
	inputs        standardiser
	// processes is nil if no output varies.
	processes *emulator.Emulator
}

func emulate(ctx context.Context, p *Problem, t training) (surrogate, error) {
	e := &emulation{problem: p, columns: p.columns(), width: t.results.Cols}
	linked := e.link(t.results)
	scores, err := e.decompose(ctx, linked)
	if err != nil {
		return nil, err
	}
	values := ownScales(p.Space, t.points, p.modelled)
	if e.inputs = newStandardiser(values); len(e.inputs.columns) == 0 || scores.Cols == 0 {
		return e, nil
	}
	data, options := emulator.Data{Points: e.inputs.apply(values)}, emulator.Options{Transforms: map[string]emulator.Transform{}}
	var parameters []space.Parameter
	for j := range data.Points.Cols {
		column := data.Points.Column(j)
		parameters = append(parameters, space.Parameter{Name: fmt.Sprint("x", j), Min: new(floats.Min(column)), Max: new(floats.Max(column))})
	}
	const mostProcesses = 10
	for k := range min(scores.Cols, mostProcesses) {
		name := fmt.Sprint("u", k)
		data.Outputs, options.Transforms[name] = append(data.Outputs, emulator.Output{Name: name, Values: scores.Column(k)}), emulator.Identity
	}
	box, err := space.New(parameters, nil)
	if err != nil {
		return nil, err
	}
	inputs, err := emulator.NewInputs(box, "")
	if err != nil {
		return nil, err
	}
	options.Region = inputs.Among(data.Points)
	search := emulator.NewSearch(inputs, data, options)
	if err := search.Finish(ctx); err != nil {
		return nil, err
	}
	e.processes, _, err = search.Result()
	return e, err
}

// link chooses each column's link, and returns the columns on those scales.
func (e *emulation) link(outputs rows.Matrix) rows.Matrix {
	e.links = slices.Repeat([]link{plainLink}, len(e.columns))
	for _, s := range e.problem.Series {
		for _, d := range s.Data {
			column, j := outputs.Column(d.Column), slices.Index(e.columns, d.Column)
			if least := floats.Min(column); s.Family.Positive && least > 0 {
				e.links[j] = logLink
			} else if s.Family.Counts && least >= -1e-6*floats.Max(column) {
				e.links[j] = rootLink
			}
		}
	}
	if len(e.problem.Series) == 0 {
		// A log likelihood falls as a square, and its root leaves the far runs less say.
		top := floats.Max(outputs.Column(e.columns[0])) + 10 + 2*float64(e.problem.Space.Dim())
		e.links[0] = link{func(y float64) float64 { return -math.Sqrt(top - y) }, func(v float64) float64 { return top - square(min(v, 0)) }}
	}
	linked := rows.New(outputs.Rows, len(e.columns))
	for i := range linked.Rows {
		for j, column := range e.columns {
			linked.Row(i)[j] = e.links[j].forward(outputs.At(i, column))
		}
	}
	return linked
}

// decompose finds the principal components, and returns each run's scores.
func (e *emulation) decompose(ctx context.Context, linked rows.Matrix) (scores rows.Matrix, err error) {
	const mostComponents, negligible = 20, 1e-9
	n, scaling := linked.Rows, newStandardiser(linked)
	e.mean = slices.Clone(linked.Row(0))
	standard, values, vectors := scaling.apply(linked), make([]float64, n), linalg.New(n, n)
	if standard.Cols == 0 {
		return scores, nil
	}
	linalg.Syrk(linalg.NoTrans, 1, view(standard), 0, vectors)
	if err := linalg.Eigen(ctx, values, vectors, vectors); err != nil {
		return scores, err
	}
	count := 0
	for count < min(n, mostComponents) && values[n-1-count] > negligible*values[n-1] {
		count++
	}
	scores, e.basis, e.spreads = rows.New(n, count), linalg.New(count, linked.Cols), slices.Repeat([]float64{1 / math.Sqrt(float64(n))}, count)
	direction := make([]float64, standard.Cols)
	for k := range count {
		linalg.Gemv(linalg.Trans, 1, view(standard), vectors.Row(n-1-k), 0, direction)
		for c, j := range scaling.columns {
			e.mean[j] = scaling.means[c]
			e.basis.Set(k, j, direction[c]*scaling.spreads[c])
		}
		for i, score := range vectors.Row(n - 1 - k) {
			scores.Row(i)[k] = score
		}
	}
	return scores, nil
}

// predict returns the outputs on their links' scales, and the deviation of each uₖ.
func (e *emulation) predict(ctx context.Context, points rows.Matrix) (linked, deviations rows.Matrix, err error) {
	linked, deviations = repeated(rows.Of(e.mean), points.Rows), repeated(rows.Of(e.spreads), points.Rows)
	if e.processes == nil {
		return linked, deviations, nil
	}
	predictions, err := e.processes.Predict(ctx, e.inputs.apply(ownScales(e.problem.Space, points, e.problem.modelled)), false)
	for k, u := range predictions {
		linalg.Ger(1, u.Mean, e.basis.Row(k), view(linked))
		for i, sd := range u.SD {
			deviations.Row(i)[k] = sd
		}
	}
	return linked, deviations, err
}

// outputs undoes the links, after adding a step on their scales.
func (e *emulation) outputs(linked rows.Matrix, steps []float64) rows.Matrix {
	outputs := rows.New(linked.Rows, e.width)
	for i := range linked.Rows {
		for j, column := range e.columns {
			v := linked.At(i, j)
			if steps != nil {
				v += steps[j]
			}
			outputs.Row(i)[column] = e.links[j].inverse(v)
		}
	}
	return outputs
}

// evaluate returns the log likelihood at some points, and its blur: how many nats
// the emulator's error takes from its peak.
//
// To first order the error e = Bᵀu moves the data's deviance residuals r by −W·e.
// With S = cov u, A = S^½·B·W²·Bᵀ·S^½ and b = S^½·B·W·r, the mean of the likelihood gains
//
//	½·bᵀ(I + A)⁻¹b − ½·ln det(I + A),
//
// which is exact for normal noise.
func (e *emulation) evaluate(ctx context.Context, points rows.Matrix) (logs, blurs []float64, err error) {
	linked, deviations, err := e.predict(ctx, points)
	if err != nil {
		return nil, nil, err
	}
	p, count, steps := e.problem, deviations.Cols, make([]float64, len(e.columns))
	outputs := e.outputs(linked, nil)
	if logs, blurs = p.logLikelihoods(points, outputs), make([]float64, points.Rows); count == 0 {
		return logs, blurs, nil
	}
	for j := range steps {
		steps[j] = 1e-6*math.Abs(e.basis.At(0, j)) + 1e-9*math.Abs(e.mean[j]) + tiny
	}
	moved := e.outputs(linked, steps)
	if len(p.Series) == 0 {
		const mostGain = 2 // the mean of a lognormal would favour the least known places without end
		for i := range logs {
			blurs[i] = square((moved.At(i, p.LogLikelihood)-logs[i])/steps[0]*e.basis.At(0, 0)*deviations.At(i, 0)) / 2
			logs[i] += min(blurs[i], mostGain)
		}
		return logs, blurs, nil
	}
	centres, weights, pulls := rows.New(points.Rows, len(p.Observed())), rows.New(points.Rows, len(steps)), rows.New(points.Rows, len(steps))
	p.eachTerm(points, moved, func(t *term) { centres.Row(t.point)[t.cell] = t.arguments[Centre] })
	p.eachTerm(points, outputs, func(t *term) {
		j, _ := slices.BinarySearch(e.columns, t.datum.Column)
		_, information := t.series.Family.score(t.datum.Value, t.arguments)
		w := math.Sqrt(information) * (centres.At(t.point, t.cell) - t.arguments[Centre]) / steps[j]
		weights.Row(t.point)[j] += w * w
		pulls.Row(t.point)[j] += w * t.series.Family.residual(t.datum.Value, t.arguments)
	})
	return logs, blurs, parallel.For(ctx, points.Rows, 256, func(_, lo, hi int) {
		scaled, a, b := linalg.New(count, len(steps)), linalg.New(count, count), make([]float64, count)
		for i := lo; i < hi; i++ {
			simd.Sqrt(weights.Row(i), weights.Row(i))
			for k, sd := range deviations.Row(i) {
				simd.Scale(scaled.Row(k), sd, e.basis.Row(k))
				b[k] = simd.Dot(scaled.Row(k), pulls.Row(i))
				simd.Mul(scaled.Row(k), scaled.Row(k), weights.Row(i))
			}
			linalg.Syrk(linalg.NoTrans, 1, scaled, 0, a)
			for k := range count {
				a.Row(k)[k]++
			}
			blurs[i] = linalg.CholeskyBlock(a.Data, count) / 2
			linalg.SolveVec(linalg.NoTrans, a, b)
			logs[i] += simd.Dot(b, b)/2 - blurs[i]
		}
	})
}

func (e *emulation) logLikelihoods(ctx context.Context, points rows.Matrix) ([]float64, error) {
	logs, _, err := e.evaluate(ctx, points)
	return logs, err
}

func (e *emulation) check(ctx context.Context, post *Posterior) error {
	p := e.problem
	points := sampler.Points(p.Space, post.Probits.Pick(lists.Sample(post.Probits.Rows, predictiveDraws(e.width+len(p.Observed())))))
	_, blurs, err := e.evaluate(ctx, points)
	if err != nil {
		return err
	}
	linked, _, err := e.predict(ctx, points)
	if err != nil {
		return err
	}
	mostBlur, blur := 0.5, stat.Mean(blurs, nil)
	if len(p.Series) == 0 { // the error of a log likelihood does not widen the posterior
		mostBlur = 0.1
	}
	if post.Evidence != nil {
		post.Evidence.Error = math.Sqrt(square(post.Evidence.Error) + 2*blur)
	}
	if blur <= mostBlur {
		post.checkResiduals(p, points, e.outputs(linked, nil))
		return nil
	}
	post.Replicates = p.replicate(points, e.outputs(linked, nil), -1)
	post.doubt("The emulator's error is not small beside the noise, so the draws are rough, and likely wider than the data allow. Raise budget.runs.")
	return nil
}
