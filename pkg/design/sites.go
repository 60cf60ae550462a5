package design

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Process says what is observed at a point, and how that varies.
type Process struct {
	Kernel  *gp.Kernel
	Scaling *gp.Scaling
	// Slopes lists the coordinates whose derivatives come with each value.
	Slopes []int
}

// Sites is the [Covariance] of a process at some points.
type Sites struct {
	Process
	// Points has a row for each site, in the user's units. A search overwrites
	// those that it moves.
	Points rows.Matrix
	// Box, if not nil, is where chosen points may move.
	Box *space.Space

	coordinates rows.Matrix
}

// At returns the covariance at some points, which it takes over.
func (p Process) At(points rows.Matrix) *Sites {
	return &Sites{Process: p, Points: points, coordinates: p.Scaling.Coordinates(points)}
}

// Placement is a choice among points in the user's units.
type Placement struct {
	Process
	// Region may be empty.
	Candidates, Kept, Region rows.Matrix
	// Box, if not nil, lets the chosen points move freely in it. [Starts] makes
	// candidates for that.
	Box *space.Space
}

// Problem returns the problem of adding points in stages of the given sizes,
// and its covariance. The sites are the candidates in order, then the kept
// points and the region. A candidate that repeats a kept point or an earlier one is left out.
func (p Placement) Problem(stages ...int) (Problem, *Sites) {
	points := p.Candidates.Clone()
	points.Extend(p.Kept)
	points.Extend(p.Region)
	sites := p.At(points)
	sites.Box = p.Box
	problem := Problem{Covariance: sites, Stages: stages}

	const millimetresPerKilometre = 1e6
	var hash maphash.Hash
	seen := make(map[uint64]struct{}, points.Rows)
	isNew := func(site int) bool {
		hash.Reset()
		for _, u := range sites.coordinates.Row(site) {
			if p.Scaling.Method == gp.Earth {
				// A pole has every longitude, and 180° is −180°, but only to within rounding.
				u = math.Round(u * millimetresPerKilometre)
			}
			maphash.WriteComparable(&hash, u)
		}
		count := len(seen)
		seen[hash.Sum64()] = struct{}{}
		return len(seen) > count
	}
	for site := p.Candidates.Rows; site < points.Rows; site++ {
		if site < points.Rows-p.Region.Rows {
			isNew(site)
			problem.Kept = append(problem.Kept, site)
		} else {
			problem.Region = append(problem.Region, site)
		}
	}
	for site := range p.Candidates.Rows {
		if isNew(site) {
			problem.Candidates = append(problem.Candidates, site)
		}
	}
	return problem, sites
}

// Len returns the number of sites.
func (s *Sites) Len() int { return s.Points.Rows }

// Width returns the number of observations at each site.
func (s *Sites) Width() int { return 1 + len(s.Slopes) }

// Panel returns the covariances with the listed sites.
func (s *Sites) Panel(sites []int) Panel {
	return sitesPanel{s, sites, gp.Gather(s.coordinates, sites)}
}

// move puts some sites at other points.
func (s *Sites) move(sites []int, points rows.Matrix) {
	coordinates := s.Scaling.Coordinates(points)
	for i, site := range sites {
		copy(s.Points.Row(site), points.Row(i))
		copy(s.coordinates.Row(site), coordinates.Row(i))
	}
}

// LeastDistance returns the least distance between any two of some sites, in
// the kernel's coordinates. It is +∞ if there are not two.
func (s *Sites) LeastDistance(sites []int) float64 {
	points, least := gp.Gather(s.coordinates, sites), math.Inf(1)
	squares := make([]float64, len(sites))
	for i := 1; i < len(sites); i++ {
		clear(squares[:i])
		for c := range points.Dim() {
			simd.AddSquaredDiff(squares[:i], 1, points.Column(c), points.Column(c)[i])
		}
		least = min(least, slices.Min(squares[:i]))
	}
	return math.Sqrt(least)
}

type sitesPanel struct {
	*Sites
	sites  []int
	listed gp.Points
}

func (p sitesPanel) Rows(dst linalg.Matrix, site int) {
	p.Kernel.Block(dst, p.coordinates.Row(site), p.listed, p.Slopes)
	nugget := p.Kernel.Nugget()
	if nugget == 0 {
		return
	}
	if j := slices.Index(p.sites, site); j >= 0 {
		for a := range dst.Rows {
			dst.Row(a)[a*len(p.sites)+j] += nugget
		}
	}
}

func (p sitesPanel) Own(dst linalg.Matrix) {
	block := linalg.New(p.Width(), p.Width())
	// Each block serves a run of sites: one, or for a stationary kernel all.
	run := 1
	if p.Kernel.Stationary() {
		run = len(p.sites)
	}
	for first := 0; first < len(p.sites); first += run {
		p.Kernel.Own(block, p.listed.Point(first), p.Slopes)
		for entry, x := range block.Data {
			same := dst.Row(entry)[first:][:run]
			for j := range same {
				same[j] = x
			}
		}
	}
}
