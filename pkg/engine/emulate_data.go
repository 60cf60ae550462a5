package engine

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// runTable is the spec's data: a row a run, with columns named as a simulate
// job names them.
type runTable struct {
	emulator.Data
	table *table.Table
	lines []int // of each run in the user's file
	notes []string
	// caseMatters is set if two inputs or outputs differ only in case, so that
	// dy/dK cannot stand for dy/dk.
	caseMatters bool
}

// These ignore case, as finding a column does.
var (
	derivativePattern = regexp.MustCompile(`(?i)^d(.+?)/d(.+)$`)
	errorPattern      = regexp.MustCompile(`(?i)^(.+)` + table.ErrorSuffix + `$`)
)

func (r *runTable) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *runTable) hasDerivatives() bool {
	return slices.ContainsFunc(r.Outputs, func(o emulator.Output) bool { return o.Gradients.Rows > 0 })
}

// openRuns opens the spec's data, without the rows that lack an input.
func (p *planner) openRuns(ctx context.Context, inputs []string) *runTable {
	t := p.table(ctx, "data", *p.Spec.Data, table.Options{Want: slices.Concat(inputs, p.Spec.Outputs)})
	if t == nil {
		return nil
	}
	// Rows may have failed or be sparse, so this only spares reading a vast table.
	if limit := 10 * emulator.MaxObservations; t.Len() > limit {
		p.faults.Add("data", "has %d rows, and an output takes at most %d values and derivatives", t.Len(), emulator.MaxObservations)
		return nil
	}
	lacking := make([]bool, t.Len())
	for _, name := range inputs {
		if column, err := t.Find(name); err == nil {
			// In a choice, "none" and "NA" are labels like any other.
			text, labels := isText(t, column), p.labelsOf(name)
			for row, cell := range t.Text(column) {
				lacking[row] = lacking[row] || cell == "" || !text && t.Missing(row, column) && !slices.Contains(labels, cell)
			}
		}
	}
	r := &runTable{table: t.Keep(func(row int) bool { return !lacking[row] })}
	if r.table.Len() == 0 {
		p.faults.Add("data", "has no row with a value for every input")
		return nil
	}
	if first := slices.Index(lacking, true); first >= 0 {
		r.note("Rows that lack an input were left out: %d in all, from row %d on.", t.Len()-r.table.Len(), t.Line(first))
	}
	for row := range r.table.Len() {
		r.lines = append(r.lines, r.table.Line(row))
	}
	return r
}

// labelsOf returns the choices that the spec gives a parameter, if any.
func (p *planner) labelsOf(name string) []string {
	for _, given := range p.Spec.Parameters {
		if given.Name == name {
			return given.Choices
		}
	}
	return nil
}

// readRuns reads the points and the spec's outputs, and reports whether they are sound.
func (p *planner) readRuns(r *runTable, s *space.Space) bool {
	spec, before := p.Spec, len(p.faults)
	var err error
	if r.Points, err = readPlaces(r.table, s); err != nil {
		p.faults.Nest("data", err)
	}
	if len(spec.Outputs) == 0 {
		if spec.Outputs = r.otherColumns(s.Names(), spec.Parameters); len(spec.Outputs) == 0 {
			p.faults.Add("outputs", "the data has no column of numbers besides the inputs")
		}
	}
	if !p.checkOutputNames(s) {
		return false
	}
	names := slices.Concat(s.Names(), spec.Outputs)
	for i, name := range names {
		r.caseMatters = r.caseMatters || slices.ContainsFunc(names[:i], func(other string) bool { return strings.EqualFold(name, other) })
	}
	r.noteStrayDerivatives()
	wanted := spec.Derivatives
	wanted.All = wanted.All || !wanted.Given
	by, err := wanted.Of(s)
	p.ok("derivatives", err)
	for i, name := range spec.Outputs {
		if column, err := r.table.Find(name); p.ok(fault.Index("outputs", i), err) {
			output, err := r.readOutput(r.table.Names()[column], s.Names(), by)
			output.Name = name
			p.ok("data", err)
			r.Outputs = append(r.Outputs, output)
		}
	}
	return len(p.faults) == before
}

// readPlaces returns the points in a table, all of which have coordinates.
func readPlaces(t *table.Table, s *space.Space) (rows.Matrix, error) {
	points, err := s.Read(t)
	if err != nil {
		return points, err
	}
	for i, name := range s.Names() {
		if slices.Contains(s.Free(), i) {
			continue
		}
		fixed := s.Value(i, 0)
		if row := slices.IndexFunc(points.Column(i), func(x float64) bool { return math.Abs(x-fixed) > 1e-9*math.Abs(fixed) }); row >= 0 {
			return points, fault.New("", "row %d, column %q: the emulator holds %s fixed at %s", t.Line(row), name, name, s.Format(i, fixed))
		}
	}
	return points, checkPlaces(t, points, gp.SpaceAxes(s))
}

