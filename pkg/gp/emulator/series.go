package emulator

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// SeriesData is what the runs say about a series or a field: an output that is a
// list of values. A run that lacks any of them is not used.
type SeriesData struct {
	Name   string
	Values []Output
}

// Series emulates a list of values through a basis. The transform of value j is
//
//	Mean[j] + Σₖ Basis[k][j]·(component k) + what the basis leaves
//
// where the components are independent processes.
type Series struct {
	Name      string    `json:"name"`
	Columns   []string  `json:"columns"`
	Transform Transform `json:"transform"`
	Mean      []float64 `json:"mean"`
	Basis     cells     `json:"basis"`
	// Truncation is the root mean square of what the basis leaves of each value.
	Truncation []float64  `json:"truncation"`
	Components []*Process `json:"components"`
	Spread

	accuracy accuracy
	// parts holds the summaries of the components.
	parts []Summary
}

// A value that varies by less than slightSpread of the others counts as if it did.
const slightSpread = 0.03

// mostComponents bounds the basis of a series.
const mostComponents = 64

// decomposition is a series in its principal components.
type decomposition struct {
	SeriesData
	transform Transform
	runs      []int // the rows that have every value
	// standardised has a row for each of those runs, which holds (z − mean)/scale
	// for the transform z of each value.
	standardised linalg.Matrix
	mean, scale  []float64
	// basis has an orthonormal row, and scores a column, for each component.
	basis, scores linalg.Matrix
	// left holds the sum of the variances that so many components leave.
	left []float64
	// first is the subject of the first component.
	first int
}

// decompose finds the principal components of a series. Each value counts by its
// own spread, unless that is slight beside the others'.
func decompose(series SeriesData, transform Transform) *decomposition {
	d := &decomposition{SeriesData: series, transform: transform}
	for run := range series.Values[0].Values {
		if !slices.ContainsFunc(series.Values, func(o Output) bool { return math.IsNaN(o.Values[run]) }) {
			d.runs = append(d.runs, run)
		}
	}
	n, length := len(d.runs), len(series.Values)
	d.standardised, d.mean, d.scale = linalg.New(n, length), make([]float64, length), make([]float64, length)
	for j, o := range series.Values {
		column := lists.Pick(o.Values, d.runs)
		for i, y := range column {
			column[i], _ = transform.apply(y)
		}
		// Offsets from the first value make the mean of a constant exact.
		first := column[0]
		simd.AddConst(column, -first, column)
		offset := stat.Mean(column, nil)
		simd.AddConst(column, -offset, column)
		d.mean[j], d.scale[j] = first+offset, rootMeanSquare(column)
		for i, z := range column {
			d.standardised.Set(i, j, z)
		}
	}
	simd.Max(d.scale, d.scale, slices.Repeat([]float64{max(slightSpread*rootMeanSquare(d.scale), 1e-300)}, length))
	total := 0.0
	for i := range n {
		row := d.standardised.Row(i)
		simd.Div(row, row, d.scale)
		total += simd.Dot(row, row) / float64(n)
	}
	d.findBasis()
	d.scores, d.left = linalg.New(n, d.basis.Rows), []float64{total}
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, d.standardised, d.basis, 0, d.scores)
	for k := range d.basis.Rows {
		d.left = append(d.left, max(d.left[k]-square(rootMeanSquare(d.score(k))), 0))
	}
	return d
}

// findBasis takes the leading eigenvectors from the products of some runs with each other.
// A series that never varies gets one component, which is zero.
func (d *decomposition) findBasis() {
	const mostRuns, rounding = 600, 1e-12
	picked := lists.Sample(len(d.runs), mostRuns)
	n := len(picked)
	sample, vectors, values := linalg.New(n, len(d.mean)), linalg.New(n, n), make([]float64, n)
	for i, run := range picked {
		copy(sample.Row(i), d.standardised.Row(run))
	}
	linalg.Syrk(linalg.NoTrans, 1, sample, 0, vectors)
	count, err := 0, linalg.Eigen(context.Background(), values, vectors, vectors)
	for err == nil && count < min(n, mostComponents) && values[n-1-count] > rounding*values[n-1] {
		count++
	}
	d.basis = linalg.New(max(count, 1), len(d.mean))
	for k := range count {
		linalg.Gemv(linalg.Trans, 1/math.Sqrt(values[n-1-k]), sample, vectors.Row(n-1-k), 0, d.basis.Row(k))
	}
}

func (d *decomposition) score(component int) []float64 {
	score := make([]float64, len(d.runs))
	for i := range score {
		score[i] = d.scores.At(i, component)
	}
	return score
}

