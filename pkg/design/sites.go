package design

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/parallel"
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
	points := p.Candidates
	if p.Box != nil || p.Kept.Rows+p.Region.Rows > 0 {
		points = points.Clone()
		points.Extend(p.Kept)
		points.Extend(p.Region)
	}
	sites := p.At(points)
	sites.Box = p.Box
	problem := Problem{Covariance: sites, Stages: stages}
	problem.Candidates = make([]int, 0, p.Candidates.Rows)

	hashes, seen := sites.hashes(), make(map[uint64]struct{}, points.Rows)
	isNew := func(site int) bool {
		count := len(seen)
		seen[hashes[site]] = struct{}{}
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

// hashes returns a number for each site, which two share if they are at one place.
func (s *Sites) hashes() []uint64 {
	const millimetresPerKilometre, grain = 1e6, 4096
	hashes, seed := make([]uint64, s.Len()), maphash.MakeSeed()
	parallel.Each(len(hashes), grain, func(_, lo, hi int) {
		var key []byte
		for site := lo; site < hi; site++ {
			key = key[:0]
			for _, u := range s.coordinates.Row(site) {
				if s.Scaling.Method == gp.Earth {
					// A pole has every longitude, and 180° is −180°, but only to within rounding.
					u = math.Round(u * millimetresPerKilometre)
				}
				key = binary.LittleEndian.AppendUint64(key, math.Float64bits(u+0)) // −0 + 0 is 0
			}
			hashes[site] = maphash.Bytes(seed, key)
		}
	})
	return hashes
}

// Len returns the number of sites.
func (s *Sites) Len() int { return s.Points.Rows }

// Width returns the number of observations at each site.
func (s *Sites) Width() int { return 1 + len(s.Slopes) }

// Panel returns the covariances with the listed sites.
func (s *Sites) Panel(sites []int) Panel { return s.panelIn(new(gp.Points), sites) }

// panelIn is Panel, in the memory of some points.
func (s *Sites) panelIn(room *gp.Points, sites []int) sitesPanel {
	room.Gather(s.coordinates, sites)
	return sitesPanel{s, sites, s.Kernel.Nugget() > 0 && slices.IsSorted(sites), *room}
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
	sites     []int
	ascending bool
	listed    gp.Points
}

func (p sitesPanel) Rows(dst linalg.Matrix, site int) {
	p.Kernel.Block(dst, p.coordinates.Row(site), p.listed, p.Slopes)
	if p.Kernel.Nugget() > 0 {
		p.addNugget(dst, site)
	}
}

// values is Rows for several sites at once, where there are no derivatives.
func (p sitesPanel) values(dst linalg.Matrix, sites []int) {
	p.Kernel.Between(dst, p.coordinates, sites, p.listed)
	for i := 0; i < len(sites) && p.Kernel.Nugget() > 0; i++ {
		p.addNugget(dst.Slice(i, i+1, 0, dst.Cols), sites[i])
	}
}

// addNugget adds the noise to a site's rows, if it is in the list.
func (p sitesPanel) addNugget(dst linalg.Matrix, site int) {
	j, listed := slices.BinarySearch(p.sites, site)
	if !p.ascending {
		j = slices.Index(p.sites, site)
		listed = j >= 0
	}
	for a := 0; listed && a < dst.Rows; a++ {
		dst.Row(a)[a*len(p.sites)+j] += p.Kernel.Nugget()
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
