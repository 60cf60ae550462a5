package behaviour

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Rule is a short condition on the parameters that picks out some runs.
type Rule struct {
	Text           string  `json:"text" doc:"The condition, in the language of constraints."`
	Precision      float64 `json:"precision" doc:"The chance that a run is of this kind, if its parameters are drawn from the prior and meet the condition."`
	PrecisionLower float64 `json:"precision_lower,omitempty" doc:"The lower end of its 95% interval."`
	PrecisionUpper float64 `json:"precision_upper,omitempty" doc:"The upper end."`
	Recall         float64 `json:"recall" doc:"The chance under the prior that a run of this kind meets the condition."`
	Tested         int     `json:"tested,omitempty" doc:"How many runs met it, among those that had no part in choosing it and gave these figures. If absent, the figures describe the runs that it was chosen on."`
}

const (
	maxConditions = 4
	// worthACondition is the relative rise in F1 that justifies a longer rule, and
	// worthADigit a longer number.
	worthACondition = 0.025
	worthADigit     = 0.005
	// leastOdds is how many times a rule must multiply the odds of its kind, by
	// the lower end of its interval.
	leastOdds = 2
	// coveringRuns is how many of the heaviest runs a region must be worth for its
	// runs to show what else lies in it.
	coveringRuns = 30
)

// Rules finds rules on one set of independent runs.
type Rules struct {
	Space  *space.Space
	Points rows.Matrix
	// Weights holds the probability under the prior that each point stands for.
	// It is nil if the points are draws from the prior.
	Weights []float64
}

// For returns the rule that best separates the members from the other points by
// the F1 score under the prior. It is chosen on every other point and tested on
// the rest, and is nil unless it does clearly better there than having no rule.
//
// A rule joins its conditions by "and", or else, for members that lie all round
// the others, by "or".
func (r Rules) For(member func(row int) bool) *Rule {
	choosing, testing := r.half(0, member), r.half(1, member)
	s := choosing.newSearch()
	conditions, score := s.find()
	joiner, meets := " and ", func(point []float64) bool { return holdAll(conditions, point) }
	volume := s.volume(conditions)
	if s.members > 0.01 && s.worth(1, score, 1) {
		against, _ := s.opposite().find()
		if rest := s.total.minus(s.count(against)); against != nil && s.worth(s.f1(rest), score, 1) {
			joiner, meets = " or ", func(point []float64) bool { return !holdAll(against, point) }
			conditions, volume = nil, 1-s.volume(against)
			for _, c := range against {
				conditions = append(conditions, c.opposite())
			}
		}
	}
	if conditions == nil {
		return nil
	}
	rule := testing.test(meets, volume)
	if rule != nil {
		rule.Text = r.word(conditions, joiner)
	}
	return rule
}

// sample is half of the points, with weights that sum to 1.
type sample struct {
	space   *space.Space
	points  rows.Matrix
	weights []float64
	member  []bool
}

func (r Rules) half(parity int, member func(int) bool) sample {
	s := sample{space: r.Space}
	var picked []int
	for row := parity; row < r.Points.Rows; row += 2 {
		picked, s.member = append(picked, row), append(s.member, member(row))
	}
	if s.points, s.weights = r.Points.Pick(picked), slices.Repeat([]float64{1}, len(picked)); r.Weights != nil {
		s.weights = lists.Pick(r.Weights, picked)
	}
	floats.Scale(1/floats.Sum(s.weights), s.weights)
	return s
}

// test measures a rule that holds in some share of the prior, constraints aside.
func (s sample) test(meets func(point []float64) bool, volume float64) *Rule {
	var base, within, both, recall weighted.Tally
	for i, weight := range s.weights {
		met := meets(s.points.Row(i))
		base.Add(weight, s.member[i])
		both.Add(weight, met && s.member[i])
		if met {
			within.Add(weight, s.member[i])
		}
		if s.member[i] {
			recall.Add(weight, met)
		}
	}
	precision, heaviest := within.Estimate(), base.Hits.Plus(base.Misses).Largest
	if within.Hits.Total+within.Misses.Total < coveringRuns*heaviest {
		// The proposal avoids common outputs, so the runs may not show those within a
		// small region. But the prior itself says how much the region holds.
		wary := within
		wary.Misses.Add(heaviest)
		precision.Lower = wary.Estimate().Lower
		if e := both.Estimate(); !s.space.Constrained() && e.Lower/volume > precision.Lower && e.Lower < volume {
			if precision.Lower = e.Lower / volume; volume < leastRuns*heaviest || precision.Value > e.Upper/volume || precision.Value < precision.Lower {
				precision.Value, precision.Upper = min(e.Value/volume, 1), min(e.Upper/volume, 1)
			}
		}
	}
	odds := func(p float64) float64 { return p / (1 - p) }
	if within.Hits.Runs == 0 || odds(precision.Lower) < leastOdds*odds(base.Estimate().Value) || precision.Lower < precision.Value/3 {
		return nil
	}
	return &Rule{"", precision.Value, precision.Lower, precision.Upper, recall.Estimate().Value, within.Hits.Runs + within.Misses.Runs}
}

func (r Rules) word(conditions []condition, joiner string) string {
	slices.SortFunc(conditions, func(a, b condition) int {
		return cmp.Or(cmp.Compare(a.parameter, b.parameter), cmp.Compare(a.value, b.value), cmp.Compare(b.operator, a.operator))
	})
	var words []string
	for i, c := range conditions {
		if i > 0 && conditions[i-1] == (condition{c.parameter, ">=", c.value}) && c.operator == "<=" {
			words, c.operator = words[:len(words)-1], "=="
		}
		value := strconv.FormatFloat(c.value, 'g', -1, 64)
		if labels := r.Space.Labels(c.parameter); labels != nil {
			value = strconv.Quote(labels[int(c.value)])
		}
		words = append(words, fmt.Sprint(r.Space.Names()[c.parameter], " ", c.operator, " ", value))
	}
	return strings.Join(words, joiner)
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
