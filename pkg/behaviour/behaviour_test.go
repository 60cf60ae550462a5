package behaviour

import (
	"fmt"
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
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
	return Rules{s, s.Points(unit)}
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
		if got == nil || *got != (Rule{want, 1, 1}) {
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
		if got := rules.ForOrAgainst(func(i int) bool { return member[i] }); got != nil {
			t.Errorf("seed %d gives %+v", seed, got)
		}
	}
}

func TestMembersAllRoundTheOthersGetAlternatives(t *testing.T) {
	rules := testRules(t, 5000)
	got := rules.ForOrAgainst(func(i int) bool { p := rules.Points.Row(i); return p[0] < 0.4 || p[0] > 0.5 || p[2] > 2 })
	if want := (Rule{"x < 0.4 or x > 0.5 or n > 2", 1, 1}); got == nil || *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSeparateClustersAreCounted(t *testing.T) {
	for _, want := range []int{2, 4, 7} {
		r := random.Rand(1, "clusters")
		points := rows.New(1400, 1)
		for i := range points.Data {
			points.Data[i] = float64(i%want) + 0.03*r.NormFloat64()
		}
		if got := cluster(points, 0, 1).Rows; got != want {
			t.Errorf("found %d clusters of %d", got, want)
		}
	}
}

func TestTheCatalogueBeginsWithWhatUniformSamplingMissed(t *testing.T) {
	rules := testRules(t, 3000)
	learned := Runs{Points: rules.Points, Seeds: make([]int32, 3000)}
	var uniform Runs
	for i := range rules.Points.Rows {
		x := rules.Points.At(i, 0)
		learned.Outputs.Append([]float64{math.Floor(3*x) + x/100})
		learned.Seeds[i] = int32(i)
		uniform.Points.Append(rules.Points.Row(i))
		uniform.Outputs.Append([]float64{float64(i%10/9) + x/100})
	}
	outputs := []entropy.Output{{Name: "y", Width: 1}}
	frame, err := entropy.NewFrame(t.Context(), outputs, learned.Outputs)
	if err != nil {
		t.Fatal(err)
	}
	c := Study{Space: rules.Space, Outputs: outputs, Frame: frame, Learned: learned, Uniform: uniform}.Catalogue()
	var got []byte
	for _, b := range c.Behaviours {
		got = fmt.Appendf(got, "%s %.1f %.1f %v; ", b.Name, b.Share.Learned, b.Share.Uniform, b.Missed)
		if row := int(b.Typical.Seed); c.Learned[row] != b.ID || b.Typical.Parameters["x"] != rules.Points.At(row, 0) {
			t.Errorf("%s has the typical run %+v", b.Name, b.Typical)
		}
	}
	if want := "high y 0.3 0.0 true; moderate y 0.3 0.1 false; low y 0.3 0.9 false; "; string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
