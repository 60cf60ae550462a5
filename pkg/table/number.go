package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gamut-sim/gamut/internal/parallel"
)

// longestNumber bounds the text that is tried as a number. A float64 written
// without an exponent can take some 330 characters.
const longestNumber = 512

// numbersPerTask is few enough that the cores finish a column together.
const numbersPerTask = 1 << 12

// fortranExponent matches 1.5D+03, and the 1.5-103 that Fortran writes when an
// exponent takes the letter's place. It does not match a code such as 1D3.
var fortranExponent = regexp.MustCompile(`^([+-]?\d*\.\d*)(?:[dD]([+-]?\d+)|([+-]\d{3}))$|^([+-]?\d+)[dD]([+-]\d+)$`)

// ParseNumber reads a number written with a decimal point or comma, and with
// an ordinary or a Fortran exponent. Inf is a number, and NaN is not.
func ParseNumber(text string) (float64, bool) {
	if text == "" || len(text) > longestNumber {
		return 0, false
	}
	// strconv would take a label such as 1_2 or 0x1p3 for a number.
	if strings.IndexByte(text, '_') >= 0 || strings.ContainsAny(text[:min(3, len(text))], "xX") {
		return 0, false
	}
	if comma := strings.IndexByte(text, ','); comma >= 0 {
		if comma+1 == len(text) {
			return 0, false
		}
		text = text[:comma] + "." + text[comma+1:]
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		text = strings.ReplaceAll(text, "−", "-")
		if strings.Trim(text, "0123456789.+-dD") == "" { // spares words the pattern, which is slow
			text = fortranExponent.ReplaceAllString(text, "${1}${4}e${2}${3}${5}")
		}
		x, err = strconv.ParseFloat(text, 64)
	}
	return x, err == nil && !math.IsNaN(x)
}

func isNumber(text string) bool {
	_, ok := ParseNumber(text)
	return ok
}

func isMissing(cell string) bool {
	if len(cell) > len("missing") || cell != "" && '0' <= cell[0] && cell[0] <= '9' {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "missing", ".":
		return true
	}
	return false
}

// The two marks that can be decimal.
const (
	point = iota
	comma
)

// marks records how numbers use points and commas. In 0,5 the comma is surely
// decimal; in 1,234 it may group thousands.
type marks struct {
	sure     [2]bool
	doubtful [2]int // 1 + the first such row, or 0
}

func (m *marks) note(number string, row int) {
	mark, at := point, strings.IndexByte(number, '.')
	if at < 0 {
		if mark, at = comma, strings.IndexByte(number, ','); at < 0 {
			return
		}
	}
	if len(number)-at != 4 || !mayGroup(number[:at], number[at+1:]) {
		m.sure[mark] = true
	} else if m.doubtful[mark] == 0 {
		m.doubtful[mark] = row + 1
	}
}

func mayGroup(before, after string) bool {
	before = strings.TrimLeft(before, "+-−")
	return len(before) >= 1 && len(before) <= 3 && before[0] != '0' && !strings.ContainsAny(after, "eEdD")
}

// merge adds the marks of later rows.
func (m *marks) merge(later marks) {
	for mark := range m.sure {
		m.sure[mark] = m.sure[mark] || later.sure[mark]
		if m.doubtful[mark] == 0 {
			m.doubtful[mark] = later.doubtful[mark]
		}
	}
}

// Numbers returns a column's numbers. A blank or NA is NaN.
func (t *Table) Numbers(column int) ([]float64, error) {
	numbers := make([]float64, t.Len())
	if _, err := t.convert(column, numbers); err != nil {
		return nil, err
	}
	return numbers, nil
}

// Extent is the range of a column's numbers, which is empty if it has none.
type Extent struct {
	Min, Max float64
	// Gaps is set if some are missing.
	Gaps bool
}

// Extent fails where [Table.Numbers] does. It takes no memory, and no time after the first call.
func (t *Table) Extent(column int) (Extent, error) {
	if known, ok := t.extents.Load(column); ok {
		return known.(Extent), nil
	}
	return t.convert(column, nil)
}

