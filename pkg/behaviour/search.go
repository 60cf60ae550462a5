package behaviour

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// tally weighs a set of points: all of them, and the members among them.
type tally struct{ all, members float64 }

func (t tally) plus(u tally) tally  { return tally{t.all + u.all, t.members + u.members} }
func (t tally) minus(u tally) tally { return tally{t.all - u.all, t.members - u.members} }

// logLikelihood is that of the points' kinds, if each is a member by the same chance.
func (t tally) logLikelihood() float64 {
	if t.all == 0 {
		return 0
	}
	return -t.all * stat.Entropy([]float64{t.members / t.all, 1 - t.members/t.all})
}

// search holds a sample of the points, weighted so that rare members are all in it.
type search struct {
	space   *space.Space
	points  rows.Matrix
	weights []tally
	members float64
	order   map[int][]int // the rows by each free parameter's value
}

func (r Rules) newSearch(member func(int) bool) *search {
	var kinds [2][]int
	for i := range r.Points.Rows {
		kind := int(indicator(member(i)))
		kinds[kind] = append(kinds[kind], i)
	}
	s := &search{space: r.Space, members: float64(len(kinds[1])), order: map[int][]int{}}
	for kind, all := range kinds {
		taken := lists.Sample(len(all), searchRuns)
		for _, i := range taken {
			weight := float64(len(all)) / float64(len(taken))
			s.points.Append(r.Points.Row(all[i]))
			s.weights = append(s.weights, tally{weight, weight * float64(kind)})
		}
	}
	for _, p := range r.Space.Free() {
		values, order := s.points.Column(p), make([]int, s.points.Rows)
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
		s.order[p] = order
	}
	return s
}

// f1 is the harmonic mean of the precision and the recall of choosing t.
func (s *search) f1(t tally) float64 { return 2 * t.members / (t.all + s.members) }

func (s *search) score(conditions []condition) float64 {
	var chosen tally
	for i, weight := range s.weights {
		if holdAll(conditions, s.points.Row(i)) {
			chosen = chosen.plus(weight)
		}
	}
	return s.f1(chosen)
}

// bestBeside returns the best condition to add to others, by one sweep along
// each parameter. It is one that always holds if none helps.
func (s *search) bestBeside(others []condition) condition {
	var total tally
	left := make([]bool, s.points.Rows)
	for i := range left {
		if left[i] = holdAll(others, s.points.Row(i)); left[i] {
			total = total.plus(s.weights[i])
		}
	}
	best, bestScore := condition{}, s.f1(total)
	try := func(t tally, parameter int, operator string, value float64) {
		if score := s.f1(t); score > bestScore {
			best, bestScore = condition{parameter, operator, value}, score
		}
	}
	for _, p := range s.space.Free() {
		order := slices.DeleteFunc(slices.Clone(s.order[p]), func(i int) bool { return !left[i] })
		unordered, discrete := s.space.Labels(p) != nil, s.space.Discrete(p)
		var below, equal tally
		for rank, i := range order {
			equal = equal.plus(s.weights[i])
			x, next := s.points.At(i, p), s.points.At(order[min(rank+1, len(order)-1)], p)
			if x == next && rank+1 < len(order) {
				continue
			}
			below = below.plus(equal)
			switch {
			case unordered:
				try(equal, p, "==", x)
				try(total.minus(equal), p, "!=", x)
			case x == next:
			case discrete:
				try(below, p, "<=", x)
				try(total.minus(below), p, ">=", next)
			default:
				try(below, p, "<", (x+next)/2)
				try(total.minus(below), p, ">", (x+next)/2)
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
		if s.score(conditions) >= score-worthADigit {
			return
		}
	}
}
