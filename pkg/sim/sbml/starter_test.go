package sbml_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim/sbml"
)

func TestTheRepressilatorStartsWithItsCycle(t *testing.T) {
	d := testkit.Must(sbml.Read([]byte(unpack(t, "published_models.tar.gz")["Elowitz_Nature2000.xml"])))
	spec := testkit.Must(d.Starter(t.Context(), "model.xml", 0))
	// The reporter has no effect on the ring of three genes.
	for _, want := range []string{"duration: 3000", `{name: "n_Hill", min: 0.761, max: 3.05`, `# - {name: "eff_GFP"`, "name: oscillating"} {
		if !strings.Contains(spec, want) {
			t.Errorf("the spec lacks %s:\n%s", want, spec)
		}
	}
}

// starterOf returns the first spec of a model whose variables x0, x1… start at 1 and have
// the given rates, and the parameters that it varies. Those are k0, k1…, all 1, and a dose of 0.
func starterOf(t *testing.T, constants int, duration float64, rates ...string) (spec, varied string) {
	t.Helper()
	var parameters, rules strings.Builder
	for i := range constants {
		fmt.Fprintf(&parameters, `<parameter id="k%d" value="1"/>`, i)
	}
	for i, rate := range rates {
		fmt.Fprintf(&parameters, `<parameter id="x%d" value="1" constant="false"/>`, i)
		fmt.Fprintf(&rules, `<rateRule variable="x%d"><math xmlns="http://www.w3.org/1998/Math/MathML">%s</math></rateRule>`, i, rate)
	}
	d := testkit.Must(sbml.Read(fmt.Appendf(nil, `<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model>
<listOfParameters>%s<parameter id="dose" value="0"/></listOfParameters><listOfRules>%s</listOfRules></model></sbml>`, &parameters, &rules)))
	spec = testkit.Must(d.Starter(t.Context(), "model.xml", duration))
	for _, match := range regexp.MustCompile(`"(k\d+)", min`).FindAllStringSubmatch(spec, -1) {
		varied += " " + match[1]
	}
	return spec, strings.TrimSpace(varied)
}

// decay returns the rate −k·x/slowness.
func decay(k, x int, slowness float64) string {
	return fmt.Sprintf(`<apply><times/><cn>%v</cn><ci>k%d</ci><ci>x%d</ci></apply>`, -1/slowness, k, x)
}

func TestScreeningFindsTheStrongestOfManyConstants(t *testing.T) {
	var terms, want []string
	for k := range 300 {
		slowness := 1e4
		if k%15 == 7 {
			slowness, want = 20, append(want, fmt.Sprint("k", k))
		}
		terms = append(terms, decay(k, 0, slowness))
	}
	if _, varied := starterOf(t, 300, 1, "<apply><plus/>"+strings.Join(terms, "")+"</apply>"); varied != strings.Join(want, " ") {
		t.Errorf("the spec varies %s, want %s", varied, want)
	}
}

func TestAModelThatAlwaysEndsTheSameIsWatchedOnItsWay(t *testing.T) {
	spec, varied := starterOf(t, 1, 60, decay(0, 0, 1))
	if varied != "k0" || !strings.Contains(spec, `value: "mean(x0)"}`) {
		t.Error(spec)
	}
}

func TestTheOneVariableThatMovesIsFound(t *testing.T) {
	for _, moving := range []int{0, 1, 2} {
		rates := slices.Repeat([]string{"<ci>dose</ci>"}, 120)
		rates[moving] = decay(0, moving, 1)
		spec, varied := starterOf(t, 1, 2, rates...)
		if varied != "k0" || !strings.Contains(spec, fmt.Sprintf("mean(x%d)", moving)) || !strings.Contains(spec, "that are 0: dose\n") {
			t.Error(spec)
		}
	}
}
