package probability

import (
	"fmt"
	"strings"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
)

// mostDescribing is how many parameters a region's description names.
const mostDescribing = 4

func summarise(r *Result) (p report.Prose) {
	p.Say("Searched for %s in %s.", r.Where, report.Count(r.Runs, "run"))
	switch _, bounds := report.Chance(r.Probability); {
	case r.Probability.Value == 0 && r.Probability.Upper == 1 && !r.Emulated:
		p.Say("The job stopped before the runs that give an estimate, so it has none.")
	case r.Probability.Value == 0 && r.Emulated:
		p.Say("The search met it in %s, but the emulator that led it was too poor to give an estimate. Its error bounds the probability to %s.", report.Count(r.Probability.Hits, "run"), bounds)
	case r.Probability.Value == 0 && r.Probability.Hits > 0:
		p.Say("The search met it in %s, but none of the runs kept for the estimate did. They bound its probability to %s.", report.Count(r.Probability.Hits, "run"), bounds)
	case r.Probability.Value > 0 && r.Probability.Hits == 0:
		p.Say("None of the runs kept for the estimate met it. An emulator suggests %s.", withInterval(r.Probability))
	default:
		p.Say("%s", report.Likelihood(r.Probability))
	}
	if r.Probability.Rough && r.Probability.Hits > 0 {
		p.Say("For a better estimate, raise budget.runs.")
	}
	if r.Emulated && r.Probability.Value > 0 {
		p.Say("With so few runs, an emulator found where it holds, and the last runs corrected that emulator. A region that none came near would be missed.")
	}
	if len(r.Regions) > 1 {
		p.Say("The runs found %d separate regions in which it comes about. One that holds a very small share may be missed.", len(r.Regions))
	}
	for i, region := range report.First(r.Regions, report.MostListed) {
		if len(r.Regions) > 1 {
			p.Say("Region %d has %s: %s.", i+1, withInterval(region.Probability), describe(region))
		} else {
			p.Say("Where the runs found it to hold, %s.", describe(region))
		}
	}
	p.FailedRuns(r.FailedRuns, r.Runs, r.Failures)
	if r.Failing != nil && r.Failing.Rough {
		_, bounds := report.Chance(*r.Failing)
		p.Say("A run that fails does not count as meeting the condition. The runs bound the chance of one only to %s.", bounds)
	} else if r.Failing != nil {
		p.Say("A run that fails does not count as meeting the condition, and the chance of one is %s.", withInterval(*r.Failing))
	}
	return p
}

func withInterval(p job.Probability) string {
	value, interval := report.Chance(p)
	return fmt.Sprintf("%s (%s)", value, interval)
}

func describe(region Region) string {
	if len(region.Parameters) == 0 {
		return "no single parameter lies clearly otherwise than under its prior"
	}
	var phrases []string
	for _, in := range report.First(region.Parameters, mostDescribing) {
		switch {
		case len(in.Choices) > 1:
			phrases = append(phrases, fmt.Sprintf("%s is most often %s (or else %s)", in.Name, in.Choices[0], strings.Join(in.Choices[1:], " or ")))
		case len(in.Choices) == 1:
			phrases = append(phrases, in.Name+" is mostly "+in.Choices[0])
		case in.Lower == in.Upper:
			phrases = append(phrases, in.Name+" is mostly "+report.Number(in.Lower))
		default:
			phrases = append(phrases, fmt.Sprintf("%s is mostly %s to %s", in.Name, report.Number(in.Lower), report.Number(in.Upper)))
		}
	}
	if more := len(region.Parameters) - mostDescribing; more > 0 {
		phrases = append(phrases, report.Count(more, "more parameter")+" shifted")
	}
	return report.List(phrases)
}
