package explore_test

import (
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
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

func (e exploration) probability(where string) job.Probability {
	e.Helper()
	p, err := explore.Probability(e.Context(), e.out.File, job.ProbabilityRequest{Where: where})
	if err != nil {
		e.Fatal(err)
	}
	return p
}

// holds fails the test unless an estimate is within one and a half times its
// interval of the truth, which is three standard errors.
func (e exploration) holds(p job.Probability, truth float64) {
	e.Helper()
	e.Between("the truth", truth, p.Value-1.5*(p.Value-p.Lower), p.Value+1.5*(p.Upper-p.Value))
}

// behaviour returns the first whose name has some words in it.
func (e exploration) behaviour(words string) behaviour.Behaviour {
	e.Helper()
	var names []string
	for _, b := range e.Behaviours {
		if names = append(names, b.Name); strings.Contains(b.Name, words) {
			return b
		}
	}
	e.Fatalf("none of %q says %q", names, words)
	return behaviour.Behaviour{}
}

// says fails the test unless the summary has some words in it.
func (e exploration) says(words string) {
	e.Helper()
	report, err := engine.Report(e.out.File)
	if err != nil {
		e.Fatal(err)
	}
	if summary := strings.Join(report.Summary(), "\n"); !strings.Contains(summary, words) {
		e.Errorf("%q is not in:\n%s", words, summary)
	}
}

func above(limit float64) func(float64) bool { return func(v float64) bool { return v > limit } }
func below(limit float64) func(float64) bool { return func(v float64) bool { return v < limit } }
