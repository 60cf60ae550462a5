package emulator

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// SeriesSummary says how well the values of a series are predicted.
type SeriesSummary struct {
	Length     int      `json:"length" doc:"The number of values."`
	Components int      `json:"components" doc:"The principal components that are emulated."`
	Truncation float64  `json:"truncation" doc:"The error that the components would leave if they were known exactly. It is part of error, and of the intervals."`
	Worst      string   `json:"worst,omitempty" doc:"The value that is predicted worst."`
	WorstError *float64 `json:"worst_error,omitempty" doc:"Its error over its own standard deviation, or over 3% of the values' typical one if that is more."`

	// SD and RMSE hold the standard deviation of each value, and its error on the runs left out.
	SD   []float64 `json:"-"`
	RMSE []float64 `json:"-"`
	// Curves holds a few runs left out, from the best predicted to the worst.
	Curves []Curve `json:"-"`
}

// Curve is the values of one run of a series, and their prediction from the other runs.
type Curve struct {
	Row      int
	Observed []float64
	LeftOut  Prediction
}

func (p *Prediction) append(from Prediction, i int) {
	p.Mean, p.SD = append(p.Mean, from.Mean[i]), append(p.SD, from.SD[i])
	p.Lower, p.Upper = append(p.Lower, from.Lower[i]), append(p.Upper, from.Upper[i])
}

// leftOut returns some rows of the data that every component left out, and their scores.
func (s *Series) leftOut() (tested []int, scores []Prediction) {
	const mostCells = 2_000_000
	tested = slices.DeleteFunc(slices.Clone(s.parts[0].Rows), func(row int) bool {
		return slices.ContainsFunc(s.parts, func(part Summary) bool {
			_, found := slices.BinarySearch(part.Rows, row)
			return !found
		})
	})
	tested, scores = lists.Pick(tested, lists.Sample(len(tested), mostCells/len(s.Columns))), make([]Prediction, len(s.parts))
	for k, part := range s.parts {
		for _, row := range tested {
			i, _ := slices.BinarySearch(part.Rows, row)
			scores[k].append(part.LeftOut, i)
		}
	}
	return tested, scores
}

// calibrate widens the intervals of a series, if they hold too few of the values left out.
func (d *decomposition) calibrate(s *Series, tested []int, values []Prediction) {
	var needed []float64
	for j, v := range values {
		for i, row := range tested {
			z, _ := d.transform.apply(d.Values[j].Values[row])
			lower, _ := d.transform.apply(v.Lower[i])
			upper, _ := d.transform.apply(v.Upper[i])
			if upper > lower {
				needed = append(needed, math.Abs(2*z-lower-upper)/(upper-lower))
			}
		}
	}
	if len(needed) > 0 {
		s.Calibration = max(choose.Ranked(needed, int(Level*float64(len(needed)))), 1)
	}
}

// assess joins the accuracies of the components of a series whose values have some spread.
func (s *Series) assess(spread float64) accuracy {
	a, left := s.Components[0].accuracy, square(rootMeanSquare(s.Truncation)/spread)
	a.sd, a.leftOut, a.stated, a.fresh, a.missed = spread, left, left, left, left
	for k, p := range s.Components {
		own := p.accuracy
		share := square(own.sd * rootMeanSquare(s.Basis.row(k)) / spread)
		a.leftOut, a.stated = a.leftOut+share*square(own.leftOut), a.stated+share*square(own.stated)
		a.fresh, a.missed = a.fresh+share*own.fresh, a.missed+share*own.missed
	}
	a.leftOut, a.stated = math.Sqrt(a.leftOut), math.Sqrt(a.stated)
	return a
}

