package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Cloud draws many points as dots. A point beyond an axis goes on the edge.
type Cloud struct {
	X, Y []float64
	// Groups holds each point's group, for its colour. Without it all are Colour.
	Groups []int
	Colour Colour
	// Piles draws points that fall on one spot as a disc which grows with their
	// share. Otherwise thousands of them would look like one.
	Piles bool
}

// A dot is a point that has been placed.
type dot struct {
	at    vg.Point
	group int
}

func (c Cloud) draw(f *frame) {
	dots := make([]dot, 0, len(c.X))
	for i, x := range c.X {
		if math.IsNaN(x) || math.IsNaN(c.Y[i]) {
			continue
		}
		d := dot{at: rounded(f.at(x, c.Y[i]))}
		if c.Groups != nil {
			d.group = c.Groups[i]
		}
		dots = append(dots, d)
	}
	area := float64(f.Size().X * f.Size().Y)
	radius := vg.Length(min(max(0.36*math.Sqrt(area/float64(len(c.X))), 0.65), 2.4))
	var piles []pile
	if c.Piles {
		piles = findPiles(f, dots)
	}
	c.drawDots(f, visible(f, dots, radius), radius)
	for _, p := range piles {
		drawMark(f, p.at, max(p.radius(), radius), Key{Colour: c.colour(p.group)})
		f.taken = append(f.taken, box(p.at, 2*p.radius(), 2*p.radius()))
	}
	for _, p := range piles {
		f.annotate(p.at, p.radius(), fmt.Sprintf("%.0f%% of runs", math.Floor(100*p.share+1e-9)))
	}
}

func (c Cloud) colour(group int) Colour {
	if c.Groups == nil {
		return c.Colour
	}
	return GroupColour(group)
}

// drawDots goes through the groups several times, so that none hides the rest.
func (c Cloud) drawDots(f *frame, dots []dot, radius vg.Length) {
	for batch := range slices.Chunk(dots, 1024) {
		slices.SortStableFunc(batch, func(a, b dot) int { return b.group - a.group })
		var points []vg.Point
		for i, d := range batch {
			if points = append(points, d.at); i+1 == len(batch) || batch[i+1].group != d.group {
				f.dots(points, radius, Faded(c.colour(d.group), 0.8))
				points = points[:0]
			}
		}
	}
}

// cells numbers the squares of a given side that cover a frame.
func cells(f *frame, side vg.Length) (count int, of func(vg.Point) int) {
	across, up := int(f.Size().X/side)+2, int(f.Size().Y/side)+2
	return across * up, func(p vg.Point) int { return int((p.Y-f.Min.Y)/side+0.5)*across + int((p.X-f.Min.X)/side+0.5) }
}

// visible drops the dots that an earlier one would all but cover.
func visible(f *frame, dots []dot, radius vg.Length) []dot {
	count, cellOf := cells(f, 1.2*radius)
	covered := make([]bool, count)
	return slices.DeleteFunc(dots, func(d dot) bool {
		hidden := covered[cellOf(d.at)]
		covered[cellOf(d.at)] = true
		return hidden
	})
}

// A pile is a share of the points that fall on one spot.
type pile struct {
	dot
	share float64
}

// leastPile is the least share that makes a pile.
const leastPile = 0.03

func (p pile) radius() vg.Length { return vg.Length(1.2 + 6.3*math.Sqrt(p.share)) }

// findPiles returns the piles, the largest first. One that a larger would cover
// counts as part of it.
func findPiles(f *frame, dots []dot) (piles []pile) {
	const side, leastPoints = 1, 10
	count, cellOf := cells(f, side)
	points := make([]int, count)
	for _, d := range dots {
		points[cellOf(d.at)]++
	}
	var spots []pile
	for _, d := range dots {
		n := points[cellOf(d.at)]
		if share := float64(n) / float64(len(dots)); n >= leastPoints && share >= leastPile {
			spots, points[cellOf(d.at)] = append(spots, pile{d, share}), 0
		}
	}
	slices.SortStableFunc(spots, func(a, b pile) int { return cmp.Compare(b.share, a.share) })
	for _, spot := range spots {
		covers := func(p pile) bool { apart := p.at.Sub(spot.at); return apart.Dot(apart) < p.radius()*p.radius() }
		if i := slices.IndexFunc(piles, covers); i >= 0 {
			piles[i].share += spot.share
		} else {
			piles = append(piles, spot)
		}
	}
	return piles
}
