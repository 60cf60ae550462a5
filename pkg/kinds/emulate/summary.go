package emulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// Summarise says how well some outputs are predicted, and what they depend on.
func Summarise(p *report.Prose, outputs []emulator.Summary) {
	for _, o := range report.First(outputs, report.MostListed) {
		var about report.Prose
		switch {
		case o.Error == nil || o.RMSE == nil || o.Coverage == nil:
			about.Say("%s could not be checked on runs left out of the fit.", o.Name)
		case *o.RMSE == 0:
			about.Say("On runs left out of the fit, %s is predicted exactly.", o.Name)
		default:
			about.Say("On runs left out of the fit, %s is off by about %s, which is %s of its standard deviation, and the 95%% intervals hold %s of them.",
				o.Name, report.Rounded(*o.RMSE, 2), report.Percent(*o.Error), report.Percent(*o.Coverage))
		}
		if inputs := leadingInputs(o); len(inputs) > 0 && len(o.Inputs) > 1 {
			about.Say("It depends most on %s.", report.List(inputs))
		}
		p.Say("%s", about)
	}
	if more := len(outputs) - report.MostListed; more > 0 {
		p.Say("The report lists %s.", report.Count(more, "more output"))
	}
}

// byImportance returns an output's inputs, those that matter most first.
func byImportance(o emulator.Summary) []emulator.InputSummary {
	return slices.SortedStableFunc(slices.Values(o.Inputs), func(a, b emulator.InputSummary) int {
		return cmp.Compare(Importance(b), Importance(a))
	})
}

// Importance is the share of an output's variance that involves an input, or 0 if
// that is not known.
func Importance(input emulator.InputSummary) float64 {
	if input.Importance == nil {
		return 0
	}
	return min(*input.Importance, 1)
}

func leadingInputs(o emulator.Summary) (names []string) {
	const most, worthNaming = 3, 0.05
	for _, input := range byImportance(o) {
		if len(names) < most && Importance(input) >= worthNaming {
			names = append(names, fmt.Sprintf("%s (%s)", input.Name, report.Percent(Importance(input))))
		}
	}
	return names
}
