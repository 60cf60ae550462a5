package runs

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// These ignore case, as finding a column does.
var (
	derivativePattern = regexp.MustCompile(`(?i)^d(.+?)/d(.+)$`)
	indexPattern      = regexp.MustCompile(`(?i)^((run|row|eval|sample|case)[ _]?(id|index|number)|id|index|run|row|level_0|unnamed: \d+(\.\d+)*)$`)
	errorPattern      = regexp.MustCompile(`(?i)^(.+)` + table.ErrorSuffix + `$`)
)

// OtherColumns returns the columns of numbers that are no input, parameter,
// derivative, standard error or piece of bookkeeping, Gamut's or NetLogo's.
func (r *Reader) OtherColumns(inputs []string, parameters []space.Parameter) (outputs []string) {
	taken := slices.Concat(inputs, []string{table.SeedColumn, FailureColumn, "stage", "behaviour", WeightColumn, "[run number]", "[step]"})
	for _, given := range parameters {
		taken = append(taken, given.Name)
	}
	var skipped []int
	for _, name := range taken {
		if column, err := r.Table.Find(name); err == nil {
			skipped = append(skipped, column)
		}
	}
	for column, name := range r.Table.Names() {
		_, isDerivative := r.derivativeBy(name)
		if !slices.Contains(skipped, column) && !isDerivative && !r.isError(name) && !r.Table.IsText(column) && !r.numbersRows(column, inputs) {
			outputs = append(outputs, name)
		}
	}
	return outputs
}

// numbersRows reports whether a column only numbers the runs. It does if it
// counts 1, 2, 3… before an input, or has a name such as id and holds distinct
// whole numbers.
func (r *Reader) numbersRows(column int, inputs []string) bool {
	if slices.ContainsFunc(inputs, func(input string) bool {
		found, err := r.Table.Find(input)
		return err == nil && found > column
	}) && r.Table.CountsRows(column) {
		return true
	}
	if !indexPattern.MatchString(r.Table.Names()[column]) {
		return false
	}
	ids, err := r.Table.Numbers(column)
	slices.Sort(ids)
	return err == nil && len(slices.Compact(ids)) == r.Table.Len() && !slices.ContainsFunc(ids, func(x float64) bool { return x != math.Trunc(x) })
}

// derivativeBy returns x, if name is dy/dx for some column y.
func (r *Reader) derivativeBy(name string) (input string, ok bool) {
	parts := derivativePattern.FindStringSubmatch(name)
	if parts == nil || !r.Table.Has(parts[1]) {
		return "", false
	}
	return parts[2], true
}

// isError reports whether name is the standard error of some column.
func (r *Reader) isError(name string) bool {
	parts := errorPattern.FindStringSubmatch(name)
	return parts != nil && r.Table.Has(parts[1])
}

// noteStrayDerivatives names the derivatives by what is no column, which are
// probably misspelt.
func (r *Reader) noteStrayDerivatives() {
	for _, name := range r.Table.Names() {
		if by, ok := r.derivativeBy(name); ok && !r.isError(name) && !r.Table.Has(by) {
			r.Note("%s was not used, as the data has no column %s.", name, by)
		}
	}
}

// FiniteExtent is the range of [FiniteNumbers].
func FiniteExtent(t *table.Table, column int) (table.Extent, error) {
	extent, err := t.Extent(column)
	if err == nil && (extent.Gaps || !numeric.Finite(extent.Min) || !numeric.Finite(extent.Max)) {
		_, err = FiniteNumbers(t, column) // names the row
	}
	return extent, err
}

// FiniteNumbers returns a column that must have a number in every row.
func FiniteNumbers(t *table.Table, column int) ([]float64, error) {
	values, err := t.Numbers(column)
	if row := slices.IndexFunc(values, func(x float64) bool { return !numeric.Finite(x) }); row >= 0 && err == nil {
		err = fmt.Errorf("row %d, column %q: a finite number is needed", t.Line(row), t.Names()[column])
	}
	return values, err
}
