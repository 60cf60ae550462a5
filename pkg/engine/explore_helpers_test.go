package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/job"
)

// exploration is a finished explore job under test.
type exploration struct {
	*bench
	*job.ExploreResult
	out *Output
}

// explore runs a spec that lacks only its kind. Unless it says otherwise, its
// budget and its report are small.
func (b *bench) explore(name, spec string) exploration {
	b.Helper()
	for field, value := range map[string]string{"budget:": " {runs: 2000}", "samples:": " 2000"} {
		if !strings.Contains(spec, field) {
			spec += "\n" + field + value
		}
	}
	out := b.run(name, "kind: explore\n%s", spec)
	return exploration{b, out.Result.(*job.ExploreResult), out}
}

// share returns the share of a file's rows whose value in a column meets a condition.
func (e exploration) share(file, column string, condition func(float64) bool) float64 {
	e.Helper()
	values := e.column(e.out.Files[file], column)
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

func (b *bench) between(what string, got, low, high float64) {
	b.Helper()
	if !(got >= low && got <= high) {
		b.Errorf("%s is %g, want %g to %g", what, got, low, high)
	}
}

// unitCube returns the parameters x1, x2, … in [0,1] and a model with outputs y1, y2, ….
func unitCube(dim int, values ...string) string {
	outputs := make([]string, len(values))
	for i, value := range values {
		outputs[i] = fmt.Sprintf("{name: y%d, value: %q}", i+1, value)
	}
	return unitParameters(dim) + fmt.Sprintf("model: {outputs: [%s]}\n", strings.Join(outputs, ", "))
}

func above(limit float64) func(float64) bool { return func(v float64) bool { return v > limit } }
func below(limit float64) func(float64) bool { return func(v float64) bool { return v < limit } }
