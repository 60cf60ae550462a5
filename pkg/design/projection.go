package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// softening is the δ of the maximum projection criterion,
//
//	Σ over pairs of points  Π over inputs  1/(d² + δ²),
//
// where d is a pair's distance along an input (Joseph, Gul and Ba, 2015). They
// have δ = 0, which forbids the ties that grids, integers and choices must have.
const softening = 0.1

// projected holds points by column, with each input scaled to a range of 1.
type projected struct {
	gp.Points
	// widths holds the number of coordinates of each input.
	widths []int
}

// project returns the coordinates of some points, scaled by those of the candidates.
func (p Process) project(points, candidates rows.Matrix) projected {
	scaled := projected{gp.ByColumn(p.Scaling.Coordinates(points)), p.Scaling.Widths()}
	first, sample := 0, gp.ByColumn(p.Scaling.Coordinates(candidates))
	for _, width := range scaled.widths {
		extent := diameter(sample, first, width)
		if p.Scaling.Method != gp.Earth && width > 1 {
			extent = 1 // between any two labels
		}
		for range width {
			simd.Scale(scaled.Column(first), 1/extent, scaled.Column(first))
			first++
		}
	}
	return scaled
}

// gaps sets dst to d² + δ² from a point to each of p's, along the input whose
// coordinates start at first.
func (p projected) gaps(dst []float64, from projected, point, first, width int) {
	clear(dst)
	for c := first; c < first+width; c++ {
		simd.AddSquaredDiff(dst, 1, p.Column(c), from.Column(c)[point])
	}
	simd.AddConst(dst, softening*softening, dst)
}

// strip is the most points whose working values stay in the first-level cache.
const strip = 512

// eachStrip calls body with strips of the points, each with its place among them and
// two vectors as long. It uses all cores if so many passes over the points repay that.
func (p projected) eachStrip(passes int, body func(part projected, lo, hi int, u, v []float64)) {
	const entriesPerTask = 1 << 16
	parallel.Each(p.Len(), strip*(1+entriesPerTask/(strip*passes)), func(_, from, to int) {
		work := make([]float64, 2*min(strip, to-from))
		for lo := from; lo < to; lo += strip {
			hi := min(lo+strip, to)
			body(projected{p.Slice(lo, hi), p.widths}, lo, hi, work[:hi-lo], work[hi-lo:2*(hi-lo)])
		}
	})
}

// terms sets dst to the criterion's term for a point and each point, times
// exp(offset + dst). The point's term with itself is 0.
func (p projected) terms(dst []float64, point int, offset float64) {
	const (
		widest      = 600 // of a logarithm, so that a sum of terms is finite
		mostFactors = 64  // in a product of gaps, so that it does not underflow
	)
	p.eachStrip(p.Dim(), func(part projected, lo, hi int, product, gaps []float64) {
		logs, first := dst[lo:hi], 0
		for widths := range slices.Chunk(p.widths, mostFactors) {
			for i, width := range widths {
				if i == 0 {
					part.gaps(product, p, point, first, width)
				} else {
					part.gaps(gaps, p, point, first, width)
					simd.Mul(product, product, gaps)
				}
				first += width
			}
			simd.Log(product, product)
			simd.Sub(logs, logs, product)
		}
		if simd.AddConst(logs, offset, logs); simd.GreatestAbs(logs) > widest {
			for j, x := range logs {
				logs[j] = min(max(x, -widest), widest)
			}
		}
		simd.Exp(logs, logs)
	})
	dst[point] = 0
}

// projection is the [objective] of the maximum projection criterion among
// candidates. No Latin hypercube keeps those from the border, where a point has
// fewest neighbours. So each is weighted by 1/√(its mean term) along each input.
type projection struct {
	projected
	logWeights, sums []float64
	total            float64
	// row holds the terms of the site that changed last, which most often comes straight back.
	row  []float64
	last int
}

func newProjection(list, sample projected) *projection {
	n := list.Len()
	p := &projection{projected: list, logWeights: make([]float64, n), sums: make([]float64, n), row: make([]float64, n), last: -1}
	shares := slices.Repeat([]float64{1 / float64(sample.Len())}, strip)
	list.eachStrip(sample.Len()*list.Dim(), func(part projected, lo, hi int, mean, gaps []float64) {
		first := 0
		for _, width := range list.widths {
			clear(mean)
			for i := range sample.Len() {
				part.gaps(gaps, sample, i, first, width)
				simd.Div(gaps, shares[:len(gaps)], gaps)
				simd.Add(mean, mean, gaps)
			}
			simd.Log(mean, mean)
			simd.Axpy(p.logWeights[lo:hi], -0.5, mean)
			first += width
		}
	})
	return p
}

func (p *projection) add(_, j int)    { p.change(j, 1) }
func (p *projection) remove(_, j int) { p.change(j, -1) }

func (p *projection) change(j int, sign float64) {
	if j != p.last {
		copy(p.row, p.logWeights)
		p.terms(p.row, j, p.logWeights[j])
		p.last = j
	}
	p.total += sign * p.sums[j]
	simd.Axpy(p.sums, sign, p.row)
}

func (p *projection) losses(dst []float64) {
	p.eachStrip(1, func(_ projected, lo, hi int, floor, _ []float64) {
		part := dst[lo:hi]
		clear(floor)
		simd.AddConst(floor, 1e-300, floor)
		simd.AddConst(part, p.total, p.sums[lo:hi])
		simd.Max(part, part, floor)
		simd.Log(part, part)
	})
}

