package sbml_test

import (
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/sbml"
	"github.com/gamut-sim/gamut/pkg/space"
)

// compile compiles a model with parameters that range over [0, 100].
func compile(t testing.TB, m *sim.Model, names ...string) (sim.Simulator, sim.Traits, error) {
	t.Helper()
	var parameters []space.Parameter
	for _, name := range names {
		parameters = append(parameters, space.Parameter{Name: name, Min: new(0.0), Max: new(100.0)})
	}
	return sbml.Compile(t.Context(), m, testkit.Must(space.New(parameters, nil)), nil)
}
