package behaviour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Rule is a short condition on the parameters that picks out some runs.
type Rule struct {
	Text      string  `json:"text" doc:"The condition, in the language of constraints."`
	Precision float64 `json:"precision" doc:"The share of the runs that meet it which are of this kind."`
	Recall    float64 `json:"recall" doc:"The share of the runs of this kind which meet it."`
}

const (
	maxConditions = 4
	// worthACondition is the rise in F1 that justifies a longer rule, and
	// worthADigit a longer number.
	worthACondition = 0.02
	worthADigit     = 0.005
	// searchRuns is how many runs of either kind are enough to search on.
	searchRuns = 1500
)

// Rules finds rules on one set of points.
type Rules struct {
	Space  *space.Space
	Points rows.Matrix
}

// For returns the rule that best separates the members from the other points by
// the F1 score, or nil if none does better than chance could.
func (r Rules) For(member func(row int) bool) *Rule { return r.measure(r.find(member), member) }

// ForFirst is [Rules.For] on the first n points. It prefers the rule that all
// the points give, unless that fits the first ones much worse: their own rule
// leaves out whatever they all share, which may be what brings the members about.
func (r Rules) ForFirst(n int, member func(row int) bool) *Rule {
	const worthHolding = 0.1 // in F1
	first := Rules{r.Space, r.Points.Slice(0, n)}
	own, general := first.For(member), first.measure(r.find(member), member)
	if general != nil && (own == nil || general.f1() > own.f1()-worthHolding) {
		return general
	}
	return own
}

func (r Rules) measure(conditions []condition, member func(int) bool) *Rule {
	if conditions == nil {
		return nil
	}
	met, all := r.count(conditions, member)
	return newRule(r.word(conditions, " and "), met, all)
}

// ForOrAgainst is like [Rules.For], but also tries the opposite of a rule for
// the other points, such as "a < 0.1 or b > 0.9". That suits members which lie
// all round the others.
func (r Rules) ForOrAgainst(member func(row int) bool) *Rule {
	rule, conditions := r.For(member), r.find(func(row int) bool { return !member(row) })
	if conditions == nil {
		return rule
	}
	met, all := r.count(conditions, member)
	for i, c := range conditions {
		conditions[i] = c.opposite()
	}
	against := newRule(r.word(conditions, " or "), all.minus(met), all)
	if rule == nil || against != nil && against.f1() > rule.f1()+worthACondition {
		return against
	}
	return rule
}

func newRule(text string, met, all tally) *Rule {
	if met.members == 0 {
		return nil
	}
	return &Rule{text, met.members / met.all, met.members / all.members}
}

func (r *Rule) f1() float64 { return 2 / (1/r.Precision + 1/r.Recall) }

// find adds conditions greedily, and returns the longest rule on the way that
// is beyond chance.
func (r Rules) find(member func(int) bool) (best []condition) {
	s := r.newSearch(member)
	var conditions []condition
	score := s.score(nil)
	for len(conditions) < maxConditions {
		longer := append(slices.Clone(conditions), s.bestBeside(conditions))
		// The earlier thresholds were set without the new condition.
		for range 2 {
			for i := range longer {
				longer[i] = s.bestBeside(slices.Delete(slices.Clone(longer), i, i+1))
			}
		}
		better := s.score(longer)
		// Where nearly all are members, little is left to gain.
		if better <= score+worthACondition*min(1, 5*(1-score)) {
			break
		}
		conditions, score = longer, better
		if r.beyondChance(conditions, member) {
			best = conditions
		}
	}
	best = slices.DeleteFunc(best, func(c condition) bool { return c.operator == "" })
	for i := range best {
		s.round(best, i)
	}
	return best
}

// beyondChance reports whether a rule's likelihood ratio against having none
// is more than the number of rules of its length that there were to choose from.
func (r Rules) beyondChance(conditions []condition, member func(int) bool) bool {
	met, all := r.count(conditions, member)
	choices := 2 * float64(r.Space.Dim()) * min(all.members, all.all-all.members)
	return met.logLikelihood()+all.minus(met).logLikelihood()-all.logLikelihood() > float64(len(conditions))*math.Log(choices)+2
}

// count tallies the points, and those of them that meet a rule.
func (r Rules) count(conditions []condition, member func(int) bool) (met, all tally) {
	for i := range r.Points.Rows {
		point := tally{1, indicator(member(i))}
		if all = all.plus(point); holdAll(conditions, r.Points.Row(i)) {
			met = met.plus(point)
		}
	}
	return met, all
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

type condition struct {
	parameter int
	operator  string
	value     float64
}

func (c condition) holds(point []float64) bool {
	switch x := point[c.parameter]; c.operator {
	case "<":
		return x < c.value
	case "<=":
		return x <= c.value
	case ">":
		return x > c.value
	case ">=":
		return x >= c.value
	case "==":
		return x == c.value
	case "!=":
		return x != c.value
	}
	return true
}

// opposite returns the condition that holds where c does not. For a continuous
// parameter the threshold itself is too rare to mention.
func (c condition) opposite() condition {
	c.operator = map[string]string{"<": ">", ">": "<", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}[c.operator]
	return c
}

func holdAll(conditions []condition, point []float64) bool {
	for _, c := range conditions {
		if !c.holds(point) {
			return false
		}
	}
	return true
}
