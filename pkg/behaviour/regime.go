package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
)

const (
	// MaxClusters is the most behaviours that a user may ask for.
	MaxClusters = 50
	// maxChosen is the most that are found unasked, labels aside: a list that one can read.
	maxChosen = 12
)

// regime is a set of runs, and the limits on their features that define it.
type regime struct {
	runs   []int
	limits []limit
	// around is set if no limits part it from its neighbours, so that it is named
	// by its middle. sliced is set if no gap does either.
	around, sliced bool

	// split holds the regimes that it falls into, if any, and grounds why.
	split   []*regime
	grounds grounds
}

// limit keeps a feature from low to high. An infinite end is no limit.
type limit struct {
	feature   *feature
	low, high float64
	// open leaves the ends themselves out.
	openLow, openHigh bool
	// mass is the value of the point mass that it holds, or NaN.
	mass float64
}

func (l limit) holds(value float64) bool {
	return (value > l.low || value == l.low && !l.openLow) && (value < l.high || value == l.high && !l.openHigh)
}

// grounds are the reasons to split a regime, from the weakest.
type grounds int

const (
	noGrounds grounds = iota
	byGap
	byValley
	byPointMass
	byMotion
	byLabel
)

// regimes divides the runs that did not fail. It splits one regime at a time, on
// the strongest grounds first, until there are none left or enough regimes.
func (s *Study) regimes(features []*feature) []*regime {
	features = slices.DeleteFunc(slices.Clone(features), func(f *feature) bool { return !f.telling })
	found := []*regime{{runs: s.Runs.where(func(run int) bool { return !s.Runs.Failed(run) })}}
	s.findSplit(found[0], features)
	for {
		best := -1
		for i, r := range found {
			most := s.Clusters
			if most == 0 {
				if most = maxChosen; r.grounds == byLabel {
					most = MaxClusters
				}
			}
			if r.grounds != noGrounds && len(found)+len(r.split)-1 <= most && (best < 0 || r.before(found[best])) {
				best = i
			}
		}
		if best < 0 {
			return s.slice(found, features)
		}
		parts := found[best].split
		parallel.Each(len(parts), 1, func(_, i, _ int) { s.findSplit(parts[i], features) })
		found = slices.Replace(found, best, best+1, parts...)
	}
}

// before reports whether r is to be split sooner than other.
func (r *regime) before(other *regime) bool {
	if r.grounds != other.grounds {
		return r.grounds > other.grounds
	}
	return parted(r.split) > parted(other.split)
}

// parted counts the runs that a split takes from its largest part.
func parted(parts []*regime) int {
	all, largest := 0, 0
	for _, part := range parts {
		all, largest = all+len(part.runs), max(largest, len(part.runs))
	}
	return all - largest
}

// findSplit looks for the best way to split a regime.
func (s *Study) findSplit(r *regime, features []*feature) {
	try := func(g grounds, parts []*regime) {
		if other := (&regime{split: parts, grounds: g}); len(parts) > 1 && other.before(r) {
			r.split, r.grounds = parts, g
		}
	}
	member := make([]bool, s.Runs.Len())
	for _, run := range r.runs {
		member[run] = true
	}
	var numbers []*feature
	for _, f := range features {
		switch {
		case !f.covers(r.runs) || f.mute != nil && f.mute(r.runs[0]):
		case f.labels == nil:
			numbers = append(numbers, f)
		case f.own:
			try(byLabel, r.divide(eachLabel(f)))
		default:
			try(byMotion, r.divide(eachLabel(f)))
		}
	}
	for _, f := range numbers {
		if r.grounds > byPointMass || slices.ContainsFunc(r.limits, func(l limit) bool { return l.feature == f && !math.IsNaN(l.mass) }) {
			continue
		}
		m := marginal{f, slices.DeleteFunc(slices.Clone(f.order), func(run int) bool { return !member[run] }), s.Runs.Weights}
		if mass, ok := m.pointMass(); ok {
			try(byPointMass, r.divide([]limit{
				{f, math.Inf(-1), mass.low, false, true, math.NaN()}, mass, {f, mass.high, math.Inf(1), true, false, math.NaN()},
			}))
		} else if cut, ok := m.valley(); ok {
			try(byValley, r.divide([]limit{{f, math.Inf(-1), cut, false, true, math.NaN()}, {f, cut, math.Inf(1), false, false, math.NaN()}}))
		}
	}
	if r.grounds == noGrounds && len(numbers) > 1 {
		parts := r.group(islands(placesOf(numbers, r.runs)))
		if !slices.ContainsFunc(parts, func(part *regime) bool { return floats.Sum(lists.Pick(s.Runs.Weights, part.runs)) < leastChance }) {
			try(byGap, parts)
		}
	}
}

func eachLabel(f *feature) (limits []limit) {
	for i := range f.labels {
		limits = append(limits, limit{feature: f, low: float64(i), high: float64(i), mass: float64(i)})
	}
	return limits
}

// divide returns the parts of a regime that lie within each of some limits.
func (r *regime) divide(limits []limit) (parts []*regime) {
	for _, l := range limits {
		part := &regime{around: r.around}
		for _, run := range r.runs {
			if l.holds(l.feature.values[run]) {
				part.runs = append(part.runs, run)
			}
		}
		if len(part.runs) >= leastRuns && math.IsNaN(l.mass) && !l.feature.varies(part.runs) {
			value := l.feature.values[part.runs[0]]
			l = limit{feature: l.feature, low: value, high: value, mass: value}
		}
		if part.runs != nil {
			part.limits, parts = narrowed(r.limits, l), append(parts, part)
		}
	}
	return parts
}

// narrowed adds a limit to others, or joins it with the one on the same feature.
func narrowed(limits []limit, l limit) []limit {
	limits = slices.Clone(limits)
	i := slices.IndexFunc(limits, func(old limit) bool { return old.feature == l.feature })
	if i < 0 {
		return append(limits, l)
	}
	if old := limits[i]; old.low > l.low {
		l.low, l.openLow = old.low, old.openLow
	}
	if old := limits[i]; old.high < l.high {
		l.high, l.openHigh = old.high, old.openHigh
	}
	limits[i] = l
	return limits
}

// group returns the parts of a regime, given a number for each run's.
func (r *regime) group(numbers []int) (parts []*regime) {
	byNumber := map[int]*regime{}
	for i, number := range numbers {
		if byNumber[number] == nil {
			byNumber[number] = &regime{limits: r.limits, around: true}
			parts = append(parts, byNumber[number])
		}
		byNumber[number].runs = append(byNumber[number].runs, r.runs[i])
	}
	return parts
}
