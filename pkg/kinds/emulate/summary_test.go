package emulate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

func summaryOf(outputs ...emulator.Summary) string {
	var p report.Prose
	Summarise(&p, outputs)
	return fmt.Sprint(p)
}

func checked(name string, stated, leftOut float64, shares ...emulator.Interval) emulator.Summary {
	o := emulator.Summary{Name: name, RMSE: &stated, Error: &stated, LeftOutError: &leftOut, Coverage: new(0.95), Calibration: 1}
	for i, share := range shares {
		o.Inputs = append(o.Inputs, emulator.InputSummary{Name: string(rune('a' + i)), Importance: new((share.Lower + share.Upper) / 2), ImportanceInterval: &share})
	}
	return o
}

func TestInputsAreRankedOnlyWhereTheirIntervalsAreApart(t *testing.T) {
	for want, ends := range map[string][]float64{
		"a (25% to 38%). It depends more on b than":            {0.25, 0.375, 0.5, 0.75, 0, 0.1},
		"It depends more on b and a than":                      {0.25, 0.5, 0.375, 0.75, 0, 0.1},
		"cannot tell which input matters most":                 {0.3, 0.35, 0.32, 0.4, 0.29, 0.33},
		"It may also depend on a (0% to 100%).":                {0, 1, 0.5, 0.75, 0, 0.1},
		"cannot tell which inputs it depends on":               {0, 1, 0, 1, 0, 1},
		"also depend on b (0% to 50%). The runs cannot tell w": {0.25, 1, 0, 0.5},
	} {
		var shares []emulator.Interval
		for i := 0; i < len(ends); i += 2 {
			shares = append(shares, emulator.Interval{Lower: ends[i], Upper: ends[i+1]})
		}
		if got := summaryOf(checked("y", 0.1, 0.1, shares...)); !strings.Contains(got, want) {
			t.Errorf("no %q in: %s", want, got)
		}
	}
}

func TestTheSummaryOfASeriesBeginsWithItsWorstValue(t *testing.T) {
	var series []emulator.Summary
	for i := range 100 {
		series = append(series, checked(fmt.Sprintf("x[%d]", i), 1e-4, 1e-4))
	}
	series[71] = checked("x[71]", 0.064, 0.064)
	if got, _, _ := strings.Cut(summaryOf(series...), "x[0]"); !strings.Contains(got, "x[71] is off by about 0.064") {
		t.Errorf("the summary begins: %s", got)
	}
}

func TestTheSummarySaysWhatTheRunsCannotTest(t *testing.T) {
	if got := summaryOf(checked("y", 0.9, 1e-7)); !strings.Contains(got, "may be off by about 0.9") || !strings.Contains(got, "cannot test") {
		t.Errorf("the summary is: %s", got)
	}
}
