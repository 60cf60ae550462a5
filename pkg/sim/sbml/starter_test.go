package sbml_test

import (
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
