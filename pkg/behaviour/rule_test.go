package behaviour

import (
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

func testRules(t testing.TB, n int) Rules {
	t.Helper()
	s, err := space.New([]space.Parameter{
		{Name: "x", Min: new(0.0), Max: new(1.0)},
		{Name: "rate", Min: new(1e-6), Max: new(1.0), Scale: "log"},
		{Name: "n", Min: new(1.0), Max: new(8.0), Type: "integer"},
		{Name: "policy", Choices: []string{"none", "masks", "lockdown"}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	unit, err := s.Uniform(t.Context(), n, 1)
	if err != nil {
		t.Fatal(err)
	}
	return Rules{Space: s, Points: s.Points(unit)}
}

func TestRulesRecoverTheConditionsThatMadeThem(t *testing.T) {
	rules := testRules(t, 10_000)
	for want, member := range map[string]func(p []float64) bool{
		"x > 0.9":                          func(p []float64) bool { return p[0] > 0.9 },
		"x > 0.25 and x < 0.3":             func(p []float64) bool { return p[0] > 0.25 && p[0] < 0.3 },
		"rate < 0.0004 and n >= 6":         func(p []float64) bool { return p[1] < 4e-4 && p[2] > 5 },
		"n == 3":                           func(p []float64) bool { return p[2] == 3 },
		`n <= 2 and policy == "masks"`:     func(p []float64) bool { return p[2] < 3 && p[3] == 1 },
		`x < 0.5 and policy != "lockdown"`: func(p []float64) bool { return p[0] < 0.5 && p[3] != 2 },
	} {
		got := rules.For(func(i int) bool { return member(rules.Points.Row(i)) })
		if got == nil || got.Text != want || got.Precision != 1 || got.Recall != 1 {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	if got := rules.For(func(i int) bool { return i%3 == 0 }); got != nil {
		t.Errorf("members that no parameter explains got the rule %+v", got)
	}
}

func TestRareMembersThatFallByChanceGetNoRule(t *testing.T) {
	rules := testRules(t, 1000)
	for seed := range 20 {
		r, member := random.Rand(int64(seed), "members"), make([]bool, 1000)
		for i := range member {
			member[i] = r.Float64() < 0.02
		}
		if got := rules.For(func(i int) bool { return member[i] }); got != nil {
			t.Errorf("seed %d gives %+v", seed, got)
		}
	}
}

func TestMembersAllRoundTheOthersGetAlternatives(t *testing.T) {
	rules := testRules(t, 5000)
	got := rules.For(func(i int) bool { p := rules.Points.Row(i); return p[0] < 0.4 || p[0] > 0.5 || p[2] > 2 })
	if want := "x < 0.4 or x > 0.5 or n > 2"; got == nil || got.Text != want || got.Precision != 1 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The proposal crowds a corner in which half of the prior's draws are members,
// and draws nothing but those. So its own runs would claim a precision of 1.
func TestThePrecisionOfARareKindIsThatUnderThePrior(t *testing.T) {
	const n, corner = 4000, 1e-6
	rules, r := testRules(t, 2*n), random.Rand(1, "corner")
	member := func(i int) bool { x := rules.Points.At(i, 0); return x < corner && int(x/corner*1000)%2 == 0 }
	logRatios := make([]float64, 2*n)
	for i := range logRatios {
		for i < n && !member(i) {
			rules.Points.Row(i)[0] = corner * r.Float64()
		}
		logRatios[i] = math.Log(2 / corner * indicator(member(i)))
	}
	rules.Weights = weighted.Balance(logRatios, n)
	if got := rules.For(member); got == nil || got.Text != "x < 1e-06" || got.PrecisionLower > 0.5 || got.PrecisionUpper < 0.5 || got.Precision > 0.55 {
		t.Errorf("got %+v, want x < 1e-06 with a precision of a half", got)
	}
}

func TestARuleLittleBetterThanNoneIsNotShown(t *testing.T) {
	rules, r := testRules(t, 20_000), random.Rand(1, "members")
	member := make([]bool, rules.Points.Rows)
	for i := range member {
		member[i] = r.Float64() < 0.2+0.15*indicator(rules.Points.At(i, 0) > 0.5)
	}
	if got := rules.For(func(i int) bool { return member[i] }); got != nil {
		t.Errorf("got %+v", got)
	}
}

// The members' region is too small for its runs to vouch for it, so the precision rests on its share of the prior.
func TestTheOrderOfNumericChoicesDoesNotChangeARule(t *testing.T) {
	var rules []*Rule
	for _, choices := range [][]string{{"1", "2", "3", "4", "5"}, {"5", "4", "3", "2", "1"}} {
		s := testkit.Must(space.New([]space.Parameter{{Name: "x", Min: new(0.0), Max: new(1.0)}, {Name: "dose", Choices: choices}}, nil))
		points, r := rows.New(600, 2), random.Rand(1, "doses")
		for i := range points.Rows {
			copy(points.Row(i), []float64{r.Float64(), float64(1 + r.IntN(5))})
		}
		rules = append(rules, Rules{Space: s, Points: points}.For(func(i int) bool { return points.At(i, 0) < 0.1 && points.At(i, 1) <= 4 && i%8 < 6 }))
	}
	if rules[0] == nil || rules[1] == nil || rules[0].Text != rules[1].Text {
		t.Fatalf("got %+v and %+v", rules[0], rules[1])
	}
	testkit.Near(t, "the precision's lower end", rules[1].PrecisionLower, rules[0].PrecisionLower, 1e-9)
}
