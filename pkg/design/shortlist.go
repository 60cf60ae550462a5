package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// shortlist returns the positions, in ascending order, of some of the candidates
// with the greatest gains given b. There are none if all are exhausted.
func (g *greedy) shortlist(ctx context.Context, s *selection, b *basis) ([]int, error) {
	const leastLength, shareListed, mostEntries = 512, 200, 1 << 24
	w := s.covariance.Width()
	affordable := 1 + mostEntries/((len(s.given)+s.size)*w*w)
	length := min(max(leastLength, len(g.Bounds)/shareListed), affordable)
	if len(g.Bounds) <= min(4*leastLength, 2*affordable) {
		length = len(g.Bounds)
	}
	if length == len(g.Bounds) || len(g.Picks) == 0 {
		return highest(g.Bounds, length), nil
	}
	for {
		best, err := g.contest(ctx, s, b, length)
		if err != nil || best != nil {
			return best, err
		}
	}
}

// contest returns the positions of up to n candidates with the greatest gains, or
// nil if it must be tried again with more contenders. Those are the candidates
// with the highest bounds. It screens them, and goes on with those still as high.
func (g *greedy) contest(ctx context.Context, s *selection, b *basis, n int) ([]int, error) {
	const fewestPerPlace = 8
	contenders := max(g.Contenders, fewestPerPlace*n)
	floor, sample := sampleCut(g.Bounds, contenders, 4*sampleAbove)
	level := math.Nextafter(floor, math.Inf(-1))
	if err := g.screen(ctx, s, b, level, contenders); err != nil {
		return nil, err
	}
	s.open = above(s.open, g.Bounds, level, 0)
	best, level, err := g.best(ctx, s, b, s.open, level, n)
	if err != nil {
		return nil, err
	}
	switch {
	case len(best) == n: // those whose bounds were above the level, and a quarter more
		g.Contenders = len(above(nil, sample, level, 0)) * len(g.Bounds) / len(sample) * 5 / 4
	case len(best) > n/8 || math.IsInf(floor, -1):
		g.Contenders = min(contenders*3/2, len(g.Bounds))
	default:
		g.Contenders, best = 4*contenders, nil
	}
	return best, nil
}

// screen lowers the bounds above a level to the gains given the sites near by.
func (g *greedy) screen(ctx context.Context, s *selection, b *basis, level float64, count int) error {
	return s.screen(ctx, b, g.Bounds, level, count, func(cell *group) {
		cell.local.scanAt(ctx, s.candidates, cell.positions, gainsOf, func(positions []int, gains []float64) {
			for i, j := range positions {
				// A true gain stays, even if rounding puts it higher.
				if gains[i] < g.Bounds[j] && int(g.Given[j]) < len(b.sites) {
					g.Bounds[j], g.Given[j] = gains[i], 0
				}
			}
		})
	})
}

// best returns up to n of the open positions, which it spoils: those with the
// greatest gains above a level. It returns too the level that no other is above.
// True gains are computed from the highest bound down, until none left matters.
func (g *greedy) best(ctx context.Context, s *selection, b *basis, open []int, level float64, n int) ([]int, float64, error) {
	// Given so few observations, a gain costs no more than ranking its bound.
	const fewObservations = 16
	top := leaders{level: level, places: n}
	for computed := 0; ; {
		stale := open[:0]
		for _, j := range open {
			if int(g.Given[j]) == len(b.sites) {
				top.enter(j, g.Bounds[j])
			} else {
				stale = append(stale, j)
			}
		}
		top.trim()
		if open = slices.DeleteFunc(stale, func(j int) bool { return g.Bounds[j] <= top.level }); len(open) == 0 {
			return top.positions(), top.level, nil
		}
		batch := open
		if size := max(n, computed/2, len(open)*fewObservations/b.lower.Rows); size < len(open) {
			batch = lists.Pick(open, highest(lists.Pick(g.Bounds, open), size))
		}
		if err := g.update(ctx, b, s.candidates, batch); err != nil {
			return nil, 0, err
		}
		computed += len(batch)
	}
}

// leaders holds the positions with the greatest gains above a level, which rises
// once all places are taken.
type leaders struct {
	level   float64
	places  int
	entries []choose.Entry
}

func (l *leaders) enter(position int, gain float64) {
	if gain > l.level {
		l.entries = append(l.entries, choose.Entry{Key: -gain, Row: int32(position)})
	}
	if len(l.entries) == 4*l.places {
		l.trim()
	}
}

// trim drops the entries that have no place.
func (l *leaders) trim() {
	if last := l.places - 1; last < len(l.entries) {
		choose.Quickselect(l.entries, last)
		l.entries, l.level = l.entries[:l.places], -l.entries[last].Key
	}
}

// positions returns those of the entries, in ascending order.
func (l *leaders) positions() []int {
	positions := make([]int, len(l.entries))
	for i, entry := range l.entries {
		positions[i] = int(entry.Row)
	}
	slices.Sort(positions)
	return positions
}

// update makes true gains of the bounds at some positions.
func (g *greedy) update(ctx context.Context, b *basis, candidates, positions []int) error {
	all := len(b.sites)
	counts := make([]int, all)
	for _, j := range positions {
		counts[g.Given[j]]++
	}
	// Those that were given the same sites go on from there together. But a block's
	// gain does not give its covariance, and a few candidates do not repay the weights.
	cohorts := make([][]int, all)
	for _, j := range positions {
		given := int(g.Given[j])
		if b.covariance.Width() > 1 || counts[given] < all-given {
			given = 0
		}
		if cohorts[given] == nil {
			cohorts[given] = make([]int, 0, counts[given])
		}
		cohorts[given] = append(cohorts[given], j)
	}
	record := func(positions []int, gains []float64) {
		for i, j := range positions {
			g.Bounds[j], g.Given[j] = gains[i], uint16(all)
		}
	}
	return parallel.For(ctx, all, 1, func(_, given, _ int) {
		if cohorts[given] != nil {
			b.update(ctx, candidates, cohorts[given], g.Bounds, given, record)
		}
	})
}
