package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

const (
	// searchRuns is how many runs of either kind are enough to search on.
	searchRuns = 2000
	// leastRecall keeps a rule from being about one corner of its kind.
	leastRecall = 0.25
)

// tally weighs a set of points: all of them, and the members among them.
type tally struct{ all, members float64 }

func (t tally) plus(u tally) tally  { return tally{t.all + u.all, t.members + u.members} }
func (t tally) minus(u tally) tally { return tally{t.all - u.all, t.members - u.members} }

// search holds a sample of the points, weighted so that rare members are all in it.
type search struct {
	space        *space.Space
	points, unit rows.Matrix
	weights      []tally
	total        tally
	members      float64
	// effective is the effective number of the rarer kind of point.
	effective float64
	// order lists the rows by each free parameter's value, if that is worth trying.
	order [][]int
	// thin is the share of the prior below which a region's points may not show
	// all that it holds.
	thin float64
}

func (all sample) newSearch() *search {
	var kinds [2][]int
	for i, member := range all.member {
		kind := int(indicator(member))
		kinds[kind] = append(kinds[kind], i)
	}
	s := &search{space: all.space, effective: math.Inf(1)}
	for kind, found := range kinds {
		taken := lists.Pick(found, lists.Sample(len(found), searchRuns))
		var sum weighted.Sum
		for _, i := range taken {
			sum.Add(all.weights[i])
			weight := all.weights[i] * float64(len(found)) / float64(len(taken))
			s.points.Append(all.points.Row(i))
			s.weights = append(s.weights, tally{weight, weight * float64(kind)})
			if !s.space.Constrained() {
				s.thin = max(s.thin, coveringRuns*weight)
			}
		}
		s.effective = min(s.effective, sum.Effective())
	}
	s.unit, s.total = s.space.Unit(s.points), s.count(nil)
	s.members = s.total.members
	s.order = make([][]int, s.space.Dim())
	for _, j := range s.promising() {
		s.order[j] = choose.Sort(s.points.Column(s.space.Free()[j]))
	}
	return s
}

// promising lists the few free parameters along which the members lie least evenly.
func (s *search) promising() []int {
	const most, bins = 16, 8
	scores, ranked := make([]float64, s.space.Dim()), make([]int, s.space.Dim())
	for j := range scores {
		var binned [bins]tally
		for i, weight := range s.weights {
			bin := min(max(int(s.unit.At(i, j)*bins), 0), bins-1)
			binned[bin] = binned[bin].plus(weight)
		}
		for _, t := range binned {
			scores[j] -= math.Abs(t.members - t.all*s.members/s.total.all)
		}
	}
	floats.ArgsortStable(scores, ranked)
	return ranked[:min(len(ranked), most)]
}

// opposite returns the search for the points that are no members.
func (s search) opposite() *search {
	s.weights = slices.Clone(s.weights)
	for i, w := range s.weights {
		s.weights[i].members = w.all - w.members
	}
	s.total = s.count(nil)
	s.members = s.total.members
	return &s
}

// find returns the best rule of a few conditions, and its F1 score. Conditions
// are added by their information gain (Quinlan 1990), which keeps most members
// however rare they are, and then moved to suit the score.
func (s *search) find() (best []condition, score float64) {
	var grown []condition
	for score = s.score(nil); len(grown) < maxConditions && s.members > 0; {
		now := s.corrected(s.count(grown), s.volume(grown))
		added := s.bestBeside(grown, func(t tally) float64 { return t.members * math.Log(t.members/t.all*now.all/now.members) })
		if added.operator == "" {
			break
		}
		grown = append(grown, added)
		moved := slices.Clone(grown)
		for turn := range 2*len(moved) - 1 {
			i := turn % len(moved)
			moved[i] = s.bestBeside(slices.Delete(slices.Clone(moved), i, i+1), s.f1)
		}
		if better := s.score(moved); s.worth(better, score, len(moved)-len(best)) {
			best, score = slices.DeleteFunc(moved, func(c condition) bool { return c.operator == "" }), better
		}
		if !s.worth(1, score, 1) {
			break
		}
	}
	for i := range best {
		s.round(best, i)
	}
	return best, score
}

// worth reports whether a better score pays for some more conditions. By chance
// each can set a point or two right. Where the score is near 1, little is left to gain.
func (s *search) worth(better, score float64, conditions int) bool {
	return better > score*(1+1e-9+float64(conditions)*(worthACondition+2/max(s.effective, 1))*min(1, 5*(1-score)))
}

// f1 is the harmonic mean of the precision and the recall of choosing t.
func (s *search) f1(t tally) float64 {
	if t.members < leastRecall*s.members {
		return 0
	}
	return 2 * t.members / (t.all + s.members)
}

func (s *search) score(conditions []condition) float64 {
	return s.f1(s.corrected(s.count(conditions), s.volume(conditions)))
}

