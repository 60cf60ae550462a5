package space

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

func ranged(name string, least, most float64) Parameter {
	return Parameter{Name: name, Min: &least, Max: &most}
}

func integer(name string, least, most float64) Parameter {
	return Parameter{Name: name, Min: &least, Max: &most, Type: "integer"}
}

func onLogScale(p Parameter) Parameter {
	p.Scale = "log"
	return p
}

func mustNew(t testing.TB, parameters []Parameter, constraints ...string) *Space {
	t.Helper()
	s, err := New(parameters, constraints)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expectFaults(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if _, ok := errors.AsType[fault.List](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant a fault with %q", err, want)
		}
	}
}

func TestNewListsEveryFault(t *testing.T) {
	_, err := New([]Parameter{
		onLogScale(ranged("a", -3, 1)),
		ranged("a", 2, 1),
		ranged("seed", 1, 1),
		integer("n", 0.5, 3),
		{Name: "c", Choices: []string{"1", "1.0"}},
		{Name: "d", Min: new(math.NaN()), Scale: "lag"},
		{Name: "e", Value: new(1.0), Max: new(2.0)},
		{},
	}, []string{"a + nn < 1", "a + n"})
	expectFaults(t, err,
		"parameters[0].min: is -3, but must be above 0",
		`parameters[1].name: "a" is also the name of parameters[0]`, "parameters[1].max: is 1, which is below min",
		`parameters[2].name: "seed"`, "parameters[2].max: equals min",
		"parameters[3].min: is 0.5", "parameters[4].choices[1]",
		"parameters[5].min: must be a finite", "parameters[5].max: is required", `did you mean "log"`,
		"parameters[6]: takes only one", "parameters[7].name: is required", "parameters[7]: needs",
		"constraints[0]: at character 5", "constraints[1]: at character 1: expected a condition")

	parameters := []Parameter{ranged("a", 0, 3), ranged("β", 0, 1), ranged("real-terrain", 0, 1), {Name: "K", Value: new(3.0)}}
	_, err = New(parameters, []string{"a < 2 && a + β == 1", "K > 5"})
	expectFaults(t, err, "constraints[0]: ", "eliminate a parameter", `constraints[1]: "K > 5" is never true`)
	draw(t, mustNew(t, parameters, "floor(a) == 2", "a != β", "K > 1"), 100)
}

func TestValuesStayInsideAndMapBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		least := math.Pow(10, rapid.Float64Range(-300, 100).Draw(t, "least"))
		most := least * (1 + math.Pow(10, rapid.Float64Range(-3, 200).Draw(t, "width")))
		count := float64(rapid.IntRange(2, 1e9).Draw(t, "count"))
		s, err := New([]Parameter{
			ranged("a", -least, most), onLogScale(ranged("b", least, most)), {Name: "k", Value: &least},
			integer("c", -3, count), onLogScale(integer("d", 1, count)), {Name: "e", Choices: []string{"8", "2", "0.5"}},
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		u := rapid.Float64Range(-0.1, 1.1).Draw(t, "u")
		points := s.Points(rows.Of(slices.Repeat([]float64{u}, s.Dim())))
		unit := s.Unit(points)
		if !s.Inside(points.Data) || !slices.Equal(s.Points(unit).Data[2:], points.Data[2:]) {
			t.Fatalf("%v comes back as %v", points.Data, s.Points(unit).Data)
		}
		for i := range 2 {
			if math.Abs(unit.Data[i]-min(max(u, 0), 1)) > 1e-9 {
				t.Fatalf("%v comes back as %v", u, unit.Data[i])
			}
			slope := (s.Value(i, 0.4+1e-7) - s.Value(i, 0.4-1e-7)) / 2e-7
			if math.Abs(slope/s.Slope(i, 0.4)-1) > 1e-4 {
				t.Fatalf("the slope is %v, and by differences %v", s.Slope(i, 0.4), slope)
			}
		}
	})
}