func (p *projection) work() exact.Work { return exact.Work(p.Len() * (10 + 4*p.Dim())) }

// hypercube returns two or more unit points of the box, in a Latin hypercube that has a
// low projection criterion together with some given points. It anneals swaps of
// one coordinate between two points, and refuses those that break a constraint.
func (s *Sites) hypercube(ctx context.Context, given rows.Matrix, size int, seed int64, effort exact.Work) (rows.Matrix, error) {
	const swapsPerCoordinate, hottest, cooling = 100, 0.3, 0.02
	unit, err := s.latinStart(ctx, given, size, seed)
	if err != nil {
		return unit, err
	}
	points := s.Box.Points(unit)
	all := points.Clone()
	all.Extend(given)
	p, terms := s.project(all, points), linalg.New(size, all.Rows)
	typical := math.Log(0.1) * float64(len(p.widths)) // Σ ln(d² + δ²), roughly
	for i := 0; i < size && ctx.Err() == nil; i++ {
		p.terms(terms.Row(i), i, typical)
	}
	firsts := []int{0}
	for i, width := range p.widths {
		firsts = append(firsts, firsts[i]+width)
	}
	ratio, spare, next := make([]float64, all.Rows), make([]float64, all.Rows), linalg.New(2, all.Rows)
	swaps := min(swapsPerCoordinate*size*unit.Cols, int(effort)/(200+5*all.Rows))
	stream, typicalSum := random.New(seed, "hypercube", given.Rows), 0.0
	for swap := 0; swap < swaps && ctx.Err() == nil; swap++ {
		if swap%(10*size) == 0 {
			typicalSum = simd.Sum(terms.Data) / float64(2*size)
		}
		input, i, j := stream.IntN(len(p.widths)), stream.IntN(size), stream.IntN(size-1)
		if j >= i {
			j++
		}
		p.gaps(ratio, p, i, firsts[input], p.widths[input])
		p.gaps(spare, p, j, firsts[input], p.widths[input])
		simd.Div(ratio, ratio, spare)
		ratio[i], ratio[j] = 1, 1
		simd.Mul(next.Row(0), terms.Row(i), ratio)
		simd.Div(next.Row(1), terms.Row(j), ratio)
		rise := simd.Sum(next.Data) - simd.Sum(terms.Row(i)) - simd.Sum(terms.Row(j))
		temperature := typicalSum * hottest * math.Pow(cooling, float64(swap)/float64(swaps))
		if rise > -temperature*math.Log(stream.Float64()) || !s.swapInput(unit, input, i, j) {
			continue
		}
		for c := firsts[input]; c < firsts[input+1]; c++ {
			column := p.Column(c)
			column[i], column[j] = column[j], column[i]
		}
		for r, point := range [2]int{i, j} {
			copy(terms.Row(point), next.Row(r))
			for other := range size {
				terms.Set(other, point, next.At(r, other))
			}
		}
	}
	return unit, ctx.Err()
}

// swapInput swaps an input between two unit points, unless that would break a
// constraint. Latitude and longitude are one input.
func (s *Sites) swapInput(unit rows.Matrix, input, i, j int) bool {
	pair, axes := unit.Pick([]int{i, j}), s.Scaling.Axes
	var leaders []int // the axis that stands for each input
	for k, a := range axes {
		if a.Angle != "longitude" {
			leaders = append(leaders, k)
		}
	}
	for k, a := range axes {
		if k == leaders[input] || a.Angle != "" && axes[leaders[input]].Angle != "" {
			pair.Row(0)[k], pair.Row(1)[k] = pair.At(1, k), pair.At(0, k)
		}
	}
	if s.Box.Constrained() && slices.Contains(s.Box.Feasible(s.Box.Points(pair)), false) {
		return false
	}
	copy(unit.Row(i), pair.Row(0))
	copy(unit.Row(j), pair.Row(1))
	return true
}

// latinStart returns a random Latin hypercube. It cuts each input into a slice
// for every point, given or new, and takes the middles of slices that are empty.
// Under constraints it leaves each value where it was drawn.
func (s *Sites) latinStart(ctx context.Context, given rows.Matrix, size int, seed int64) (rows.Matrix, error) {
	unit, err := s.Box.LatinHypercube(ctx, size, seed+int64(given.Rows)<<32)
	if err != nil || s.Box.Constrained() {
		return unit, err
	}
	total, taken, stream := given.Rows+size, s.Box.Unit(given), random.New(seed, "slices", given.Rows)
	for k, parameter := range s.Box.Free() {
		empty := lists.UpTo(total)
		for _, u := range taken.Column(k) {
			// The points of one level share its cell, so each takes the nearest slice left.
			at, _ := slices.BinarySearch(empty, int(u*float64(total)))
			if at = min(at, len(empty)-1); s.Box.Discrete(parameter) || empty[at] == int(u*float64(total)) {
				empty = slices.Delete(empty, at, at+1)
			}
		}
		for i := range size {
			rank := min(int(unit.At(i, k)*float64(size)), size-1)
			lo, hi := rank*len(empty)/size, (rank+1)*len(empty)/size
			unit.Row(i)[k] = (float64(empty[lo+stream.IntN(hi-lo)]) + 0.5) / float64(total)
		}
	}
	return unit, nil
}
