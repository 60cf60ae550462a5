package emulator

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Region is the distribution of the points that an emulator is meant for. Its
// stated error, effects and Sobol indices are averages over it. It is either
// even over the parameters' ranges, or a Gaussian copula fitted to some points.
type Region struct {
	space *space.Space
	// quantiles holds each input's unit values in order, or is nil if they are even.
	quantiles [][]float64
	// correlation is that of the inputs' probits, with its inverse and its
	// Cholesky factor. They are nil if the inputs are independent.
	correlation, precision *mat.SymDense
	root                   *mat.TriDense
	// listed, if it has rows, holds the only points there are.
	listed rows.Matrix
}

// Box returns the region that is even over the parameters' ranges.
func (in *Inputs) Box() *Region { return &Region{space: in.space} }

// Among returns the region of some listed points, such as a design's candidates.
func (in *Inputs) Among(points rows.Matrix) *Region {
	const enough = 4096
	g := in.copula(points.Pick(lists.Sample(points.Rows, enough)))
	g.listed = points
	return g
}

// regionOf returns the box, unless the inputs of some runs are strongly
// correlated. A cluster counts as one run, or it would pass for a correlation.
func (in *Inputs) regionOf(points rows.Matrix) *Region {
	var leaders []int
	for _, cluster := range clusters(in.Scaling.Coordinates(points), in.spacing(in.Box(), points.Rows)/2) {
		leaders = append(leaders, cluster[0])
	}
	if g := in.copula(points.Pick(leaders)); g.Dependent() {
		return g
	}
	return in.Box()
}

// Dependent reports whether the inputs vary together.
func (g *Region) Dependent() bool { return g.correlation != nil }

// correlationError returns the half-width of the interval of a fitted
// correlation near zero, or 0 if none was fitted.
func (g *Region) correlationError() float64 {
	if !g.Dependent() {
		return 0
	}
	return 2 / math.Sqrt(float64(len(g.quantiles[0])))
}

// copula fits a region to points. It takes the inputs as dependent if the others
// explain a third of the variance of one, and Bartlett's test rules out chance.
func (in *Inputs) copula(points rows.Matrix) *Region {
	const strong, chance, ridge = 1.0 / 3, 1e-4, 1e-6
	probits := in.space.Unit(points)
	g, n, dim := in.Box(), float64(probits.Rows), probits.Cols
	for j := range dim {
		sorted := slices.Sorted(slices.Values(probits.Column(j)))
		g.quantiles = append(g.quantiles, sorted)
		for i := range probits.Rows {
			probits.Row(i)[j] = g.probit(j, probits.At(i, j))
		}
	}
	if dim < 2 || probits.Rows <= dim+2 {
		return g
	}
	correlation := mat.NewSymDense(dim, nil)
	stat.CorrelationMatrix(correlation, probits.Dense(), nil)
	for i := range dim {
		for j := range i {
			r := correlation.At(i, j) * (1 - ridge)
			if math.IsNaN(r) { // an input never varies
				r = 0
			}
			correlation.SetSym(i, j, r)
		}
	}
	var (
		factor    mat.Cholesky
		precision mat.SymDense
	)
	if !factor.Factorize(correlation) || factor.InverseTo(&precision) != nil {
		return g
	}
	explained, d := 0.0, float64(dim)
	for j := range dim {
		explained = max(explained, 1-1/precision.At(j, j)*(n-1)/(n-d))
	}
	statistic := -(n - 1 - (2*d+5)/6) * factor.LogDet()
	if explained > strong && (distuv.ChiSquared{K: d * (d - 1) / 2}).Survival(statistic) < chance {
		g.correlation, g.precision, g.root = correlation, &precision, new(mat.TriDense)
		factor.LTo(g.root)
	}
	return g
}

// probit returns the normal quantile of the rank of a unit value of an input.
func (g *Region) probit(input int, u float64) float64 {
	sorted := g.quantiles[input]
	below, upTo := sort.SearchFloat64s(sorted, u), sort.SearchFloat64s(sorted, math.Nextafter(u, math.Inf(1)))
	return distuv.UnitNormal.Quantile(float64(below+upTo+1) / float64(2*len(sorted)+2))
}

