package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Table is a table that has been read. It keeps the file's text and four bytes
// for each cell, and converts a column when asked. It is safe for concurrent
// use.
type Table struct {
	dialect
	text  string
	width int      // cells in each row of the file
	cuts  []uint32 // width+1 offsets for each row, as in [row]
	lines []int32

	header bool
	names  []string
	cells  []int // the file's cell for each column
	want   []string

	indexed sync.Once
	byName  nameIndex

	// extents holds the [Extent] of each column that has been asked for one.
	extents sync.Map

	surveyed sync.Once
	marks    marks
}

// Names returns the names of the columns.
func (t *Table) Names() []string { return slices.Clip(t.names) }

// Len returns the number of rows, without the header.
func (t *Table) Len() int { return len(t.lines) }

// HasHeader reports whether the names came from the file.
func (t *Table) HasHeader() bool { return t.header }

// Line returns a row's number in the user's file.
func (t *Table) Line(row int) int { return int(t.lines[row]) }

// Fault returns a fault that names a cell as the user sees it.
func (t *Table) Fault(row, column int, format string, args ...any) error {
	name := t.names[column]
	if t.header {
		name = show(name)
	}
	return fault.New("", "row %d, column %s: %s", t.Line(row), name, fmt.Sprintf(format, args...))
}

// Find returns the column that has a name or, failing that, the only one that
// has it in another case or with a unit, as in "x (m)". A column that
// [Options.Want] names exactly stands for no other name, so K is not taken for k
// when the caller has both.
func (t *Table) Find(name string) (column int, err error) {
	found := t.matches(name)
	switch len(found) {
	case 0:
		return 0, fault.New("", "the table has no column %s; it has %s%s", show(name), list(t.names), fault.Suggest(name, t.names))
	case 1:
		return found[0], nil
	}
	return 0, fault.New("", "%s could be column %s or %s; write it in full and in the same case", show(name), show(t.names[found[0]]), show(t.names[found[1]]))
}

// Has reports whether [Table.Find] finds name.
func (t *Table) Has(name string) bool { return len(t.matches(name)) == 1 }

// nameIndex holds the columns by their names: as written, folded, and folded without decoration.
type nameIndex struct{ exact, folded, plain map[string][]int }

func (t *Table) indexNames() {
	t.byName = nameIndex{map[string][]int{}, map[string][]int{}, map[string][]int{}}
	for j, name := range slices.Backward(t.names) {
		t.byName.exact[name] = []int{j}
	}
	for j, name := range t.names {
		t.byName.folded[fold(name)] = append(t.byName.folded[fold(name)], j)
		if plain := undecorated(name); plain != name || j == 0 && t.percentComments {
			t.byName.plain[fold(plain)] = append(t.byName.plain[fold(plain)], j)
		}
	}
}

// matches returns the columns that a name could stand for.
func (t *Table) matches(name string) []int {
	t.indexed.Do(t.indexNames)
	found := t.byName.exact[name]
	if found == nil {
		found = t.byName.folded[fold(name)]
	}
	if found == nil {
		found = t.byName.plain[fold(strings.TrimPrefix(name, "% "))]
	}
	return slices.DeleteFunc(slices.Clone(found), func(j int) bool {
		return t.names[j] != name && slices.Contains(t.want, t.names[j]) && slices.Contains(t.want, name)
	})
}

// Match returns the position of name among names or, if it is not there, those
// of the names that differ from it only in case or spacing.
func Match(name string, names []string) []int {
	if i := slices.Index(names, name); i >= 0 {
		return []int{i}
	}
	var found []int
	name = fold(name)
	for i, other := range names {
		if fold(other) == name {
			found = append(found, i)
		}
	}
	return found
}

func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

// Text returns a column's cells.
func (t *Table) Text(column int) []string {
	text := make([]string, t.Len())
	for row := range text {
		text[row] = cleanText(unquote(t.raw(row, t.cells[column])))
	}
	return text
}

// cleanText undoes the writer's guard, and composes accents, so that a name
// typed on macOS equals the same name typed elsewhere.
func cleanText(text string) string { return norm.NFC.String(unguard(text)) }

// identifier matches digits that a number would not keep: 007, or a long id.
var identifier = regexp.MustCompile(`^(0\d+|\d{16,})$`)

// Column returns a column as a [Sheet] takes it: as numbers if they lose
// nothing, and else as text.
func (t *Table) Column(column int) Column {
	c := Column{Name: t.names[column]}
	numbers, err := t.Numbers(column)
	if err == nil && !t.holdsLabels(t.cells[column]) {
		c.Numbers = numbers
	} else {
		c.Text = t.Text(column)
	}
	return c
}

// holdsLabels reports whether a column that reads as numbers holds
// identifiers, or nothing but words such as "none".
func (t *Table) holdsLabels(j int) bool {
	numbers := false
	for row := range t.Len() {
		cell := bare(t.raw(row, j))
		if !strings.Contains(cell, ".") && (len(cell) > 15 || strings.HasPrefix(cell, "0")) && identifier.MatchString(cell) {
			return true
		}
		numbers = numbers || !isMissing(cell)
	}
	return !numbers && t.firstFilled(j) >= 0
}

// raw returns cell j of a row as the file has it, without padding.
func (t *Table) raw(row, j int) string { return rawCell(t.text, t.cuts, row*(t.width+1)+j) }

// longestName bounds the cells that are compared with the wanted names.
const longestName = 1024

// show quotes the user's text for a message, cut to a readable length.
func show(text string) string { return strconv.Quote(fault.Clip(text)) }

// list shows the first few names.
func list(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, show(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
