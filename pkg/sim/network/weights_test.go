package network_test

import (
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/network"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Each table has edges of 2 and 0.5 from its middle agent.
func TestWeightsAreReadOrNamed(t *testing.T) {
	for text, name := range map[string]string{
		"from,to,minutes\na,b,2\nb,c,0.5":                              "minutes",
		"a b 2\nb c 0.5\na c 0":                                        "3",
		"1 2 2\n2 3 0.5\n2 1 2\n3 2 0.5":                               "3",
		"source,target,t,Weight\n1,2,7,2\n2,3,8,0.5":                   "weight",
		"1 2 {'day': 3, 'weight': 2}\n2 3 {'day': 1, 'weight': 0.5}\n": "weight",
		",a,b,c\na,0,2,0\nb,2,0,0.5\nc,0,0.5,0":                        "entries",
	} {
		n := &sim.Network{Edges: &table.Source{CSV: text}}
		if plain, err := network.New(t.Context(), n, nil); err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		} else if plain.Read.UnusedWeight != name || plain.Graph().Weighted() {
			t.Errorf("%q gave %+v", text, plain.Read)
		}
		n.Weight = name
		plan := testkit.Must(network.New(t.Context(), n, nil))
		g := plan.Graph()
		if g.Real(g.Degree(0)) != 2 || g.Real(g.Degree(1)) != 2.5 || *plan.Read != (sim.NetworkSize{Agents: 3, Edges: 2, Weight: name}) {
			t.Errorf("%q gave %+v and %+v", text, plan.Read, g)
		}
	}
}
