package sensitivity

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

const (
	// folds is how many parts the runs are cut into. Each is predicted by a fit to the others.
	folds = 8
	// mostFitted bounds the runs that a surrogate learns from.
	mostFitted = 2000
	// mostComponents is how many principal components stand for a series.
	mostComponents = 4
)

// foldOf deals runs to the folds in turn, from a random fold for each round.
// Every eighth Sobol point alone would be a stripe of the box.
func foldOf(run int) int { return (run + int(random.New(0, "folds", run/folds)%folds)) % folds }

// A predictor gives a number at each row of unit coordinates.
type predictor func(units rows.Matrix) []float64

// A learner fits a predictor of one form to some runs.
type learner func(units rows.Matrix, y []float64) predictor

// surrogate stands for an output: centre + Σ component·loadings.
type surrogate struct {
	centre   []float64
	loadings rows.Matrix
	// components has, for each fold, predictors that have not seen its runs.
	components [folds][]predictor
	// unexplained is the share of the variance that those leave.
	unexplained float64
	// costly is set if a prediction takes time in proportion to the runs.
	costly bool
}

// flatSurrogate explains nothing, and takes no time.
func flatSurrogate(values rows.Matrix) *surrogate {
	g := &surrogate{centre: make([]float64, values.Cols)}
	for j := range g.centre {
		if known := slices.DeleteFunc(values.Column(j), math.IsNaN); len(known) > 0 && slices.Min(known) == slices.Max(known) {
			g.centre[j] = known[0] // exactly
		} else if len(known) > 0 {
			g.centre[j], g.unexplained = stat.Mean(known, nil), 1
		}
	}
	return g
}

func fitSurrogate(ctx context.Context, s *space.Space, units, values rows.Matrix) (*surrogate, error) {
	values = values.Slice(0, min(values.Rows, mostFitted))
	known := slices.DeleteFunc(lists.UpTo(values.Rows), func(run int) bool { return math.IsNaN(values.At(run, 0)) })
	g := flatSurrogate(values)
	if g.unexplained == 0 || len(known) < 2*folds {
		return g, nil
	}
	units, values = units.Pick(known), values.Pick(known)
	for i := range values.Rows {
		floats.Sub(values.Row(i), g.centre)
	}
	total := floats.Dot(values.Data, values.Data)
	scores := g.reduce(values)
	for _, y := range scores {
		fitted, err := crossFit(ctx, s, units, y, known)
		if err != nil {
			return nil, err
		}
		for fold, p := range fitted.predictors {
			g.components[fold] = append(g.components[fold], p)
		}
		loading := g.loadings.Row(len(g.components[0]) - 1)
		g.unexplained -= (floats.Dot(y, y) - fitted.squares) * floats.Dot(loading, loading) / total
		g.costly = g.costly || fitted.costly
	}
	return g, nil
}

// reduce sets the loadings, and returns each component's scores, of unit variance.
func (g *surrogate) reduce(centred rows.Matrix) (scores [][]float64) {
	const sampled, negligible = 256, 0.03 // of the first singular value
	some := centred.Pick(lists.Sample(centred.Rows, sampled))
	directions, weights := mat.NewDense(1, 1, []float64{1}), []float64{1}
	if centred.Cols > 1 {
		var svd mat.SVD
		if !svd.Factorize(mat.NewDense(some.Rows, some.Cols, some.Data), mat.SVDThinV) {
			return nil
		}
		directions.Reset()
		svd.VTo(directions)
		weights = svd.Values(nil)
	}
	for k := 0; k < min(len(weights), mostComponents) && weights[k] > negligible*weights[0]; k++ {
		direction, y := mat.Col(nil, k, directions), make([]float64, centred.Rows)
		for i := range y {
			y[i] = floats.Dot(centred.Row(i), direction)
		}
		scale := floats.Norm(y, 2) / math.Sqrt(float64(len(y)))
		floats.Scale(1/scale, y)
		floats.Scale(scale, direction)
		scores = append(scores, y)
		g.loadings.Append(direction)
	}
	return scores
}

// crossFitted is one form of predictor, fitted without each fold in turn.
type crossFitted struct {
	predictors [folds]predictor
	// squares sums the squared errors on the folds left out.
	squares float64
	costly  bool
}

// crossFit returns the form that best predicts the runs left out. runs numbers the rows.
func crossFit(ctx context.Context, s *space.Space, units rows.Matrix, y []float64, runs []int) (crossFitted, error) {
	// exact is an unexplained share that no index would show.
	const exact = 1e-4
	try := func(learn learner) (c crossFitted, err error) {
		var squares [folds]float64
		err = parallel.For(ctx, folds, 1, func(_, fold, _ int) {
			held := slices.DeleteFunc(lists.UpTo(len(y)), func(i int) bool { return foldOf(runs[i]) != fold })
			rest := design.Without(lists.UpTo(len(y)), held)
			c.predictors[fold] = learn(units.Pick(rest), lists.Pick(y, rest))
			squares[fold] = square(floats.Distance(c.predictors[fold](units.Pick(held)), lists.Pick(y, held), 2))
		})
		c.squares = floats.Sum(squares[:])
		return c, err
	}
	best, _ := try(func(rows.Matrix, []float64) predictor {
		return func(units rows.Matrix) []float64 { return make([]float64, units.Rows) }
	})
	lowRank, err := try(lowRankLearner(ctx, s, units, y))
	if lowRank.squares < best.squares {
		best = lowRank
	}
	if err != nil || best.squares < exact*float64(len(y)) {
		return best, err
	}
	learn, err := krigingLearner(ctx, s, units, y)
	if learn == nil {
		return best, err
	}
	kriging, err := try(learn)
	if kriging.costly = true; kriging.squares < best.squares {
		best = kriging
	}
	return best, err
}

func square(x float64) float64 { return x * x }

// predict returns a fold's components at some points, a row a component.
func (g *surrogate) predict(fold int, units rows.Matrix) (values [][]float64) {
	for _, p := range g.components[fold] {
		values = append(values, p(units))
	}
	return values
}
