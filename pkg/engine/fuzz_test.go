package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

// FuzzRead checks that any text is a plan or a list of faults, and that a
// worker makes the same plan from the spec as it is stored.
func FuzzRead(f *testing.F) {
	for _, example := range examples.List() {
		f.Add([]byte(example.Text))
	}
	const square = "parameters: [{name: a, min: 0, max: 1}, {name: n, min: 1, max: 8, type: integer}, {name: c, choices: [x, y]}]"
	for _, spec := range []string{
		`{kind: simulate, points: {lhs: 4}, replicates: 2, derivatives: [a], model: {outputs: [{name: y, value: "a*n"}]}, ` + square + `}`,
		`{kind: explore, samples: 100, budget: {runs: 900}, constraints: ["a < n"], model: {external: true, outputs: [{name: y, length: 2}]}, ` + square + `}`,
		`{kind: design, size: 2, candidates: {sobol: 9}, keep: {csv: "a,n,c\n0,1,x"}, kernel: {type: gaussian, theta: 2, trend: linear}, ` + square + `}`,
		`{kind: design, size: 1, method: exact, covariance: {csv: "2,1\n1,2"}}`,
		`{kind: emulate, inputs: [x], outputs: [y], data: {csv: "x,y,dy/dx\n0,0,1\n1,1,\n2,4,4"}}`,
		`{"kind": "simulate", "points": {"sobol": 2}, "model": {"builtin": "sir", "agents": {"network": {"edges": {"csv": "a,\ud83d\ude00\nb,a"}}}}}`,
	} {
		f.Add([]byte(spec))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		plan, err := engine.Read(ctx, text, engine.Inputs{})
		if faults, _ := errors.AsType[fault.List](err); len(faults) > 0 || ctx.Err() != nil {
			return
		}
		if err != nil {
			t.Fatalf("the refusal names no fault: %v", err)
		}
		if plan.Runs < 0 || plan.Bytes < 0 {
			t.Fatalf("the plan has %d runs and %d bytes, which would pass any limit", plan.Runs, plan.Bytes)
		}
		stored := testkit.Must(json.Marshal(plan.Spec))
		again, err := engine.Restore(t.Context(), stored, engine.Inputs{})
		if err != nil || again.Runs != plan.Runs || again.Bytes != plan.Bytes {
			t.Fatalf("stored as %s, the spec plans otherwise: %v", stored, err)
		}
		if replanned := testkit.Must(json.Marshal(again.Spec)); !bytes.Equal(replanned, stored) {
			t.Fatalf("planning again turns %s into %s", stored, replanned)
		}
		given, _ := kinds.All.Parse(text)
		before := testkit.Must(json.Marshal(given))
		_, _ = engine.Prepare(ctx, given, engine.Inputs{})
		if after := testkit.Must(json.Marshal(given)); !bytes.Equal(after, before) {
			t.Fatalf("planning changed its argument from %s to %s", before, after)
		}
	})
}
