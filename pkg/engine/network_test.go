package engine_test

import (
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
)

func TestAResultStatesTheNetworkThatWasRead(t *testing.T) {
	const spec = `{kind: simulate, points: {sobol: 2}, model: {builtin: sir, agents: {network: {edges: {csv: "1,2\n2,1\n2,3\n9,9\n"}}}}}`
	out := testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{}))
	if summary := testkit.Must(engine.Report(out.File)).Summary(); !slices.Contains(summary, "The network that was read has 4 agents and 2 edges.") {
		t.Errorf("got %q", summary)
	}
}
