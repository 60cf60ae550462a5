package network

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// attributeWeight finds the weight among the attributes that NetworkX writes.
var attributeWeight = regexp.MustCompile(`^\{.*['"]weight['"]: *([^,}]+)`)

// readWeights reads a column by its name or position, with a weight for each of
// so many edges. As with their ends, a first row that is an edge comes last.
func readWeights(t *table.Table, name string, edges int) ([]float64, error) {
	column, err := t.Find(name)
	if position, _ := strconv.Atoi(name); position >= 1 && position <= len(t.Names()) {
		column, err = position-1, nil
	} else if last := len(t.Names()) - 1; err != nil && name == "weight" && slices.ContainsFunc(t.Text(last), attributeWeight.MatchString) {
		column, err = last, nil
	}
	if err != nil {
		return nil, err
	}
	weights, err := t.Numbers(column)
	weights = slices.Clip(weights)
	cells := t.Names()[column : column+edges-t.Len()]
	if err != nil {
		weights, cells = nil, slices.Concat(t.Text(column), cells)
	}
	for _, cell := range cells {
		if match := attributeWeight.FindStringSubmatch(cell); match != nil {
			cell = match[1]
		}
		w, ok := table.ParseNumber(cell)
		if !ok {
			return nil, fmt.Errorf("edge %d has %q, which is no number", len(weights)+1, fault.Clip(cell))
		}
		weights = append(weights, w)
	}
	return weights, nil
}

// possibleWeight returns how a spec would name the first column, besides the
// ends, that could hold weights. One called weight comes before all others.
func possibleWeight(t *table.Table, ends [2][]string) string {
	if t.Has("weight") || slices.ContainsFunc(t.Text(len(t.Names())-1), attributeWeight.MatchString) {
		return "weight"
	}
	for j, name := range t.Names() {
		numbers, err := t.Numbers(j)
		if err != nil || len(numbers) == 0 || slices.Min(numbers) == slices.Max(numbers) {
			continue
		}
		if ids := IDs(t, j); slices.Equal(ids, ends[0][:len(ids)]) || slices.Equal(ids, ends[1][:len(ids)]) {
			continue
		}
		if !t.HasHeader() || len(ends[0]) > t.Len() {
			return strconv.Itoa(j + 1)
		}
		return name
	}
	return ""
}
