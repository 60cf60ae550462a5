package sim

import (
	"cmp"
	"fmt"
	"slices"
)

// Failure counts the runs that failed for one reason.
type Failure struct {
	Reason string `json:"reason"`
	Runs   int    `json:"runs"`
}

// Tally counts failed runs by reason. The zero value is empty.
type Tally struct {
	Total   int
	Reasons []Failure
}

// Reasons often quote a number, so there can be as many as runs.
const (
	reasonsCounted  = 100
	reasonsReported = 5
)

// Add counts one failed run.
func (t *Tally) Add(reason string) {
	t.Total++
	if i := slices.IndexFunc(t.Reasons, func(f Failure) bool { return f.Reason == reason }); i >= 0 {
		t.Reasons[i].Runs++
	} else if len(t.Reasons) < reasonsCounted {
		t.Reasons = append(t.Reasons, Failure{reason, 1})
	}
}

// Commonest returns the few reasons that most runs failed for.
func (t *Tally) Commonest() []Failure {
	sorted := slices.Clone(t.Reasons)
	slices.SortStableFunc(sorted, func(a, b Failure) int { return cmp.Compare(b.Runs, a.Runs) })
	return sorted[:min(len(sorted), reasonsReported)]
}

// AllFailed returns an error with the commonest reason if some runs were made and each of them failed.
func (t *Tally) AllFailed(runs int) error {
	if runs == 0 || t.Total != runs {
		return nil
	}
	return fmt.Errorf("every run failed: %s", t.Commonest()[0].Reason)
}
