package external

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/table"
)

// readColumns is [readNumbers] for the columns from first on, of which some may be labels.
func (p *Protocol) readColumns(dst []float64, first int, value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	if len(list) != len(dst) {
		return readNumbers(dst, value)
	}
	list = slices.Clone(list)
	for i, item := range list {
		if labels := p.labels[first+i]; labels != nil && item != nil {
			var err error
			if list[i], err = labelIndex(labels, fmt.Sprint(item)); err != nil {
				return err
			}
		}
	}
	return readNumbers(dst, list)
}

// labelIndex returns the place of a label, or NaN for that word. A program that
// can only give numbers may give the place itself, if no label is a number.
func labelIndex(labels []string, text string) (float64, error) {
	if i := slices.Index(labels, text); i >= 0 {
		return float64(i), nil
	}
	if strings.EqualFold(text, "nan") {
		return math.NaN(), nil
	}
	given, isNumber := table.ParseNumber(text)
	for i, label := range labels {
		if x, ok := table.ParseNumber(label); ok && isNumber && x == given {
			return float64(i), nil
		}
	}
	numeric := slices.ContainsFunc(labels, func(label string) bool { _, ok := table.ParseNumber(label); return ok })
	if isNumber && !numeric && given == math.Trunc(given) && given >= 0 && given < float64(len(labels)) {
		return given, nil
	}
	return 0, fmt.Errorf("is %.60q, which is not among its choices: %.200s", text, strings.Join(labels, ", "))
}

// columnIn returns a table's values of one of the outputs' columns.
func (p *Protocol) columnIn(t *table.Table, c int) (values []float64, column int, err error) {
	if p.labels[c] == nil {
		return numbersIn(t, p.columns[c])
	}
	if column, err = t.Find(p.columns[c]); err != nil {
		return nil, column, err
	}
	values = unknowns(t.Len())
	for row, cell := range t.Text(column) {
		if cell == "" {
			continue
		}
		if values[row], err = labelIndex(p.labels[c], cell); err != nil {
			return nil, column, t.Fault(row, column, "is not among the choices: %s", strings.Join(p.labels[c], ", "))
		}
	}
	return values, column, nil
}

// isLabel reports whether a printed word is one of some output's choices.
func (p *Protocol) isLabel(word string) bool {
	return slices.ContainsFunc(p.outputs, func(o output) bool { return slices.Contains(p.labels[o.lo], word) })
}
