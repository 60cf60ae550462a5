package emulate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// Summarise says how well some outputs are predicted, and what they depend on.
func Summarise(p *report.Prose, outputs []emulator.Summary) {
	if len(outputs) > report.MostListed {
		outputs = worstFirst(outputs)
		p.Say("Of the %s, these %d are predicted worst. The report lists the rest.", report.Count(len(outputs), "output"), report.MostListed)
	}
	for _, o := range report.First(outputs, report.MostListed) {
		var about report.Prose
		describeError(&about, o)
		if len(o.Inputs) > 1 && o.Inputs[0].ImportanceInterval != nil && o.Calibration > 0 {
			describeInputs(&about, o)
		}
		p.Say("%s", about)
	}
	if slices.ContainsFunc(outputs, func(o emulator.Summary) bool { return o.DependentInputs }) {
		p.Say("The inputs vary together, so effects are averaged where the runs lie, and an input's share includes what the others do as they follow it.")
	}
}

// worstFirst orders outputs by their errors. One that could not be checked comes first.
func worstFirst(outputs []emulator.Summary) []emulator.Summary {
	unchecked := new(math.Inf(1))
	return slices.SortedStableFunc(slices.Values(outputs), func(a, b emulator.Summary) int {
		return cmp.Compare(*cmp.Or(b.Error, unchecked), *cmp.Or(a.Error, unchecked))
	})
}

func describeError(p *report.Prose, o emulator.Summary) {
	switch {
	case o.Error == nil || o.RMSE == nil || o.Coverage == nil:
		p.Say("%s could not be checked on runs left out of the fit.", o.Name)
	case *o.RMSE == 0:
		p.Say("On runs left out of the fit, %s is predicted exactly.", o.Name)
	case o.Extrapolated():
		p.Say("%s may be off by about %s, which is %s of its standard deviation. Runs left out of the fit are off by %s, but they cannot test the whole of the inputs' ranges.",
			o.Name, report.Rounded(*o.RMSE, 2), report.Percent(*o.Error), report.Percent(*o.LeftOutError))
	default:
		p.Say("Judged by runs left out of the fit, %s is off by about %s, which is %s of its standard deviation, and the 95%% intervals hold %s of them.",
			o.Name, report.Rounded(*o.RMSE, 2), report.Percent(*o.Error), report.Percent(*o.Coverage))
	}
	if s := o.Series; s != nil && s.WorstError != nil && *o.RMSE > 0 {
		p.Say("That is over all %s of the series, from %s. The worst is %s, which is off by %s of its own standard deviation.",
			report.Count(s.Length, "value"), report.Count(s.Components, "principal component"), s.Worst, report.Percent(*s.WorstError))
	}
	if o.Transform == emulator.Log {
		p.Say("It is fitted on a log scale.")
	}
	if noise := o.NoiseRange; noise != nil {
		p.Say("Its noise varies with the inputs, from about %s to %s.", report.Rounded(noise.Lower, 2), report.Rounded(noise.Upper, 2))
	}
	if a := o.Approximation; a != nil {
		p.Say("With so many runs the fit is approximate, and %s of them were left out to test it.", report.Whole(a.Tested))
	}
}

// describeInputs names the inputs that surely matter, and ranks them only as far
// as their intervals are apart.
func describeInputs(p *report.Prose, o emulator.Summary) {
	const mostNamed, worthNaming, large = 5, 0.02, 0.1
	shares := sharesOf(o)
	var named, unsure []string
	for _, s := range shares {
		if s.Lower >= worthNaming {
			named = append(named, fmt.Sprintf("%s (%s)", s.name, s))
		} else if s.value >= large {
			unsure = append(unsure, fmt.Sprintf("%s (%s)", s.name, s))
		}
	}
	if len(named) == 0 {
		p.Say("The runs cannot tell which inputs it depends on.")
		return
	} else if len(named) > mostNamed+1 {
		named = append(named[:mostNamed], report.Count(len(named)-mostNamed, "more input"))
	}
	p.Say("It depends on %s.", report.List(named))
	if unsure != nil {
		p.Say("It may also depend on %s.", report.List(report.First(unsure, mostNamed)))
	}
	var leaders []string
	for least := 1.0; len(leaders) < min(len(shares)-1, mostNamed); {
		next := shares[len(leaders)]
		leaders, least = append(leaders, next.name), min(least, next.Lower)
		if !slices.ContainsFunc(shares[len(leaders):], func(s share) bool { return s.Upper >= least }) {
			p.Say("It depends more on %s than on any other input.", report.List(leaders))
			return
		}
	}
	p.Say("The runs cannot tell which input matters most.")
}

// share is the part of an output's variance that is put down to an input. A
// result from the first release has no interval for it.
type share struct {
	name  string
	value float64
	*emulator.Interval
}

func (s share) String() string {
	if s.Interval == nil {
		return report.Percent(s.value)
	}
	lower, upper := math.Floor(100*s.Lower), math.Ceil(100*s.Upper)
	return fmt.Sprintf("%.0f%% to %.0f%%", lower, upper)
}

// sharesOf returns the inputs' total indices, the greatest first. Inputs that
// vary together can stand in for each other, which leaves those near zero, so
// their first-order indices serve instead.
func sharesOf(o emulator.Summary) (shares []share) {
	for _, input := range o.Inputs {
		if o.DependentInputs && input.MainEffect != nil {
			shares = append(shares, share{input.Name, *input.MainEffect, input.MainEffectInterval})
		} else if input.Importance != nil {
			shares = append(shares, share{input.Name, Importance(input), input.ImportanceInterval})
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.value, a.value) })
	return shares
}

// Importance is the share of an output's variance that involves an input, or 0 if
// that is not known.
func Importance(input emulator.InputSummary) float64 {
	if input.Importance == nil {
		return 0
	}
	return min(*input.Importance, 1)
}
