package behaviour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/table"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Range says where a behaviour's values lie.
type Range struct {
	Output   string   `json:"output" doc:"An output, or a summary of a series: its peak, the index and the time of that, its final value, and over its second half its level, amplitude and period."`
	Low      float64  `json:"low" doc:"The 5th percentile of its learned runs or of its uniform ones or under the prior, whichever is least."`
	Median   float64  `json:"median" doc:"The median under the prior."`
	High     float64  `json:"high" doc:"The 95th percentile, likewise."`
	Least    *float64 `json:"least,omitempty" doc:"The least value in any of its fresh runs."`
	Greatest *float64 `json:"greatest,omitempty" doc:"The greatest."`
}

// Run is one run, with all that replays it.
type Run struct {
	Parameters map[string]any `json:"parameters" doc:"A number, or a choice's label, for each parameter."`
	Outputs    map[string]any `json:"outputs" doc:"A number, a label or a series' list of numbers, for each output."`
	Seed       int32          `json:"seed"`
}

// ranges returns those of the numbers that all of some runs have, and a run
// that is near their medians.
func (s *Study) ranges(features []*feature, runs []int) (ranges []Range, typical int) {
	learned, uniform := s.Runs.batches(runs)
	weights, distances := lists.Pick(s.Runs.Weights, runs), make([]float64, len(runs))
	for _, f := range features {
		if f.labels != nil || !f.covers(runs) {
			continue
		}
		values := lists.Pick(f.values, runs)
		q := weighted.Quantiles(values, weights, 0.05, 0.5, 0.95)
		r := Range{f.name, q[0], q[1], q[2], new(floats.Min(values)), new(floats.Max(values))}
		for _, batch := range [][]int{learned, uniform} {
			if own := lists.Pick(f.values, batch); len(own) > 0 {
				// With few runs, the next is likelier to lie beyond their percentiles.
				outside := max((len(own)+1)/20-1, 0)
				r.Low, r.High = min(r.Low, choose.Ranked(own, outside)), max(r.High, choose.Ranked(own, len(own)-1-outside))
			}
		}
		if ranges = append(ranges, r); f.telling {
			middle := f.places[runs[slices.Index(values, r.Median)]]
			for i, run := range runs {
				distances[i] += math.Abs(f.places[run] - middle)
			}
		}
	}
	// Of the nearest few, the heaviest has the parameters that are most like the prior's.
	near, best := choose.Ranked(distances, len(runs)/100), floats.MinIdx(distances)
	for i, distance := range distances {
		if distance <= near && weights[i] > weights[best] {
			best = i
		}
	}
	return ranges, runs[best]
}

func (s *Study) run(row int) Run {
	run := Run{s.Space.ByName(s.Runs.Points.Row(row)), map[string]any{}, s.Runs.Seeds[row]}
	values := s.Runs.Outputs.Row(row)
	for _, o := range s.Outputs {
		if run.Outputs[o.Name] = values[0]; o.Width > 1 {
			run.Outputs[o.Name] = values[:o.Width]
		} else if o.Labels != nil {
			run.Outputs[o.Name] = o.Labels[int(values[0])]
		}
		values = values[o.Width:]
	}
	return run
}

// name says what sets a regime apart: its limits, and its medians if those are not all.
func (r *regime) name(features []*feature, ranges []Range) string {
	const mostMedians = 3
	var phrases []string
	for _, l := range r.inOrder() {
		phrases = append(phrases, l.phrase())
	}
	for _, span := range ranges {
		telling := slices.ContainsFunc(features, func(f *feature) bool { return f.telling && f.name == span.Output })
		if r.around && telling && span.Low < span.High && len(phrases) < len(r.limits)+mostMedians {
			phrases = append(phrases, span.Output+" around "+table.FormatNumber(roundWithin(span.Median, (span.High-span.Low)/20)))
		}
	}
	if phrases != nil {
		return strings.Join(phrases, ", ")
	}
	for _, f := range features { // what the one regime's runs all share
		if f.labels != nil && !f.varies(r.runs) {
			phrases = append(phrases, limit{feature: f, mass: f.values[r.runs[0]]}.phrase())
		}
	}
	return cmp.Or(strings.Join(phrases[:min(len(phrases), mostMedians)], ", "), "a continuum of outputs")
}

func (r *regime) inOrder() []limit {
	return slices.SortedStableFunc(slices.Values(r.limits), func(a, b limit) int { return cmp.Compare(a.feature.output, b.feature.output) })
}

func (l limit) phrase() string {
	name, short := l.feature.name, func(x float64) string { return table.FormatNumber(numeric.Round(x, 12)) }
	switch {
	case l.feature.labels != nil && l.feature.own:
		return name + " is " + l.feature.labels[int(l.mass)]
	case l.feature.labels != nil:
		return name + " " + l.feature.labels[int(l.mass)]
	case l.low == l.high:
		return name + " at " + short(l.low)
	case !math.IsNaN(l.mass):
		return name + " near " + short(l.mass)
	case math.IsInf(l.low, 0):
		return name + " below " + short(l.high)
	case math.IsInf(l.high, 0):
		return name + " above " + short(l.low)
	}
	return name + " between " + short(l.low) + " and " + short(l.high)
}

// condition returns a regime's definition as an expression, if it has one.
func (r *regime) condition() string {
	var parts []string
	for _, l := range r.inOrder() {
		name := l.feature.name
		if r.around || !l.feature.own || !autodiff.IsName(name) {
			return ""
		}
		end := func(operator string, open bool, value float64) {
			if !open {
				operator += "="
			}
			if !math.IsInf(value, 0) {
				parts = append(parts, name+" "+operator+" "+table.FormatNumber(value))
			}
		}
		switch {
		case l.feature.labels != nil:
			parts = append(parts, fmt.Sprintf("%s == %q", name, l.feature.labels[int(l.mass)]))
		case l.low == l.high:
			end("=", false, l.low)
		default:
			end(">", l.openLow, l.low)
			end("<", l.openHigh, l.high)
		}
	}
	return strings.Join(parts, " && ")
}