func (p *planner) checkOutputNames(s *space.Space) bool {
	outputs, before := p.Spec.Outputs, len(p.faults)
	if len(outputs) > emulator.MaxOutputs {
		p.faults.Add("outputs", "an emulator takes at most %d, and there are %d; list those that matter", emulator.MaxOutputs, len(outputs))
		return false
	}
	for i, name := range outputs {
		if slices.Contains(s.Names(), name) {
			p.faults.Add(fault.Index("outputs", i), "%q is also an input", name)
		} else if slices.Index(outputs, name) < i {
			p.faults.Add(fault.Index("outputs", i), "%q is listed twice", name)
		}
	}
	return len(p.faults) == before
}

// otherColumns returns the columns of numbers that are no input, parameter,
// derivative, standard error or piece of bookkeeping, Gamut's or NetLogo's.
func (r *runTable) otherColumns(inputs []string, parameters []space.Parameter) (outputs []string) {
	taken := slices.Concat(inputs, []string{table.SeedColumn, "error", "stage", "[run number]", "[step]"})
	for _, given := range parameters {
		taken = append(taken, given.Name)
	}
	var skipped []int
	for _, name := range taken {
		if column, err := r.table.Find(name); err == nil {
			skipped = append(skipped, column)
		}
	}
	for column, name := range r.table.Names() {
		_, isDerivative := r.derivativeBy(name)
		if !slices.Contains(skipped, column) && !isDerivative && !r.isError(name) && !isText(r.table, column) {
			outputs = append(outputs, name)
		}
	}
	return outputs
}

// derivativeBy returns x, if name is dy/dx for some column y.
func (r *runTable) derivativeBy(name string) (input string, ok bool) {
	parts := derivativePattern.FindStringSubmatch(name)
	if parts == nil || !r.table.Has(parts[1]) {
		return "", false
	}
	return parts[2], true
}

// isError reports whether name is the standard error of some column.
func (r *runTable) isError(name string) bool {
	parts := errorPattern.FindStringSubmatch(name)
	return parts != nil && r.table.Has(parts[1])
}

// noteStrayDerivatives names the derivatives by what is no column, which are
// probably misspelt.
func (r *runTable) noteStrayDerivatives() {
	for _, name := range r.table.Names() {
		if by, ok := r.derivativeBy(name); ok && !r.isError(name) && !r.table.Has(by) {
			r.note("%s was not used, as the data has no column %s.", name, by)
		}
	}
}

// readOutput reads an output's values, and its derivatives by some of the inputs.
func (r *runTable) readOutput(name string, inputs []string, by []int) (emulator.Output, error) {
	var faults fault.List
	read := func(name string, least float64) []float64 {
		values, err := r.numbers(name, least)
		faults.Nest("", err)
		return values
	}
	fill := func(m *rows.Matrix, parameter int, values []float64) {
		if m.Rows == 0 && slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) }) {
			*m = rows.Matrix{Rows: len(values), Cols: len(inputs), Data: slices.Repeat([]float64{math.NaN()}, len(values)*len(inputs))}
		}
		for row := range min(m.Rows, len(values)) {
			m.Row(row)[parameter] = values[row]
		}
	}
	o := emulator.Output{Name: name, Values: read(name, math.Inf(-1)), Errors: read(name+table.ErrorSuffix, 0)}
	for _, parameter := range by {
		derivative := table.DerivativeColumn(name, inputs[parameter])
		fill(&o.Gradients, parameter, read(derivative, math.Inf(-1)))
		fill(&o.GradientErrors, parameter, read(derivative+table.ErrorSuffix, 0))
	}
	return o, faults.Err()
}

// numbers returns a column's numbers, or nil if there is no such column.
func (r *runTable) numbers(name string, least float64) ([]float64, error) {
	if !r.table.Has(name) || r.caseMatters && !slices.Contains(r.table.Names(), name) {
		return nil, nil
	}
	column, _ := r.table.Find(name)
	values, err := r.table.Numbers(column)
	for row, x := range values {
		if math.IsInf(x, 0) {
			return nil, r.table.Fault(row, column, "an infinite value cannot be emulated; leave the cell blank to go without it")
		} else if x < least {
			return nil, r.table.Fault(row, column, "a standard error cannot be negative")
		}
	}
	return values, err
}
