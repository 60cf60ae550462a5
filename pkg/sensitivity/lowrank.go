package sensitivity

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// lowRank is c + Σ_r Π_j f_rj(x_j), with each factor a penalised spline (Beylkin,
// Garcke and Mohlenkamp 2009). Many formulas are close to a few such products,
// corners and all, which a Gaussian process learns only slowly.
type lowRank struct {
	bases    []*basis
	constant float64
	// factors has a matrix for each parameter, with a row of coefficients for each term.
	factors []rows.Matrix
}

func (m *lowRank) predict(units rows.Matrix) []float64 {
	values, products := make([]float64, units.Rows), make([]float64, m.factors[0].Rows)
	for i := range values {
		for r := range products {
			products[r] = 1
		}
		for j, u := range units.Row(i) {
			at := m.bases[j].at(u)
			for r := range products {
				products[r] *= at.sum(m.factors[j].Row(r), m.bases[j].order)
			}
		}
		values[i] = m.constant + floats.Sum(products)
	}
	return values
}

// shapes has smooth splines, coarse and fine, and broken lines for corners.
var shapes = []shape{{4, 4}, {4, 12}, {2, 12}}

const mostTerms = 5

// lowRankLearner picks the shape and the number of terms on a quarter of the runs.
func lowRankLearner(ctx context.Context, s *space.Space, units rows.Matrix, y []float64) learner {
	const gain = 0.9 // of the error, for another term to be worth its while
	type choice struct {
		shape
		terms   int
		squares float64
	}
	split, choices := 3*len(y)/4, make([]choice, len(shapes))
	parallel.Each(len(shapes), 1, func(_, k, _ int) {
		fit := newAlternation(s, shapes[k], units.Slice(0, split), y[:split])
		choices[k] = choice{shapes[k], 1, math.Inf(1)}
		for terms := 1; terms <= min(mostTerms, choices[k].terms+1); terms++ {
			fit.grow(ctx)
			if squares := square(floats.Distance(fit.predict(units.Slice(split, len(y))), y[split:], 2)); squares < gain*choices[k].squares {
				choices[k].terms, choices[k].squares = terms, squares
			}
		}
	})
	best := slices.MinFunc(choices, func(a, b choice) int { return cmp.Compare(a.squares, b.squares) })
	return func(units rows.Matrix, y []float64) predictor {
		fit := newAlternation(s, best.shape, units, y)
		for range best.terms {
			fit.grow(ctx)
		}
		return fit.predict
	}
}

// alternation fits a [lowRank] by least squares, one parameter's factors at a time.
type alternation struct {
	*lowRank
	y []float64
	// supports, values and roughness have an element for each parameter: its basis
	// at each run, its factors there (a row a run), and the weight of each factor's penalty.
	supports  [][]support
	values    []rows.Matrix
	roughness [][]float64
	// decided counts the coefficients of each factor that the runs decide.
	decided [][]float64
	// between lists each parameter's runs by the first function of their support.
	between [][][]int
	dense   linalg.Matrix
}

func newAlternation(s *space.Space, form shape, units rows.Matrix, y []float64) *alternation {
	dim := units.Cols
	a := &alternation{
		lowRank: &lowRank{factors: make([]rows.Matrix, dim)}, y: y, values: make([]rows.Matrix, dim),
		roughness: make([][]float64, dim), decided: make([][]float64, dim),
	}
	for j := range dim {
		b := newBasis(s, j, form)
		supports, between := make([]support, len(y)), make([][]int, b.size)
		for i := range y {
			supports[i] = b.at(units.At(i, j))
			between[supports[i].first] = append(between[supports[i].first], i)
		}
		a.bases, a.supports, a.between = append(a.bases, b), append(a.supports, supports), append(a.between, between)
	}
	return a
}

// grow adds a constant term, and sweeps until the error settles.
func (a *alternation) grow(ctx context.Context) {
	const mostSweeps, fewestSweeps, settled, firstRoughness = 40, 4, 0.98, 0.1
	for j, b := range a.bases {
		a.factors[j].Append(slices.Repeat([]float64{1}, b.size))
		a.roughness[j], a.decided[j] = append(a.roughness[j], firstRoughness), append(a.decided[j], 0)
		a.evaluate(j)
	}
	for sweep, last := 0, math.Inf(1); sweep < mostSweeps && ctx.Err() == nil; sweep++ {
		squares := a.sweep()
		if sweep >= fewestSweeps && squares > settled*last || squares < 1e-7*float64(len(a.y)) {
			break
		}
		last = squares
	}
}

func (a *alternation) evaluate(j int) {
	if terms := a.factors[j].Rows; a.values[j].Cols != terms {
		a.values[j] = rows.New(len(a.y), terms)
	}
	for r := range a.factors[j].Rows {
		for i := range a.supports[j] {
			a.values[j].Data[i*a.values[j].Cols+r] = a.supports[j][i].sum(a.factors[j].Row(r), a.bases[j].order)
		}
	}
}

