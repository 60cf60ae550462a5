package table

import (
	"math"
	"regexp"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/fault"
)

var totalLabel = regexp.MustCompile(`^(?i)((grand |sub-?)?totals?|sum|summe|gesamt|mean|average)\b`)

// fewestSummed is how many rows a total without a label must sum. In a
// shorter table the last row can be their sum by design.
const fewestSummed = 5

// checkTotal refuses a last row that sums up the others, which would pass for
// one more run or site. A label alone is no proof, as "mean" can be a choice.
func (t *Table) checkTotal() error {
	last := t.Len() - 1
	if last < 2 {
		return nil
	}
	cells := t.rowText(last)
	label := slices.IndexFunc(cells, totalLabel.MatchString)
	if label >= 0 && t.isOddOneOut(label) || t.lastRowSums(cells, label >= 0) {
		return fault.New("", "row %d looks like a total of the rows above it, not data; delete it", t.Line(last))
	}
	return nil
}

// isOddOneOut reports whether the last row's label in cell j stands below
// numbers, or has nothing beside it where the row above is full.
func (t *Table) isOddOneOut(j int) bool {
	last := t.Len() - 1
	if isNumber(bare(t.raw(0, j))) && isNumber(bare(t.raw(last-1, j))) {
		return true
	}
	blank := func(cell string) bool { return cell == "" }
	return t.width > 1 && len(slices.DeleteFunc(t.rowText(last), blank)) == 1 && !slices.ContainsFunc(t.rowText(last-1), blank)
}

// lastRowSums reports whether every number in the last row sums the numbers
// above it or, in a labelled row, is their mean.
func (t *Table) lastRowSums(cells []string, labelled bool) bool {
	last, evidence := t.Len()-1, 0
	if !labelled && last < fewestSummed {
		return false
	}
	for _, j := range t.cells {
		total, ok := ParseNumber(cells[j])
		if !ok {
			continue
		}
		sum, count, least, most := 0.0, 0.0, math.Inf(1), math.Inf(-1)
		for _, x := range t.numbersAmong(last, j) {
			if !math.IsNaN(x) {
				sum, count, least, most = sum+x, count+1, min(least, x), max(most, x)
			}
		}
		switch {
		case labelled && (near(total, sum, 5e-3) || near(total, sum/count, 5e-3)):
			if least < most {
				return true
			}
		case !labelled && near(total, sum, 1e-6):
			if total < least || total > most {
				evidence++
			}
		default:
			return false
		}
	}
	return evidence >= 2
}

// numbersAmong returns cell j of the first rows, with NaN for any that is no number.
func (t *Table) numbersAmong(rows, j int) []float64 {
	numbers := make([]float64, rows)
	parallel.Each(rows, numbersPerTask, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			var ok bool
			if numbers[row], ok = ParseNumber(bare(t.raw(row, j))); !ok {
				numbers[row] = math.NaN()
			}
		}
	})
	return numbers
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(a) }
