package autodiff

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// fixture holds the names that the case files use.
type fixture struct {
	*Scope
	inputs []Node
}

var point = []float64{2, -3, 0.5, 4, 7, 1}

func newFixture() fixture {
	f := fixture{Scope: NewScope(NewGraph())}
	for _, name := range []string{"x", "y", "β", "n₁", "I[3]"} {
		f.inputs = append(f.inputs, f.Declare(name))
	}
	f.inputs = append(f.inputs, f.Declare("policy", "none", "masks", "lockdown"))
	return f
}

func (f fixture) must(t *testing.T, text string) Node {
	t.Helper()
	n, err := f.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return n
}

func (f fixture) eval(n Node, at []float64) float64 {
	return f.graph.Compile(f.inputs, []Node{n}).Eval(rows.Of(at)).Data[0]
}

// cases returns the two sides of each line of a case file.
func cases(t testing.TB, name string) (list [][2]string) {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if left, right, ok := strings.Cut(line, " => "); ok && line[0] != '#' {
			list = append(list, [2]string{left, strings.TrimSpace(right)})
		}
	}
	return list
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func check(t *testing.T, c [2]string, got float64) {
	t.Helper()
	if want, err := strconv.ParseFloat(c[1], 64); err != nil || !same(got, want) && !(math.Abs(got-want) < 1e-13) {
		t.Errorf("%s gives %v, want %s", c[0], got, c[1])
	}
}

func TestValues(t *testing.T) {
	for _, c := range cases(t, "values.txt") {
		f := newFixture()
		n := f.must(t, c[0])
		check(t, c, f.eval(n, point))

		numbers := map[Node]Node{}
		for i, input := range f.inputs {
			numbers[input] = f.graph.Const(point[i])
		}
		folded, constant := f.graph.Value(f.graph.Substitute(numbers, n)[0])
		if check(t, c, folded); !constant {
			t.Errorf("%s does not fold", c[0])
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range cases(t, "errors.txt") {
		if _, err := newFixture().Parse(c[0]); err == nil || err.Error() != c[1] {
			t.Errorf("%s\ngot  %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestDerivativesAtEdges(t *testing.T) {
	for _, c := range cases(t, "edges.txt") {
		f := newFixture()
		check(t, c, f.eval(f.graph.Derive(f.inputs[0], f.must(t, c[0]))[0], point))
	}
}

func TestFirstAndSecondDerivativesMatchFiniteDifferences(t *testing.T) {
	texts := []string{"x*y - y/x + -x", "x^y", "x^-3*y^7", "x % y", "x > y ? x*y : y^2", "x < y ? x*y : y^2"}
	for name, function := range builtins {
		args := []string{"x*y", "y^2", "exp(x)"}[:max(function.arity, -2*function.arity)]
		texts = append(texts, name+"("+strings.Join(args, ", ")+")")
	}
	at := append([]float64{0.3, 0.8}, point[2:]...)
	for _, text := range texts {
		f := newFixture()
		first := f.must(t, text)
		for _, n := range []Node{first, f.graph.Derive(f.inputs[1], first)[0]} {
			for i := range 2 {
				up, down := slices.Clone(at), slices.Clone(at)
				up[i] += 1e-6
				down[i] -= 1e-6
				got, want := f.eval(f.graph.Derive(f.inputs[i], n)[0], at), (f.eval(n, up)-f.eval(n, down))/2e-6
				if !(math.Abs(got-want) <= 1e-7*max(1, math.Abs(want))) {
					t.Errorf("%s by input %d: %v, want %v", text, i, got, want)
				}
			}
		}
	}
}

func TestMargins(t *testing.T) {
	for text, want := range map[string]float64{
		"x + y <= 1": 2, "x > 5": -3, "x == y": -5, "x != y": 5, "!(x > 5)": 3,
		"0 < x < 2.5": 0.5, "x < 0 || y > 0": -2, "y < 0 ? x < 3 : x < 9": 1,
	} {
		f := newFixture()
		n, err := f.Condition(text)
		if got := f.eval(f.graph.Margin(n), point); err != nil || got != want {
			t.Errorf("%s: margin %v, error %v, want %v", text, got, err, want)
		}
	}
	if _, err := newFixture().Condition("x + (y < 1)"); err == nil {
		t.Error("a quantity passes for a condition")
	}
}

func TestDefinitionsThatDoubleStaySmall(t *testing.T) {
	definitions := map[string]string{"d1000": "x"}
	for i := range 1000 {
		definitions[fmt.Sprint("d", i)] = fmt.Sprintf("(d%d + d%[1]d)/2", i+1)
	}
	f := newFixture()
	if err := f.Define(definitions); err != nil {
		t.Fatal(err)
	}
	if got := f.eval(f.graph.Derive(f.inputs[0], f.must(t, "d0^2"))[0], point); got != 4 || f.graph.Len() > 5000 {
		t.Errorf("derivative %v from %d nodes", got, f.graph.Len())
	}
}

func TestDefinitionsReportEachFaultOnce(t *testing.T) {
	err := newFixture().Define(map[string]string{"a": "b", "b": "c + 1", "c": "a", "d": "1 +", "e": "a + d", "x": "1", "no name": "1"})
	want := `d: at character 4: expected a number, a name or "(", found the end
no name: is not a name: use letters, digits and _, with no digit first
x: the name x is already in use
a: is defined by itself: a → b → c → a`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v", err)
	}
}

func TestACallIsResolvedOnceWhereItIsWritten(t *testing.T) {
	f := newFixture()
	var words []string
	f.Func("share", 1, func(c Call) (Node, error) {
		word, _ := c.Word(0)
		words = append(words, word)
		return f.graph.Input(word), nil
	})
	if err := f.Define(map[string]string{"s": "share(S)"}); err != nil {
		t.Fatal(err)
	}
	if n := f.must(t, `s*s + (0 < share("I") < 1)`); !slices.Equal(words, []string{"S", "I"}) || len(f.graph.Inputs(n)) != 2 {
		t.Errorf("resolved %v", words)
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("(", 5000):       "nested more than",
		strings.Repeat("-", 5000) + "x": "nested more than",
		strings.Repeat("x+", 2e4) + "x": "longer than",
	} {
		if _, err := newFixture().Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10s…: %v", text, err)
		}
	}
	f := newFixture()
	if got := f.eval(f.must(t, strings.Repeat("x+", 4999)+"x"), point); got != 1e4 {
		t.Errorf("a long sum gives %v", got)
	}
}

// FuzzParse checks that any text gives an error with a position, or a node that
// can be differentiated and run.
func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(cases(f, "values.txt"), cases(f, "errors.txt")) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		f := newFixture()
		n, err := f.Parse(text)
		if err == nil {
			f.eval(f.graph.Add(f.graph.Margin(n), f.graph.Derive(f.inputs[0], n)[0]), point)
		} else if e, ok := errors.AsType[*Error](err); !ok || e.Position < 1 || e.Position > utf8.RuneCountInString(text)+1 {
			t.Errorf("%q: %v", text, err)
		}
	})
}
