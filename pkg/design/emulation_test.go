package design

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// maximin returns a Latin hypercube whose Σ distance⁻¹⁶ has been annealed, after
// Morris and Mitchell (1995). Of a constrained space it shuffles feasible points.
func maximin(s *space.Space, n int, seed int64) rows.Matrix {
	const swaps = 40_000
	unit, rng := testkit.Must(s.LatinHypercube(context.Background(), n, seed)), rand.New(rand.NewPCG(uint64(seed), 1))
	for i := 0; i < len(unit.Data) && !s.Constrained(); i++ {
		unit.Data[i] = (math.Floor(unit.Data[i]*float64(n)) + 0.5) / float64(n)
	}
	squares, total := rows.New(n, n), 0.0
	energy := func(s float64) float64 { return 1 / square(square(square(s))) }
	for swap := range swaps {
		if swap%1000 == 0 {
			total = 0
			for i := range n {
				for j := range i {
					d := square(floats.Distance(unit.Row(i), unit.Row(j), 2))
					squares.Row(i)[j], squares.Row(j)[i], total = d, d, total+energy(d)
				}
			}
		}
		k, i, j := rng.IntN(unit.Cols), rng.IntN(n), rng.IntN(n)
		a, b, rise := unit.At(i, k), unit.At(j, k), 0.0
		shift := func(l int) float64 { return square(b-unit.At(l, k)) - square(a-unit.At(l, k)) }
		for l := range n {
			if l != i && l != j {
				rise += energy(squares.At(i, l)+shift(l)) + energy(squares.At(j, l)-shift(l)) - energy(squares.At(i, l)) - energy(squares.At(j, l))
			}
		}
		if rise > -0.3*total/float64(n)*math.Pow(0.02, float64(swap)/swaps)*math.Log(rng.Float64()) {
			continue
		}
		if unit.Row(i)[k], unit.Row(j)[k] = b, a; slices.Contains(s.Feasible(s.Points(unit.Pick([]int{i, j}))), false) {
			unit.Row(i)[k], unit.Row(j)[k] = a, b
			continue
		}
		for l := range n {
			if l != i && l != j {
				squares.Row(i)[l] += shift(l)
				squares.Row(j)[l] -= shift(l)
				squares.Row(l)[i], squares.Row(l)[j] = squares.At(i, l), squares.At(j, l)
			}
		}
	}
	return s.Points(unit)
}

// emulationError returns the error, at fresh points, of an emulator of f that
// is fitted at some points.
func emulationError(f function, s *space.Space, points rows.Matrix, derivatives bool) float64 {
	ctx, y := context.Background(), emulator.Output{Name: "y"}
	for i := range points.Rows {
		if y.Values = append(y.Values, f.at(points.Row(i))); derivatives {
			y.Gradients.Append(fd.Gradient(nil, f.at, points.Row(i), &fd.Settings{Formula: fd.Central}))
		}
	}
	search := emulator.NewSearch(testkit.Must(emulator.NewInputs(s, "")), emulator.Data{Points: points, Outputs: []emulator.Output{y}}, emulator.Options{})
	testkit.Must(0, search.Finish(ctx))
	e, _, err := search.Result()
	fresh := s.Points(testkit.Must(s.Uniform(ctx, 1000, -1)))
	misses := testkit.Must(testkit.Must(e, err).Predict(ctx, fresh, false))[0].Mean
	for i := range misses {
		misses[i] -= f.at(fresh.Row(i))
	}
	return floats.Norm(misses, 2)
}

// setting is a way to ask for a design with no kernel.
type setting struct {
	name      string
	criterion Criterion
	// space and candidates are those of the free cube unless set.
	space       func(dim int) *space.Space
	candidates  func(*space.Space) rows.Matrix
	derivatives bool
	// staged makes three stages, and keep puts a third of the runs at random.
	staged, keep bool
}