// summarise calibrates a series and describes it.
func (d *decomposition) summarise(s *Series) Summary {
	first := s.parts[0]
	series := &SeriesSummary{Length: len(s.Columns), Components: len(s.Components)}
	summary := Summary{
		Name: s.Name, Runs: first.Runs, Derivatives: first.Derivatives, Kernel: first.Kernel, Transform: s.Transform, Calibration: 1,
		Approximation: first.Approximation, DependentInputs: first.DependentInputs, Series: series, Trials: []TrialSummary{}, Notes: first.dataNotes,
	}
	for _, input := range first.Inputs {
		summary.Inputs = append(summary.Inputs, InputSummary{Name: input.Name})
	}
	for k, part := range s.parts {
		summary.Noise = math.Hypot(summary.Noise, part.Noise*rootMeanSquare(s.Basis.row(k)))
	}
	spreads := make([]float64, len(s.Columns))
	for j, o := range d.Values {
		values := lists.Pick(o.Values, d.runs)
		series.SD = append(series.SD, stat.PopStdDev(values, nil))
		for i, y := range values {
			values[i], _ = d.transform.apply(y)
		}
		spreads[j] = stat.PopStdDev(values, nil)
	}
	spread := cmp.Or(rootMeanSquare(spreads), 1)
	series.Truncation = rootMeanSquare(s.Truncation) / spread
	s.accuracy = s.assess(spread)
	tested, scores := s.leftOut()
	if len(tested) == 0 {
		return summary
	}
	raw := s.combine(scores, len(tested))
	d.calibrate(s, tested, raw)
	values := s.combine(scores, len(tested))
	summary.Calibration, summary.RawCoverage, summary.Coverage = s.Calibration, new(d.coverage(tested, raw)), new(d.coverage(tested, values))
	d.addLeftOut(&summary, tested, values)

	sd, untested := cmp.Or(rootMeanSquare(series.SD), 1), max(square(s.accuracy.stated)-square(s.accuracy.leftOut), 0)
	summary.LeftOutError = new(rootMeanSquare(series.RMSE) / sd)
	summary.Error = new(math.Sqrt(square(*summary.LeftOutError) + untested))
	summary.RMSE = new(*summary.Error * sd)
	relative := make([]float64, len(s.Columns))
	for j, rmse := range series.RMSE {
		relative[j] = math.Sqrt(square(rmse/max(series.SD[j], slightSpread*sd)) + untested)
	}
	worst := floats.MaxIdx(relative)
	series.Worst, series.WorstError = s.Columns[worst], &relative[worst]
	if *summary.LeftOutError > poorError {
		summary.Notes = append(slices.Clip(summary.Notes), poorNote(s.Name, *summary.Error))
	}
	if missing := len(d.Values[0].Values) - len(d.runs); missing > 0 {
		summary.Notes = append(slices.Clip(summary.Notes), fmt.Sprintf("The runs that lack any value of %s were not used for it: %d of %d.", s.Name, missing, missing+len(d.runs)))
	}
	return summary
}

// coverage returns the share of the values in some rows that their intervals hold.
func (d *decomposition) coverage(tested []int, values []Prediction) (share float64) {
	for j, v := range values {
		for i, row := range tested {
			const rounding = 1e-12
			if y := d.Values[j].Values[row]; max(v.Lower[i]-y, y-v.Upper[i]) <= rounding*math.Abs(y) {
				share++
			}
		}
	}
	return share / float64(len(values)*len(tested))
}

// addLeftOut gives a summary the error of each value, a few curves, and a sample
// of the values left out.
func (d *decomposition) addLeftOut(summary *Summary, tested []int, values []Prediction) {
	const curves, sampled = 6, 2000
	series, byRun, misses := summary.Series, make([]float64, len(tested)), make([]float64, len(tested))
	for j, v := range values {
		simd.Sub(misses, lists.Pick(d.Values[j].Values, tested), v.Mean)
		simd.MulAdd(byRun, misses, misses, byRun)
		series.RMSE = append(series.RMSE, rootMeanSquare(misses))
	}
	order := lists.UpTo(len(tested))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(byRun[a], byRun[b]) })
	for c, shown := 0, min(curves, len(tested)); c < shown; c++ {
		i := order[c*(len(order)-1)/max(shown-1, 1)]
		curve := Curve{Row: tested[i]}
		for j, v := range values {
			curve.Observed = append(curve.Observed, d.Values[j].Values[curve.Row])
			curve.LeftOut.append(v, i)
		}
		series.Curves = append(series.Curves, curve)
	}
	for _, cell := range lists.Sample(len(tested)*len(values), sampled) {
		i, j := cell/len(values), cell%len(values)
		summary.Rows, summary.Observed = append(summary.Rows, tested[i]), append(summary.Observed, d.Values[j].Values[tested[i]])
		summary.LeftOut.append(values[j], i)
	}
}

// surface returns the mean of a series, on the scale on which it was fitted. Its
// parts are the components, turned so that they add in squares as the values do.
func (e *Emulator) surface(ctx context.Context, s *Series) (surface, error) {
	count := len(s.Components)
	predictors, f := make([]*predictor, count), surface{inputs: e.Inputs, accuracy: s.accuracy}
	err := e.each(ctx, s.Components, func(k int, p *predictor) error {
		predictors[k], f.cost = p, f.cost+len(p.posterior.y)
		return nil
	})
	turn, squares := linalg.New(count, count), make([]float64, count)
	linalg.Syrk(linalg.NoTrans, 1/float64(s.Basis.Cols), linalg.View(count, s.Basis.Cols, s.Basis.Data), 0, turn)
	err = cmp.Or(err, linalg.Eigen(ctx, squares, turn, turn))
	for k, square := range squares {
		simd.Scale(turn.Row(k), math.Sqrt(max(square, 0)), turn.Row(k))
	}
	f.parts = func(points rows.Matrix) linalg.Matrix {
		scores, parts := linalg.New(count, points.Rows), linalg.New(count, points.Rows)
		for k, p := range predictors {
			copy(scores.Row(k), p.means(ctx, points))
		}
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, turn, scores, 0, parts)
		return parts
	}
	return f, err
}