// output returns a component as an output of its own. It has the derivatives that every value has.
func (d *decomposition) output(component int) Output {
	o := Output{Name: d.Name, Values: slices.Repeat([]float64{math.NaN()}, len(d.Values[0].Values))}
	for i, run := range d.runs {
		o.Values[run] = d.scores.At(i, component)
	}
	if slices.ContainsFunc(d.Values, func(value Output) bool { return value.Gradients.Rows == 0 }) {
		return o
	}
	o.Gradients = rows.New(len(o.Values), d.Values[0].Gradients.Cols)
	for run, score := range o.Values {
		if math.IsNaN(score) {
			simd.AddConst(o.Gradients.Row(run), score, o.Gradients.Row(run))
		}
	}
	for j, value := range d.Values {
		for _, run := range d.runs {
			_, slope := d.transform.apply(value.Values[run])
			simd.Axpy(o.Gradients.Row(run), slope*d.basis.At(component, j)/d.scale[j], value.Gradients.Row(run))
		}
	}
	return o
}

// needs reports whether a series gains by one more component than those that have
// some relative errors. It does not once the basis leaves little beside those
// errors, or once the components have stopped being predictable.
func (d *decomposition) needs(errors []float64) bool {
	const little, exact, useless, patience = 0.05, 1e-10, 0.9, 3
	k, missed := len(errors), 0.0
	for j, relative := range errors {
		missed += square(min(relative, 1)) * (d.left[j] - d.left[j+1])
	}
	if k >= patience && slices.Min(errors[k-patience:]) > useless {
		return false
	}
	return k < d.basis.Rows && d.left[k] > max(little*missed, exact*d.left[0])
}

// series returns the emulator that some first components make, before calibration.
func (d *decomposition) series(components []*Process, parts []Summary) *Series {
	count, length := len(components), len(d.mean)
	s := &Series{
		Name: d.Name, Transform: d.transform, Mean: d.mean, Basis: cells(rows.New(count, length)), Truncation: make([]float64, length),
		Components: components, Spread: Spread{priorDegrees + float64(len(d.runs)-1), 1}, parts: parts,
	}
	for _, o := range d.Values {
		s.Columns = append(s.Columns, o.Name)
	}
	left := make([]float64, length)
	for i := range d.runs {
		copy(left, d.standardised.Row(i))
		for k := range count {
			simd.Axpy(left, -d.scores.At(i, k), d.basis.Row(k))
		}
		simd.MulAdd(s.Truncation, left, left, s.Truncation)
	}
	for j, squares := range s.Truncation {
		s.Truncation[j] = d.scale[j] * math.Sqrt(squares/float64(len(d.runs)))
	}
	for k := range count {
		simd.Mul(s.Basis.row(k), d.basis.Row(k), d.scale)
	}
	return s
}

// combine turns the predictions of the components at n points into those of the values.
func (s *Series) combine(scores []Prediction, n int) []Prediction {
	values, sd, quantile := make([]Prediction, len(s.Columns)), s.sd(), s.quantile()
	for j := range values {
		v := Prediction{Mean: slices.Repeat(s.Mean[j:j+1], n), SD: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n)}
		variances := slices.Repeat([]float64{square(s.Truncation[j])}, n)
		for k, score := range scores {
			weight := s.Basis.at(k, j)
			simd.Axpy(v.Mean, weight, score.Mean)
			simd.AddSquaredDiff(variances, weight*weight, score.SD, 0)
			if k == 0 {
				v.Gradient = rows.New(score.Gradient.Rows, score.Gradient.Cols)
			}
			simd.Axpy(v.Gradient.Data, weight, score.Gradient.Data)
		}
		for i, z := range v.Mean {
			spread := s.Calibration * math.Sqrt(variances[i]) / sd
			mean, slope := s.Transform.invert(z)
			v.Mean[i], v.SD[i] = mean, sd*spread*slope
			v.Lower[i], _ = s.Transform.invert(z - quantile*spread)
			v.Upper[i], _ = s.Transform.invert(z + quantile*spread)
			if v.Gradient.Rows > 0 {
				simd.Scale(v.Gradient.Row(i), slope, v.Gradient.Row(i))
			}
		}
		values[j] = v
	}
	return values
}

// check reports what would keep a series from predicting.
func (s *Series) check() error {
	n := len(s.Columns)
	if len(s.Mean) != n || len(s.Truncation) != n || len(s.Components) == 0 || s.Basis.Rows != len(s.Components) || s.Basis.Cols != n || slices.Contains(s.Components, nil) {
		return errors.New("its lists differ in length")
	}
	if s.Degrees <= 2 || s.Calibration < 0 || s.Transform != Identity && s.Transform != Log {
		return errors.New("its degrees, calibration or transform are out of range")
	}
	return nil
}