func (c setting) design(s *space.Space, runs int, seed int64) rows.Matrix {
	ctx, spec, stages := context.Background(), gp.KernelSpec{}, []int{runs}
	place := Placement{Candidates: testkit.Must(Starts(ctx, s, runs)), Box: s}
	switch third := runs / 3; {
	case c.candidates != nil:
		place.Candidates, place.Box = c.candidates(s), nil
	case c.staged:
		stages = []int{runs - 2*third, third, third}
	case c.keep:
		stages, place.Kept = []int{runs - third}, s.Points(testkit.Must(s.Uniform(ctx, third, seed)))
	}
	DefaultKernel(&spec, process(s, kernel(gp.Gaussian, 1)).Scaling, place.Candidates.Slice(0, min(place.Candidates.Rows, 2500)), runs)
	if place.Process = process(s, spec); c.derivatives {
		place.Slopes = lists.UpTo(s.Dim())
	}
	p, sites := place.Problem(stages...)
	p.Criterion, p.UnknownKernel, p.Seed = c.criterion, true, seed
	d := testkit.Must(Choose(ctx, p))
	return sites.Points.Pick(slices.Concat(d.Kept, d.Sites))
}

// logRatio returns the logarithm of the error from c's design over that from a
// maximin Latin hypercube.
func (c setting) logRatio(f function, seed int64) float64 {
	s, runs := cube(f.dim), f.runs
	if c.space != nil {
		s = c.space(f.dim)
	}
	if c.derivatives {
		runs /= 3
	}
	return math.Log(emulationError(f, s, c.design(s, runs, seed), c.derivatives) / emulationError(f, s, maximin(s, runs, seed), c.derivatives))
}

func sobolCandidates(s *space.Space) rows.Matrix { return space.Sobol(4096, s.Dim()) }

// gridCandidates returns up to 4,096 points of a grid, of 5 levels or more.
func gridCandidates(s *space.Space) rows.Matrix {
	points, levels := sobolCandidates(s), math.Max(5, math.Floor(math.Pow(4096, 1/float64(s.Dim()))))
	for i, u := range points.Data {
		points.Data[i] = math.Floor(u*levels) / (levels - 1)
	}
	return points
}

func withAChoice(dim int) *space.Space {
	parameters := slices.Clone(cube(dim).Parameters())
	parameters[0] = space.Parameter{Name: "x1", Choices: []string{"0", "0.3", "0.6", "1"}}
	return testkit.Must(space.New(parameters, nil))
}

// BenchmarkEmulation reports the error of an emulator from each kind of design,
// over that from a maximin Latin hypercube. -benchtime 20x takes 20 seeds.
func BenchmarkEmulation(b *testing.B) {
	for _, c := range []setting{
		{name: "variance", criterion: Variance},
		{name: "projection", criterion: Projection},
		{name: "entropy", criterion: Entropy},
		{name: "derivatives", criterion: Variance, derivatives: true},
		{name: "constraint", criterion: Variance, space: func(dim int) *space.Space { return cube(dim, "x1 + x2 <= 1.2") }},
		{name: "choice", criterion: Variance, space: withAChoice},
		{name: "stages", criterion: Variance, staged: true},
		{name: "keep", criterion: Variance, keep: true},
		{name: "sobol-variance", criterion: Variance, candidates: sobolCandidates},
		{name: "sobol-projection", criterion: Projection, candidates: sobolCandidates},
		{name: "grid-variance", criterion: Variance, candidates: gridCandidates},
		{name: "grid-projection", criterion: Projection, candidates: gridCandidates},
	} {
		for i, functions := range [][]function{tuned, untuned} {
			b.Run(c.name+"/"+[]string{"tuned", "untuned"}[i], func(b *testing.B) {
				logRatios := make([]float64, len(functions))
				for seed := int64(101); b.Loop(); seed++ {
					for j, f := range functions {
						logRatios[j] += c.logRatio(f, seed)
					}
				}
				for j, f := range functions {
					b.ReportMetric(math.Exp(logRatios[j]/float64(b.N)), f.name)
				}
				b.ReportMetric(math.Exp(floats.Sum(logRatios)/float64(b.N*len(functions))), "all")
			})
		}
	}
}