// sample is some points of a region, with their probits if its inputs are dependent.
type sample struct{ points, probits rows.Matrix }

// replicates is how many independent parts a sample has. Their scatter gives
// the Monte Carlo error of an average.
const replicates = 8

// draw returns two independent samples, each with so many points in each
// replicate. A replicate is the Sobol sequence under a random shift and the
// tent map, which averages smooth functions well (Hickernell, 2002).
func (g *Region) draw(each int) (first, second sample) {
	dim := g.space.Dim()
	sobol, stream := space.Sobol(each, 2*dim), random.New(0, "region", each)
	halves := [2]rows.Matrix{rows.New(replicates*each, dim), rows.New(replicates*each, dim)}
	for replicate := range replicates {
		for c := range 2 * dim {
			shift := stream.Float64()
			for i := range each {
				_, u := math.Modf(sobol.At(i, c) + shift)
				halves[c%2].Row(replicate*each + i)[c/2] = 1 - math.Abs(2*u-1)
			}
		}
	}
	return g.fromUniform(halves[0]), g.fromUniform(halves[1])
}

func (g *Region) fromUniform(uniform rows.Matrix) sample {
	if !g.Dependent() {
		return sample{points: g.atRanks(uniform)}
	}
	for i, u := range uniform.Data {
		uniform.Data[i] = distuv.UnitNormal.Quantile(min(max(u, 1e-9), 1-1e-9))
	}
	probits := rows.New(uniform.Rows, uniform.Cols)
	probits.Dense().Mul(uniform.Dense(), g.root.T())
	return g.fromProbits(probits)
}

func (g *Region) fromProbits(probits rows.Matrix) sample {
	ranks := probits.Clone()
	for i, z := range ranks.Data {
		ranks.Data[i] = distuv.UnitNormal.CDF(z)
	}
	return sample{g.atRanks(ranks), probits}
}

// atRanks returns the points whose inputs have some ranks in [0,1], which it overwrites.
func (g *Region) atRanks(ranks rows.Matrix) rows.Matrix {
	for j, sorted := range g.quantiles {
		for i := range ranks.Rows {
			ranks.Row(i)[j] = sorted[min(int(ranks.At(i, j)*float64(len(sorted))), len(sorted)-1)]
		}
	}
	return g.space.Points(ranks)
}

// points returns n points of the region.
func (g *Region) points(n int) rows.Matrix {
	if g.listed.Rows == 0 {
		first, _ := g.draw((n + replicates - 1) / replicates)
		return first.points.Slice(0, n)
	}
	drawn, stream := make([]int, n), random.New(0, "region")
	for i := range drawn {
		drawn[i] = stream.IntN(g.listed.Rows)
	}
	return g.listed.Pick(drawn)
}

// given returns the points of a sample with one input set to values, which
// repeat if they are too few. The other inputs follow as they do in the region.
func (g *Region) given(s sample, input int, values []float64) rows.Matrix {
	points, column := s.points.Clone(), g.space.Free()[input]
	for i := range points.Rows {
		points.Row(i)[column] = values[i%len(values)]
	}
	if !g.Dependent() {
		return points
	}
	unit, probits := g.space.Unit(points), s.probits.Clone()
	for i := range probits.Rows {
		z := probits.Row(i)
		change := g.probit(input, unit.At(i, input)) - z[input]
		for j := range z {
			z[j] += change * g.correlation.At(input, j)
		}
	}
	points = g.fromProbits(probits).points
	for i := range points.Rows {
		points.Row(i)[column] = values[i%len(values)]
	}
	return points
}

// redrawn returns the points of a sample with one input drawn again, given the
// others. The randomness comes from a second sample.
func (g *Region) redrawn(s, from sample, input int) rows.Matrix {
	if !g.Dependent() {
		return g.given(s, input, from.points.Column(g.space.Free()[input]))
	}
	probits := s.probits.Clone()
	for i := range probits.Rows {
		for j, z := range s.probits.Row(i) {
			probits.Row(i)[input] += (from.probits.At(i, j) - z) * g.precision.At(input, j) / g.precision.At(input, input)
		}
	}
	return g.fromProbits(probits).points
}