// finding is what some rows of a column hold.
type finding struct {
	marks
	Extent
	bad int // 1 + the first row that is no number, or 0
}

var noNumbers = Extent{Min: math.Inf(1), Max: math.Inf(-1)}

// convert reads a column, into numbers unless that is nil.
func (t *Table) convert(column int, numbers []float64) (Extent, error) {
	j := t.cells[column]
	findings := make([]finding, (t.Len()+numbersPerTask-1)/numbersPerTask)
	parallel.Each(t.Len(), numbersPerTask, func(_, lo, hi int) { findings[lo/numbersPerTask] = t.convertRows(j, lo, hi, numbers) })
	all := finding{Extent: noNumbers}
	for _, found := range findings {
		if row := found.bad - 1; row >= 0 {
			return Extent{}, t.notNumber(row, column)
		}
		all.merge(found.marks)
		all.Extent = Extent{min(all.Min, found.Min), max(all.Max, found.Max), all.Gaps || found.Gaps}
	}
	for mark, first := range all.doubtful {
		if first > 0 && !t.isDecimal(mark, all.marks) {
			cell := bare(t.raw(first-1, j))
			return Extent{}, t.Fault(first-1, column, "%s could be a decimal or have a thousands separator; write %s or %s",
				show(cell), strings.Replace(cell, ",", ".", 1)+"0", strings.NewReplacer(",", "", ".", "").Replace(cell))
		}
	}
	t.extents.Store(column, all.Extent)
	return all.Extent, nil
}

func (t *Table) convertRows(j, lo, hi int, numbers []float64) finding {
	found := finding{Extent: noNumbers}
	for row := lo; row < hi; row++ {
		cell, x := bare(t.raw(row, j)), math.NaN()
		if isMissing(cell) {
			found.Gaps = true
		} else if number, ok := ParseNumber(cell); ok {
			x, found.Min, found.Max = number, min(found.Min, number), max(found.Max, number)
			found.note(cell, row)
		} else {
			found.bad = row + 1
			break
		}
		if numbers != nil {
			numbers[row] = x
		}
	}
	return found
}

// isDecimal settles a doubtful mark by the other numbers in its column, then
// by those in the table, and last by the separator.
func (t *Table) isDecimal(mark int, column marks) bool {
	other := 1 - mark
	if column.sure[mark] || column.sure[other] {
		return !column.sure[other]
	}
	if mark == point && t.separator == ',' {
		return true
	}
	t.surveyed.Do(t.surveyMarks)
	if t.marks.sure[mark] || t.marks.sure[other] {
		return !t.marks.sure[other]
	}
	return mark == point && t.separator != ';'
}

func (t *Table) surveyMarks() {
	for row := range t.Len() {
		for _, j := range t.cells {
			cell, with := bare(t.raw(row, j)), t.marks
			if with.note(cell, row); with.sure != t.marks.sure && isNumber(cell) {
				t.marks = with
			}
		}
	}
}

var groupedDigits = regexp.MustCompile(`^[+-]?\d{1,3}([,.'\x{a0}\x{202f} ]\d{3})+([.,]\d+)?$`)

func (t *Table) notNumber(row, column int) error {
	cell, advice := bare(t.raw(row, t.cells[column])), ""
	switch {
	case cleanText(cell) == t.names[column]:
		advice = "; the header is repeated here"
	case groupedDigits.MatchString(cell):
		advice = "; write it without thousands separators"
	case IsSpreadsheetError(cell):
		advice = "; fix the formula in the spreadsheet"
	case row == 0 && t.header && t.Len() > 1 && !strings.ContainsFunc(cell, unicode.IsDigit) && isNumber(bare(t.raw(1, t.cells[column]))):
		advice = "; if the row holds units, put each in brackets or delete it"
	}
	return t.Fault(row, column, "%s is not a number%s", show(cell), advice)
}
