package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/chart"
)

func sheetOf(csv string) *Sheet {
	return New(nil, Outline{}, func(string) ([]byte, error) { return []byte(csv), nil }).source().Sheet("runs.csv")
}

func TestALongTableIsSampledFairly(t *testing.T) {
	const rows = 4 * mostRows
	var csv strings.Builder
	csv.WriteString("row,cycle\n")
	for row := range rows {
		fmt.Fprintf(&csv, "%d,%d\n", row, row%4)
	}
	s := sheetOf(csv.String())
	middle, cycle := stat.Mean(s.Numbers("row"), nil)/rows, stat.Mean(s.Numbers("cycle"), nil)
	if s.Len() != mostRows || math.Abs(middle-0.5) > 0.01 || math.Abs(cycle-1.5) > 0.04 {
		t.Errorf("%d rows, centred on %g, with a mean cycle of %g", s.Len(), middle, cycle)
	}
	var caption Prose
	if s.Sampled(&caption, "run"); caption.String() != "It shows a random 10,000 of the 40,000 runs." {
		t.Error(caption)
	}
}

func TestChoicesFindTheirPlaces(t *testing.T) {
	s := sheetOf("dose,policy\n4,NA\n0.5,'=1+1\n1,none\n")
	for _, axis := range []chart.Axis{chart.Named("dose", []string{"0.50", "1.0", "4"}), chart.Named("policy", []string{"=1+1", "none", "NA"})} {
		if got := s.Variable(axis).Values; !slices.Equal(got, []float64{2, 0, 1}) {
			t.Errorf("%s is at %v", axis.Label, got)
		}
	}
}

func TestAHistogramStacksEachGroupsShare(t *testing.T) {
	v := Variable{chart.Axis{Min: 1, Max: 100, Scale: chart.Log{}}, []float64{0, 2, 9, 11, math.Inf(1), math.NaN(), 50, 3}}
	layers := Histogram(v, []int{1, 1, 2, 2, 2, 2, 1, 1}, 2).Layers
	for i, want := range [][]float64{{3. / 8, 1. / 8}, {4. / 8, 3. / 8}} {
		if bars := layers[i].(chart.Bars); !floats.EqualApprox(bars.High, want, 1e-12) || !floats.EqualApprox(bars.Edges, []float64{1, 10, 100}, 1e-12) {
			t.Errorf("group %d has %+v", i+1, bars)
		}
	}
}

func TestTheVariablesThatTellGroupsApartLead(t *testing.T) {
	groups, unit := []int{1, 1, 2, 2}, chart.Axis{Max: 1}
	variables := []Variable{{unit, []float64{0, 1, 0, 1}}, {unit, []float64{0, 0, 0, 1}}, {unit, []float64{1, 1, 1, 1}}, {unit, []float64{0, 0, 1, 1}}}
	got := Leading([]int{0, 1, 2, 3}, 2, func(i int) float64 { return variables[i].Dependence(groups) })
	if !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestAHugeTableIsThinnedAsItIsRead(t *testing.T) {
	const rows = 60_000
	var csv strings.Builder
	csv.WriteString("i,text\n")
	for i := range rows {
		fmt.Fprintf(&csv, "%d,\"two\nlines%01000d\"\n", i, 0)
	}
	all := sheetOf(csv.String()).Unsampled()
	if kept := all.Len() * 1020; all.total != rows || kept > mostBytes*11/10 || kept < mostBytes*9/10 {
		t.Fatalf("kept %d rows, and counted %d", all.Len(), all.total)
	}
	if mean := stat.Mean(all.Numbers("i"), nil); math.Abs(mean/rows-0.5) > 0.01 {
		t.Errorf("the mean of the rows kept is %g", mean)
	}
}
