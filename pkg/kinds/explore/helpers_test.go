package explore_test

import (
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
)

// exploration is a finished explore job under test.
type exploration struct {
	*kindtest.Bench
	*explore.Result
	out *engine.Output
}

// explore runs a spec that lacks only its kind. Unless it says otherwise, its
// budget and its report are small.
func explored(b *kindtest.Bench, name, spec string) exploration {
	b.Helper()
	for field, value := range map[string]string{"budget:": " {runs: 2000}", "samples:": " 2000"} {
		if !strings.Contains(spec, field) {
			spec += "\n" + field + value
		}
	}
	out := b.Run(name, "kind: explore\n%s", spec)
	return exploration{b, out.Result.(*explore.Result), out}
}

// share returns the share of a file's rows whose value in a column meets a condition.
func (e exploration) share(file, column string, condition func(float64) bool) float64 {
	e.Helper()
	values := e.Column(e.out.Files[file], column)
	n := len(values)
	return float64(len(slices.DeleteFunc(values, func(v float64) bool { return !condition(v) }))) / float64(n)
}

func (e exploration) notes(want ...string) {
	e.Helper()
	for _, w := range want {
		if !strings.Contains(strings.Join(e.Notes, "\n"), w) {
			e.Errorf("no note says %q: %q", w, e.Notes)
		}
	}
}

func above(limit float64) func(float64) bool { return func(v float64) bool { return v > limit } }
func below(limit float64) func(float64) bool { return func(v float64) bool { return v < limit } }
