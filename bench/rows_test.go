//go:build linux

package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamut-sim/gamut/pkg/kinds"
)

// The table takes minutes, so a spec that has gone stale should show up here.
func TestRowsAreNamedOnceAndValid(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range allRows() {
		if seen[r.name()] {
			t.Errorf("two rows are named %s", r.name())
		}
		seen[r.name()] = true
		if r.spec == "" {
			continue
		}
		if _, err := kinds.All.Parse([]byte(r.spec)); err != nil {
			t.Errorf("%s: %v", r.name(), err)
		}
	}
}

func TestGradientColumnsAgreeWithFiniteDifferences(t *testing.T) {
	for _, f := range []function{ripple, borehole} {
		row := make([]float64, 2*f.dim+1)
		runsOf("runs.csv", f, 1, true).fill(0, rand.New(rand.NewPCG(1, 2)), row)
		at := func(input int, step float64) float64 {
			u := make([]complex128, f.dim)
			for j := range u {
				u[j] = complex(row[j], 0)
			}
			u[input] += complex(step, 0)
			return real(f.at(u))
		}
		for j, got := range row[f.dim+1:] {
			if want := (at(j, 1e-6) - at(j, -1e-6)) / 2e-6; math.Abs(got-want) > 1e-6*(1+math.Abs(want)) {
				t.Errorf("%d inputs, derivative %d: got %v, want %v", f.dim, j, got, want)
			}
		}
	}
}
