package table

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// The columns that NetLogo's BehaviorSpace adds to a table of runs.
const (
	netLogoRun  = "[run number]"
	netLogoStep = "[step]"
)

// locateBehaviorSpace skips NetLogo's preamble, which holds a small table of
// its own.
func (s *sample) locateBehaviorSpace() (layout, error) {
	for _, r := range s.rows {
		if r.cells[0] == netLogoRun && r.numbers == 0 {
			return headerAt(r), nil
		}
	}
	return layout{}, fault.New("", `this BehaviorSpace export has no row for each run; export it again as "table output"`)
}

// lastSteps reduces a BehaviorSpace table with a row for every step to each
// run's last, unless the caller asks for the steps. Any other table is kept whole.
func (t *Table) lastSteps() (*Table, error) {
	run, step := slices.Index(t.names, netLogoRun), slices.Index(t.names, netLogoStep)
	if run < 0 || step < 0 || len(Match(netLogoStep, t.want)) > 0 {
		return t, nil
	}
	steps, err := t.Numbers(step)
	if err != nil {
		return nil, err
	}
	// Runs made in parallel take turns, and experiments that were joined use the
	// same run numbers. The columns before the step hold the parameters.
	latest, superseded := map[string]int{}, make([]bool, t.Len())
	for row, id := range t.Text(run) {
		if before, ok := latest[id]; ok && steps[before] < steps[row] && t.startsAlike(before, row, step) {
			superseded[before] = true
		}
		latest[id] = row
	}
	return t.Keep(func(row int) bool { return !superseded[row] }), nil
}

// startsAlike reports whether two rows agree in their first few columns.
func (t *Table) startsAlike(a, b, columns int) bool {
	return !slices.ContainsFunc(t.cells[:columns], func(j int) bool { return t.raw(a, j) != t.raw(b, j) })
}
