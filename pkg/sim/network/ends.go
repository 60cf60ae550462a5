package network

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// usualColumns are the headers by which graph tools name an edge's ends.
var usualColumns = [][]string{{"from", "to"}, {"source", "target"}, {"tail", "head"}, {"i", "j"}, {"node1", "node2"}, {"src", "dst"}}

// findEnds returns the two columns of ids. If what the table took for its
// header is an edge, that edge comes last.
func findEnds(t *table.Table, columns []string, weight string) ([2][]string, error) {
	if len(t.Names()) < 2 {
		return [2][]string{}, fault.New("edges", "needs two columns, one for each end of an edge")
	}
	if columns != nil {
		return chosenEnds(t, columns)
	}
	usual := usualIn(t)
	if len(usual) == 1 && len(t.Names()) > 2 {
		return chosenEnds(t, usual[0])
	}
	ends := [2][]string{IDs(t, 0), IDs(t, 1)}
	if len(t.Names()) > 2 && (len(usual) > 1 || !onlyIDs(t, ends, weight)) {
		return ends, askForColumns(t)
	}
	return withFirstRow(t, ends)
}

func usualIn(t *table.Table) [][]string {
	return slices.DeleteFunc(slices.Clone(usualColumns), func(pair []string) bool { return !t.Has(pair[0]) || !t.Has(pair[1]) })
}

// chosenEnds reads two columns by name or by position. Positions say that there
// is no header, unless there evidently is one.
func chosenEnds(t *table.Table, columns []string) (ends [2][]string, err error) {
	var faults fault.List
	var firstRow []string
	for end, name := range columns {
		j, err := t.Find(name)
		if position, _ := strconv.Atoi(name); err != nil && position >= 1 && position <= len(t.Names()) {
			j, firstRow = position-1, append(firstRow, t.Names()[position-1])
		} else if err != nil {
			faults.Nest(fault.Index("columns", end), err)
		}
		ends[end] = IDs(t, j)
	}
	switch {
	case len(faults) == 0 && len(firstRow) == 1:
		faults.Add("columns", "must be two names, or two positions in a table with no header")
	case len(firstRow) == 2 && len(usualIn(t)) == 0 && (holdsText(ends[0]) || holdsText(ends[1])):
		ends = [2][]string{append(ends[0], firstRow[0]), append(ends[1], firstRow[1])}
	}
	return ends, faults.Err()
}

// onlyIDs reports whether the first two columns are evidently the ends: every
// other is marked as an attribute, or they share an id and no other could hold ids.
func onlyIDs(t *table.Table, ends [2][]string, weight string) bool {
	seen := map[string]bool{}
	for _, id := range ends[0] {
		seen[id] = true
	}
	if t.HasHeader() {
		seen[t.Names()[0]] = true
	}
	shared := slices.ContainsFunc(ends[1], func(id string) bool { return seen[id] })
	named := shared && holdsText(ends[0]) && holdsText(ends[1])
	for j := 2; j < len(t.Names()); j++ {
		cells := t.Text(j)
		_, err := t.Numbers(j)
		switch {
		case strings.EqualFold(t.Names()[j], "weight"), t.Names()[j] == weight, named && err == nil:
		case shared && holdsFractions(t, j) && !holdsFractions(t, 0) && !holdsFractions(t, 1):
		case !slices.ContainsFunc(cells, func(cell string) bool { return !strings.HasPrefix(cell, "{") }): // NetworkX's attributes
		case shared && len(slices.Compact(cells)) == 1:
		default:
			return false
		}
	}
	return true
}

func askForColumns(t *table.Table) error {
	const shown = 6
	var example []string
	for j := 0; j < min(len(t.Names()), shown) && t.Len() > 0; j++ {
		example = append(example, fault.Clip(t.Text(j)[0]))
	}
	answer := "give their positions, such as [1, 2]"
	if t.HasHeader() {
		answer += ", or their names"
	}
	return fault.New("columns", "is needed, as edges has %d columns, with rows that start like %q, and it is not evident which two are the ends: %s. "+
		"An id that holds a space needs quotes or commas around it, and an adjacency matrix must be symmetric unless it is directed", len(t.Names()), example, answer)
}

// withFirstRow settles whether a first row of text is a header or an edge. It is
// an edge if it names an agent that other rows name too, and a header if it has
// usual names or the ids are numbers. Otherwise only the user can say.
func withFirstRow(t *table.Table, ends [2][]string) ([2][]string, error) {
	first := t.Names()[:2]
	known := func(id string) bool { return slices.Contains(ends[0], id) || slices.Contains(ends[1], id) }
	switch {
	case !t.HasHeader(), t.Has("from") && t.Has("to"), t.Has("source") && t.Has("target"):
	case slices.ContainsFunc(first, known):
		return [2][]string{append(ends[0], first[0]), append(ends[1], first[1])}, nil
	case len(usualIn(t)) == 0 && (holdsText(ends[0]) || holdsText(ends[1])):
		return ends, fault.New("columns", "is needed, as the first row of edges could be a header or an edge: "+
			"write [%q, %q] for a header, or [1, 2] for an edge", first[0], first[1])
	}
	return ends, nil
}

func holdsFractions(t *table.Table, column int) bool {
	numbers, _ := t.Numbers(column) // text holds none
	return slices.ContainsFunc(numbers, func(x float64) bool { return math.Mod(math.Abs(x), 1) > 0 })
}

func holdsText(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { _, ok := table.ParseNumber(id); return !ok && id != "" })
}