func TestEndsAndTinyRatesAreExact(t *testing.T) {
	s := mustNew(t, []Parameter{ranged("rate", 0, 1), onLogScale(ranged("b", 1e-6, 0.3)), ranged("c", 0.1, 0.7)})
	points := rows.Of([]float64{1e-15, 1e-6, 0.1}, []float64{1, 0.3, 0.7})
	if back := s.Points(s.Unit(points)); !slices.Equal(back.Data, points.Data) {
		t.Errorf("%v comes back as %v", points.Data, back.Data)
	}
}

func TestDiscreteShares(t *testing.T) {
	s := mustNew(t, []Parameter{integer("n", 1, 3), onLogScale(integer("m", 1, 3))})
	const n = 1 << 12
	var counts [2][4]float64
	for i, x := range s.Points(Sobol(n, 2)).Data {
		counts[i%2][int(x)]++
	}
	for k := 1.0; k <= 3; k++ {
		for i, want := range []float64{1.0 / 3, math.Log((k+0.5)/(k-0.5)) / math.Log(7)} {
			if got := counts[i][int(k)] / n; math.Abs(got-want) > 1.0/n {
				t.Errorf("%s = %v has the share %v, want %v", s.Names()[i], k, got, want)
			}
		}
	}
}

func TestTables(t *testing.T) {
	s := mustNew(t, []Parameter{
		integer("k", 1, 3), {Name: "K", Value: new(9.0)},
		{Name: "the policy", Choices: []string{"none", "=all", "true"}}, {Name: "size", Choices: []string{"10", "0.5"}},
	})
	read := func(text string) (rows.Matrix, error) {
		parsed, err := table.Read([]byte(text), table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s.Read(parsed)
	}
	const want = "k,K,\"the policy\",size\n2,9,'=all,0.5\n1,9,true,10\n"
	for _, text := range []string{want, "Size;The Policy;k\n0,5;=all;2,0\n10;TRUE;1\n"} {
		if points, err := read(text); err != nil || string(s.Sheet(points).CSV()) != want {
			t.Errorf("%q gives %v, %v", text, points, err)
		}
	}
	_, err := read("k,K,the policy,size\n1.5,,nome,3\n")
	expectFaults(t, err, `row 2, column "k": 1.5 is not a whole`, `column "K": the value is missing`, `did you mean "none"`, "3 is not one of")
	_, err = read("K,size\n1,10\n")
	expectFaults(t, err, `"K" is another parameter`, `no column "the policy"`)
}

func TestFromSALib(t *testing.T) {
	for text, want := range map[string]string{
		"x1 -3.142 3\nx2 1e-3 1\n": "x1 -3.142 3 |x2 0.001 1 |",
		"x1 0 1\n":                 "x1 0 1 |",
		"# name low high\r\nx1,0,1,A\r\nx2,1,2,A\r\n":           "x1 0 1 |x2 1 2 |",
		"name\tlower\tupper\nx1\t0\t1\n":                        "x1 0 1 |",
		"x1 0 1 NA unif\nx2 1 10 NA logunif\ntotal 0 5 NA unif": "x1 0 1 |x2 1 10 log|total 0 5 |",
	} {
		parameters, err := FromSALib([]byte(text))
		var got strings.Builder
		for _, p := range parameters {
			fmt.Fprintf(&got, "%s %v %v %s|", p.Name, *p.Min, *p.Max, p.Scale)
		}
		if err != nil || got.String() != want {
			t.Errorf("%q gives %q, %v", text, got.String(), err)
		}
	}
	for text, want := range map[string]string{
		"x1 0 1 g cauchy\n":  `row 1, column 5: the distribution "cauchy"`,
		"x1 0 1 truncnorm\n": "needs four numbers",
		"x1 1 5 g triang\n":  "its peak as a share",
		"x1 0\n":             "a lower and an upper bound",
		"x1,0,1\nx2,,1\n":    "row 2, column 2: the bound is missing",
		"x1 0 one\nx2 0 1\n": `row 1, column 3: "one" is not a number`,
	} {
		_, err := FromSALib([]byte(text))
		expectFaults(t, err, want)
	}
}
