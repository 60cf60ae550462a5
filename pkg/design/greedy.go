package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
)

// selection is the choice of size candidates, given some sites.
type selection struct {
	covariance        Covariance
	given, candidates []int
	size              int
}

// basis returns the basis of the given sites and some more.
func (s *selection) basis(ctx context.Context, more []int) (*basis, error) {
	return newBasis(ctx, s.covariance, slices.Concat(s.given, more))
}

// greedy adds, one at a time, the candidate with the greatest gain.
//
// Gains only fall as the design grows, so an old gain bounds the present one.
// Each round brings up to date just enough of the highest bounds to fill a
// shortlist, then picks from it for as long as its best beats every bound
// outside. Only the shortlist's Cholesky factor is stored.
type greedy struct {
	Picks []int
	// Bounds is at least the gain of each candidate. It is −∞ once that is picked.
	Bounds []float64
	// Given holds the number of sites that each bound takes account of.
	Given []uint16
}

// exhausted reports whether no candidate has anything to add.
func (g *greedy) exhausted() bool {
	return math.IsInf(simd.Greatest(g.Bounds), -1)
}

// round makes at least one pick, unless the candidates prove to be exhausted.
func (g *greedy) round(ctx context.Context, s *selection) error {
	const leastShortlist, shareShortlisted, mostEntries = 1024, 100, 1 << 24
	b, err := s.basis(ctx, g.Picks)
	if err != nil {
		return err
	}
	if len(g.Picks) == 0 {
		g.Given = slices.Repeat([]uint16{uint16(len(b.sites))}, len(g.Bounds))
	}
	w, left := s.covariance.Width(), s.size-len(g.Picks)
	length := max(leastShortlist, len(g.Bounds)/shareShortlisted)
	length = min(length, 1+mostEntries/((len(b.sites)+left)*w*w))
	if len(g.Bounds) <= 2*length {
		length = len(g.Bounds)
	} else if len(g.Picks) > 0 {
		if err := g.refresh(ctx, b, s.candidates, length); err != nil {
			return err
		}
	}
	shortlist := highest(g.Bounds, length)
	if len(shortlist) == 0 {
		return nil
	}
	for _, j := range shortlist {
		g.Bounds[j] = math.Inf(-1)
	}
	outside := simd.Greatest(g.Bounds)

	c := conditionals.Get().(*conditional)
	defer c.release()
	sites, gains := lists.Pick(s.candidates, shortlist), make([]float64, len(shortlist))
	c.load(ctx, b, sites, left*w)
	c.gains(gains)
	for picked := 0; picked < left && ctx.Err() == nil; picked++ {
		j := simd.ArgMax(gains)
		if math.IsInf(gains[j], -1) || picked > 0 && gains[j] < outside {
			break
		}
		g.Picks = append(g.Picks, sites[j])
		c.observe(j, sites[j])
		c.gains(gains)
	}
	for i, j := range shortlist {
		g.Bounds[j], g.Given[j] = gains[i], uint16(len(s.given)+len(g.Picks))
	}
	return ctx.Err()
}

// refresh recomputes the highest bounds until n true gains are above the rest.
func (g *greedy) refresh(ctx context.Context, b *basis, candidates []int, n int) error {
	const fewestBatches = 16 // so that the last does not go far past what is needed
	stale := slices.Clone(g.Bounds)
	fresh := make([]float64, 0, len(stale))
	for batch := n; ; batch = min(batch+batch/2, max(n, len(stale)/fewestBatches)) {
		positions := highest(stale, batch)
		if err := g.update(ctx, b, candidates, positions); err != nil {
			return err
		}
		for _, j := range positions {
			fresh, stale[j] = append(fresh, g.Bounds[j]), math.Inf(-1)
		}
		ceiling, above := simd.Greatest(stale), 0
		for _, gain := range fresh {
			if gain >= ceiling {
				above++
			}
		}
		if above >= n || math.IsInf(ceiling, -1) {
			return nil
		}
	}
}

// update makes true gains of the bounds at some positions.
func (g *greedy) update(ctx context.Context, b *basis, candidates, positions []int) error {
	cohorts := make([][]int, len(b.sites)+1)
	for _, j := range positions {
		cohorts[g.Given[j]] = append(cohorts[g.Given[j]], j)
	}
	for given, cohort := range cohorts[:len(b.sites)] {
		gains, err := b.update(ctx, lists.Pick(candidates, cohort), lists.Pick(g.Bounds, cohort), given)
		if err != nil {
			return err
		}
		for i, j := range cohort {
			g.Bounds[j], g.Given[j] = gains[i], uint16(len(b.sites))
		}
	}
	return nil
}

// observe conditions c on its own candidate j, by a step of Cholesky's method
// for each of its observations.
func (c *conditional) observe(j, site int) {
	w, n, known := c.width, c.own.Cols, c.half.Rows
	c.half.Rows += w // into the room that load left
	c.panel.Rows(c.half.Slice(known, known+w, 0, w*n), site)
	column := make([]float64, known+w)
	for a := range w {
		at, row := known+a, c.half.Row(known+a)
		for i := range at {
			column[i] = c.half.At(i, a*n+j)
		}
		if at > 0 {
			linalg.Gemv(linalg.Trans, -1, c.half.Slice(0, at, 0, w*n), column[:at], 1, row)
		}
		simd.Scale(row, 1/math.Sqrt(max(row[a*n+j], c.floor.At(a, j))), row)
		addOuter(c.own, w, -1, row)
	}
	c.floor.Set(0, j, math.Inf(1))
}

// independent returns those of some sites that the others do not determine.
func independent(ctx context.Context, c Covariance, sites []int) ([]int, error) {
	if b, err := newBasis(ctx, c, sites); err == nil && b.leastPivot > rankTolerance {
		return sites, nil
	}
	s := &selection{covariance: c, candidates: sites, size: len(sites)}
	gains, err := (&basis{covariance: c}).gains(ctx, sites)
	g := greedy{Bounds: gains}
	for err == nil && !g.exhausted() {
		err = g.round(ctx, s)
	}
	return g.Picks, err
}