// sweep refits each parameter's factors, and returns the sum of squared errors.
func (a *alternation) sweep() (squares float64) {
	dim := len(a.bases)
	before := slices.Repeat([]float64{1}, len(a.values[0].Data))
	after := make([][]float64, dim)
	after[dim-1] = slices.Clone(before)
	for j := dim - 1; j > 0; j-- {
		after[j-1] = floats.MulTo(make([]float64, len(before)), after[j], a.values[j].Data)
	}
	for j := range dim {
		floats.Mul(after[j], before)
		squares = a.refit(j, rows.Matrix{Rows: len(a.y), Cols: a.values[j].Cols, Data: after[j]})
		floats.Mul(before, a.values[j].Data)
	}
	return squares
}

// refit solves for one parameter's factors and the constant, given the product
// of each term's other factors. It then moves each penalty's weight towards the
// greatest evidence, by MacKay's rule: λ = σ²·γ/βᵀPβ, where γ counts the
// penalised coefficients that the runs decide.
func (a *alternation) refit(j int, others rows.Matrix) (squares float64) {
	b, terms := a.bases[j], others.Cols
	size := terms*b.size + 1
	normal, right := a.normalEquations(j, others)
	// Each weight is relative to the size of its term, whose scale is arbitrary.
	scales := make([]float64, terms)
	for r := range terms {
		scales[r] = square(floats.Norm(others.Column(r), 2))/float64(len(a.y)) + 1e-100
		for k := range b.size {
			row := normal.Row(r*b.size + k)[r*b.size:]
			floats.AddScaled(row[:b.size], a.roughness[j][r]*scales[r], b.penalty.Row(k))
			row[k] += 1e-7 * scales[r] // constant factors and the constant are otherwise one
		}
	}
	inverse, ctx := linalg.New(size, size), context.Background()
	if linalg.Cholesky(ctx, normal) != nil || linalg.CholeskyInverse(ctx, inverse, normal) != nil {
		return math.Inf(1)
	}
	linalg.Mirror(inverse)
	linalg.SolveVec(linalg.NoTrans, normal, right)
	linalg.SolveVec(linalg.Trans, normal, right)
	copy(a.factors[j].Data, right)
	a.constant = right[size-1]
	a.evaluate(j)
	for i, y := range a.y {
		squares += square(y - a.constant - floats.Dot(others.Row(i), a.values[j].Row(i)))
	}
	for r := range terms {
		coefficients, decided, rough := a.factors[j].Row(r), float64(b.size-1), 1e-300
		for k, c := range coefficients {
			decided -= a.roughness[j][r] * scales[r] * floats.Dot(b.penalty.Row(k), inverse.Row(r*b.size + k)[r*b.size:][:b.size])
			rough += c * floats.Dot(b.penalty.Row(k), coefficients)
		}
		a.decided[j][r] = max(decided, 0)
		noise := squares / max(float64(len(a.y))-a.degrees(), float64(len(a.y))/10)
		a.roughness[j][r] = min(max(noise*a.decided[j][r]/(max(rough, 1e-300)*scales[r]), 1e-8), 1e6)
	}
	return squares
}

// degrees counts the coefficients that the runs decide, in all factors.
func (a *alternation) degrees() (sum float64) {
	for _, decided := range a.decided {
		sum += floats.Sum(decided)
	}
	return sum
}

// normalEquations returns the lower triangle of XᵀX, and Xᵀy. X is sparse, but the
// runs between two knots have the same columns, and so make a small dense product.
func (a *alternation) normalEquations(j int, others rows.Matrix) (linalg.Matrix, []float64) {
	b := a.bases[j]
	size, used := others.Cols*b.size+1, others.Cols*b.order+1
	normal, right := linalg.New(size, size), make([]float64, size)
	at, products := make([]int, used), linalg.New(used+1, used+1)
	at[used-1] = size - 1
	for first, runs := range a.between[j] {
		if len(runs) == 0 {
			continue
		}
		a.dense.Resize(len(runs), used+1) // the columns in use, the constant's, and y
		for n, i := range runs {
			x, values := a.dense.Row(n), a.supports[j][i].values[:b.order]
			for r, other := range others.Row(i) {
				for k, value := range values {
					x[r*len(values)+k] = other * value
				}
			}
			x[used-1], x[used] = 1, a.y[i]
		}
		linalg.Syrk(linalg.Trans, 1, a.dense, 0, products)
		for p := range used - 1 {
			at[p] = p/b.order*b.size + first + p%b.order
		}
		for p, place := range at {
			right[place] += products.At(used, p)
			row := normal.Row(place)
			for q, product := range products.Row(p)[:p+1] {
				row[at[q]] += product
			}
		}
	}
	return normal, right
}
