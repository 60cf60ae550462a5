package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design/exact"
)

// leastGain is the rise in the log-determinant that counts as an improvement.
const leastGain = 1e-9

// swaps scores and makes exchanges between a design and a list of candidates.
// With A the inverse covariance of the design, W the kriging weights of the
// candidates and v their conditional variances, replacing member i by candidate
// j multiplies the determinant by
//
//	Aᵢᵢ·vⱼ + Wᵢⱼ²,
//
// or for blocks by det Aᵢᵢ · det(Vⱼ + Wᵢⱼᵀ Aᵢᵢ⁻¹ Wᵢⱼ).
type swaps struct {
	conditional // with W in place of half
	inverse     linalg.Matrix
	// list holds sites. Those of the design come after the given ones, which
	// stay, and members holds where each is in the list.
	list, members []int
	given         []int
	givenPanel    Panel
	work          exact.Work

	// The last swap has yet to subtract Σ down·acrossᵀ from W. That waits for
	// the next, which must pass over W anyway.
	down, across [2][]float64

	ratios, pivot, cross []float64
	rows, shared         linalg.Matrix
}

// load starts from the design that b holds after the given sites. The list must
// hold its members, and be in ascending order.
func (t *swaps) load(ctx context.Context, b *basis, given int, list []int) error {
	t.conditional.load(ctx, b, list, 0)
	solve(ctx, linalg.Trans, b.lower, t.half)
	t.list, t.members, t.given = list, t.members[:0], b.sites[:given]
	for _, site := range b.sites[given:] {
		j, _ := slices.BinarySearch(list, site)
		t.members = append(t.members, j)
	}
	k, w := t.half.Rows, t.width
	t.givenPanel = b.covariance.Panel(t.given)
	t.ratios, t.pivot, t.cross = make([]float64, len(list)), make([]float64, w*w), make([]float64, k)
	t.rows.Resize(w, t.half.Cols)
	t.shared.Resize(w, w*given)
	for r := range t.down {
		t.down[r], t.across[r] = make([]float64, k), make([]float64, t.half.Cols)
	}
	t.inverse.Resize(k, k)
	t.work = scanWork(k, t.half.Cols)
	return linalg.CholeskyInverse(ctx, t.inverse, b.lower)
}

// scanWork is the work of finding so many kriging weights for so many columns.
func scanWork(weights, columns int) exact.Work {
	return exact.Work(5000 + weights*columns*(60+weights)/30)
}

// design returns the members' sites, in ascending order.
func (t *swaps) design() []int { return sorted(lists.Pick(t.list, t.members)) }

// swapRatios sets dst to scale times the factor by which each of c's candidates,
// in place of the design's site at position i, would multiply the determinant. c.half
// must hold the kriging weights. spare is the shape of their rows for one site.
func (c *conditional) swapRatios(dst []float64, scale float64, inverse linalg.Matrix, i int, pivot []float64, spare linalg.Matrix) {
	w := c.width
	if w == 1 {
		simd.Scale(dst, scale*inverse.At(i, i), c.own.Row(0))
		simd.AddSquaredDiff(dst, scale, c.half.Row(i), 0)
		return
	}
	root := linalg.View(w, w, pivot)
	linalg.Copy(root, inverse.Slice(i*w, i*w+w, i*w, i*w+w))
	perPivot := math.Exp(linalg.CholeskyBlock(pivot, w) / float64(w))
	linalg.Copy(c.scratch, c.own)
	for a := range w {
		row := spare.Row(a)
		copy(row, c.half.Row(i*w+a))
		for b := range a {
			simd.Axpy(row, -root.At(a, b), spare.Row(b))
		}
		simd.Scale(row, 1/root.At(a, a), row)
		addOuter(c.scratch, w, 1, row)
	}
	eliminate(c.scratch, w)
	for j := range dst {
		ratio := scale
		for a := range w {
			if pivot := c.scratch.At(a*w+a, j); pivot > c.floor.At(a, j) {
				ratio *= perPivot * pivot
			} else {
				ratio = 0
			}
		}
		dst[j] = ratio
	}
}

// ratiosFor returns the ratios for replacing member i. Those of members are zero.
func (t *swaps) ratiosFor(i int) []float64 {
	for a := range t.width {
		at := (len(t.given)+i)*t.width + a
		for r, down := range t.down {
			if down[at] != 0 {
				simd.Axpy(t.half.Row(at), -down[at], t.across[r])
				down[at] = 0
			}
		}
	}
	t.swapRatios(t.ratios, 1, t.inverse, len(t.given)+i, t.pivot, t.rows)
	for _, j := range t.members {
		t.ratios[j] = 0
	}
	t.work += exact.Work(100*t.width*t.width + len(t.members)/2 + len(t.ratios)*t.width*t.width*t.width/3)
	return t.ratios
}

// swap replaces member i by candidate j, an observation at a time. Each is a
// rank-one removal and a rank-one addition.
func (t *swaps) swap(i, j int) {
	w, n, given := t.width, len(t.list), len(t.given)
	t.panel.Rows(t.rows, t.list[j])
	if given > 0 {
		t.givenPanel.Rows(t.shared, t.list[j])
	}
	out, in, leaving, entering := t.down[0], t.down[1], t.across[0], t.across[1]
	for a := range w {
		at, column, row := (given+i)*w+a, a*n+j, t.rows.Row(a)
		for b := range w {
			for g := range given {
				t.cross[g*w+b] = t.shared.At(a, b*given+g)
			}
			for m, member := range t.members {
				if m == i && b < a {
					member = j // that observation has been swapped already
				}
				t.cross[(given+m)*w+b] = row[b*n+member]
			}
		}
		// The newcomer's covariances, given the design less the one that leaves.
		pivot := t.inverse.At(at, at)
		t.cross[at] -= simd.Dot(t.cross, t.inverse.Row(at)) / pivot
		linalg.UpdateGemv(t.half, t.down, t.across, t.cross, row)
		variance := row[column]
		copy(leaving, t.half.Row(at))
		simd.Scale(entering, 1/variance, row)
		simd.Scale(out, 1/pivot, t.inverse.Row(at))
		for r := range in {
			in[r] = t.half.At(r, column) - out[r]*leaving[column]
		}
		in[at] = -1
		linalg.Ger(-pivot, out, out, t.inverse)
		linalg.Ger(1/variance, in, in, t.inverse)
		addOuter(t.own, w, 1/pivot, leaving)
		addOuter(t.own, w, -variance, entering)
	}
	t.members[i] = j
	t.work += t.swapWork()
}

func (t *swaps) swapWork() exact.Work {
	return exact.Work(t.width * (500 + (t.half.Rows+40)*(t.half.Cols+2*t.half.Rows)/6))
}

// climb gives each member in turn its best swap, and reports whether it came to
// where none improves the design. It stops short to keep a step brief, and
// because rounding can make swaps go round in a circle.
func (t *swaps) climb(ctx context.Context) bool {
	const mostSweeps = 50
	size, quiet, limit := len(t.members), 0, max(2*t.work, t.work+workPerRestart)
	for visit := 0; quiet < size && visit < mostSweeps*size && t.work < limit && ctx.Err() == nil; visit++ {
		ratios := t.ratiosFor(visit % size)
		if j := simd.ArgMax(ratios); j >= 0 && ratios[j] > 1+leastGain {
			t.swap(visit%size, j)
			quiet = 0
		}
		quiet++
	}
	return quiet == size
}