// corrected gives a thin region at least the weight that the prior does.
func (s *search) corrected(t tally, volume float64) tally {
	if volume < s.thin && volume > t.all {
		t.all = volume
	}
	return t
}

func (s *search) count(conditions []condition) (chosen tally) {
	for i, weight := range s.weights {
		if holdAll(conditions, s.points.Row(i)) {
			chosen = chosen.plus(weight)
		}
	}
	return chosen
}

// volume returns the share of the prior that meets some conditions, constraints aside.
func (s *search) volume(conditions []condition) float64 {
	volume := 1.0
	for i, c := range conditions {
		if !slices.ContainsFunc(conditions[:i], func(earlier condition) bool { return earlier.parameter == c.parameter }) {
			from, to := s.allowed(c.parameter, conditions)
			volume *= max(to-from, 0)
		}
	}
	return volume
}

// allowed returns the unit coordinates of a parameter that some conditions leave.
// For a choice, whose
// numbers may be listed in any order, they are only as far apart as the cells that are left.
func (s *search) allowed(p int, conditions []condition) (from, to float64) {
	own := slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool { return c.parameter != p || c.operator == "" })
	if len(own) == 0 {
		return 0, 1
	}
	point := slices.Clone(s.points.Row(0))
	if choices := s.space.Parameters()[p].Choices; choices != nil {
		for k := range choices {
			if point[p] = s.space.Level(p, k); holdAll(own, point) {
				lo, hi := s.space.Cell(p, point[p])
				to += hi - lo
			}
		}
		return 0, to
	}
	to = 1
	for _, c := range own {
		point[p] = c.value
		lo := s.space.Unit(rows.Of(point)).At(0, slices.Index(s.space.Free(), p))
		hi := lo
		if s.space.Discrete(p) {
			lo, hi = s.space.Cell(p, c.value)
		}
		lo, hi = c.span(lo, hi)
		from, to = max(from, lo), min(to, hi)
	}
	return from, to
}

// bestBeside returns the condition of the most merit to add to others, by one
// sweep along each parameter. It is one that always holds if none helps.
func (s *search) bestBeside(others []condition, merit func(tally) float64) condition {
	var total tally
	left := make([]bool, s.points.Rows)
	for i := range left {
		if left[i] = holdAll(others, s.points.Row(i)); left[i] {
			total = total.plus(s.weights[i])
		}
	}
	volume := s.volume(others)
	best, bestMerit := condition{}, max(merit(s.corrected(total, volume)), 0)
	order := make([]int, 0, s.points.Rows)
	for j, p := range s.space.Free() {
		if s.order[j] == nil {
			continue
		}
		from, to := s.allowed(p, others)
		try := func(t tally, width float64, operator string, value float64) {
			if t.members < leastRecall*s.members || width <= 0 {
				return
			}
			if m := merit(s.corrected(t, volume*width/(to-from))); m > bestMerit {
				best, bestMerit = condition{p, operator, value}, m
			}
		}
		order = order[:0]
		for _, i := range s.order[j] {
			if left[i] {
				order = append(order, i)
			}
		}
		unordered, discrete := s.space.Labels(p) != nil, s.space.Discrete(p)
		var below, equal tally
		for rank, i := range order {
			equal = equal.plus(s.weights[i])
			after := order[min(rank+1, len(order)-1)]
			x, next := s.points.At(i, p), s.points.At(after, p)
			if x == next && rank+1 < len(order) {
				continue
			}
			below = below.plus(equal)
			switch {
			case unordered:
				lo, hi := s.space.Cell(p, x)
				try(equal, hi-lo, "==", x)
				try(total.minus(equal), to-from-(hi-lo), "!=", x)
			case x == next:
			case s.space.Parameters()[p].Choices != nil:
				_, width := s.allowed(p, append(slices.Clip(others), condition{p, "<=", x}))
				try(below, width, "<=", x)
				_, width = s.allowed(p, append(slices.Clip(others), condition{p, ">=", next}))
				try(total.minus(below), width, ">=", next)
			case discrete:

				_, hi := s.space.Cell(p, x)
				lo, _ := s.space.Cell(p, next)
				try(below, hi-from, "<=", x)
				try(total.minus(below), to-lo, ">=", next)
			default:
				between := (s.unit.At(i, j) + s.unit.At(after, j)) / 2
				try(below, between-from, "<", (x+next)/2)
				try(total.minus(below), to-between, ">", (x+next)/2)
			}
			equal = tally{}
		}
	}
	return best
}

// round gives the threshold of condition i as few digits as it needs.
func (s *search) round(conditions []condition, i int) {
	exact, score := conditions[i].value, s.score(conditions)
	if s.space.Discrete(conditions[i].parameter) {
		return
	}
	for digits := 1; digits <= 17; digits++ {
		conditions[i].value = numeric.Round(exact, digits)
		if s.score(conditions) >= score*(1-worthADigit) {
			return
		}
	}
}
