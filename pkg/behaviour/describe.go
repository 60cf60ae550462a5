package behaviour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Range holds the middle nine tenths of a behaviour's values.
type Range struct {
	Output string  `json:"output" doc:"An output, or one of three summaries of a series: its peak, the index of that, and its final value."`
	Low    float64 `json:"low"`
	Median float64 `json:"median"`
	High   float64 `json:"high"`
}

// feature is a number by which runs are described.
type feature struct {
	name   string
	values []float64 // by run
	// words runs from its lowest fifth to its highest, and noun follows one.
	words []string
	noun  string
	// ordinal features are judged by rank, as their range says little.
	ordinal bool
}

var (
	sizes = []string{"very low", "low", "moderate", "high", "very high"}
	times = []string{"very early", "early", "midway", "late", "very late"}
)

func featuresOf(outputs []entropy.Output, runs rows.Matrix) []feature {
	var features []feature
	first := 0
	for _, o := range outputs {
		add := func(name, noun string, words []string, of func([]float64) float64) {
			f := feature{name, make([]float64, runs.Rows), words, noun, o.Log || cmp.Or(o.Min, o.Max, o.Below, o.Above) != nil}
			for i := range f.values {
				f.values[i] = of(runs.Row(i)[first : first+o.Width])
			}
			features = append(features, f)
		}
		last := func(y []float64) float64 { return y[len(y)-1] }
		if o.Width == 1 {
			add(o.Name, o.Name, sizes, last)
		} else {
			add(o.Name+" peak", o.Name+" peak", sizes, floats.Max)
			add(o.Name+" peak index", o.Name+" peak", times, func(y []float64) float64 { return float64(floats.MaxIdx(y)) })
			add(o.Name+" final", "final "+o.Name, sizes, last)
		}
		first += o.Width
	}
	return features
}

// describedRuns is how many runs are enough to take quantiles from.
const describedRuns = 5000

func rangesOf(features []feature, members []int) []Range {
	members = members[:min(len(members), describedRuns)]
	ranges, values := make([]Range, len(features)), make([]float64, len(members))
	for i, f := range features {
		for k, row := range members {
			values[k] = f.values[row]
		}
		slices.Sort(values)
		at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, values, nil) }
		ranges[i] = Range{f.name, at(0.05), at(0.5), at(0.95)}
	}
	return ranges
}

// namedFeatures is the most features in a name.
const namedFeatures = 4

// name words each behaviour by the features that differ most among them, in
// three levels if that tells them all apart and otherwise in five.
func name(behaviours []Behaviour, features []feature) {
	// places[f][b] is how far through feature f's values behaviour b lies.
	places := make([][]float64, len(features))
	var telling []int
	for i, f := range features {
		sorted := slices.Sorted(slices.Values(f.values[:min(len(f.values), describedRuns)]))
		low, high := sorted[len(sorted)/100], sorted[len(sorted)-1-len(sorted)/100]
		for _, b := range behaviours {
			place := (b.Ranges[i].Median - low) / (high - low)
			if f.ordinal {
				below, _ := slices.BinarySearch(sorted, b.Ranges[i].Median) // a point mass stands at its middle
				place = (float64(below)/float64(len(sorted)) + stat.CDF(b.Ranges[i].Median, stat.Empirical, sorted, nil)) / 2
			}
			places[i] = append(places[i], place)
		}
		if high-low > 1e-9*math.Abs(high) {
			telling = append(telling, i)
		}
	}
	slices.SortStableFunc(telling, func(a, b int) int {
		return cmp.Compare(stat.PopVariance(places[b], nil), stat.PopVariance(places[a], nil))
	})
	telling = telling[:min(len(telling), namedFeatures)]
	slices.Sort(telling)

	for _, levels := range []int{3, 5} {
		distinct := map[string]bool{}
		for b := range behaviours {
			var phrases []string
			for _, i := range telling {
				level := min(max(int(places[i][b]*float64(levels)), 0), levels-1)
				phrases = append(phrases, features[i].words[level+(5-levels)/2]+" "+features[i].noun)
			}
			behaviours[b].Name = cmp.Or(strings.Join(phrases, ", "), "the usual outputs")
			distinct[behaviours[b].Name] = true
		}
		if len(distinct) == len(behaviours) {
			return
		}
	}
	tellApart(behaviours, places)
}

// tellApart adds a figure to each name that is shared: the median of the
// feature in which its bearers differ most.
func tellApart(behaviours []Behaviour, places [][]float64) {
	bearers := map[string][]int{}
	for b := range behaviours {
		bearers[behaviours[b].Name] = append(bearers[behaviours[b].Name], b)
	}
	for _, alike := range bearers {
		feature, widest := 0, 0.0
		for f, place := range places {
			byPlace := func(a, b int) int { return cmp.Compare(place[a], place[b]) }
			if width := place[slices.MaxFunc(alike, byPlace)] - place[slices.MinFunc(alike, byPlace)]; width > widest {
				feature, widest = f, width
			}
		}
		if widest == 0 {
			continue
		}
		for _, b := range alike {
			r := behaviours[b].Ranges[feature]
			behaviours[b].Name += fmt.Sprintf(", %s near %.3g", r.Output, r.Median)
		}
	}
}
