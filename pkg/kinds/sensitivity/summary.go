package sensitivity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
)

// negligible is the total index below which a parameter is said not to matter.
const negligible = 0.01

// byTotal returns an output's inputs, those that matter most first.
func byTotal(o Output) []Input {
	return slices.SortedStableFunc(slices.Values(o.Inputs), func(a, b Input) int { return cmp.Compare(b.Total.Value, a.Total.Value) })
}

func share(e job.Estimate) string {
	return fmt.Sprintf("%.3f (%.3f to %.3f)", e.Value, math.Floor(1000*e.Lower)/1000, math.Ceil(1000*e.Upper)/1000)
}

func summarise(r *Result) (p report.Prose) {
	p.Say("Varied the parameters over their prior in %s. A total index is the share of an output's variance that involves a parameter; each has its 95%% interval.", report.Count(r.Runs, "run"))
	for _, o := range report.First(r.Outputs, report.MostListed) {
		p.Say("%s", slices.Concat(distribution(o), causes(o)))
	}
	if more := len(r.Outputs) - report.MostListed; more > 0 {
		p.Say("The report lists %s.", report.Count(more, "more output"))
	}
	p.FailedRuns(r.FailedRuns, r.Runs, r.Failures)
	return p
}

func distribution(o Output) (p report.Prose) {
	name := o.Name
	if o.Length > 0 {
		name = "The last value of " + name
	}
	switch {
	case o.Where != "" && o.Mean == 0:
		p.Say("%s held in no draw from the prior, so its chance is below %s.", name, report.Percent(o.MeanInterval[1]))
	case o.Where != "":
		p.Say("%s has a chance of %s (%s to %s).", name, report.Percent(o.Mean), report.Percent(o.MeanInterval[0]), report.Percent(o.MeanInterval[1]))
	case o.SD == 0:
		p.Say("%s was %s in every run.", name, report.Number(o.Mean))
	case len(o.Quantiles) > 0:
		p.Say("%s has a mean of %s and a standard deviation of %s, and about nine runs in ten give %s to %s.",
			name, report.Number(o.Mean), report.Number(o.SD), report.Number(o.Quantiles[0].Value), report.Number(o.Quantiles[len(o.Quantiles)-1].Value))
	}
	return p
}

// causes names only what the intervals show.
func causes(o Output) (p report.Prose) {
	var evident, idle, open []string
	for _, in := range byTotal(o) {
		switch {
		case in.Total.Upper < negligible:
			idle = append(idle, in.Name)
		case in.Total.Lower >= negligible/2:
			evident = append(evident, in.Name+" "+share(in.Total))
		default:
			open = append(open, in.Name)
		}
	}
	if evident != nil && o.Length > 0 {
		p.Say("Over the whole series, the total indices are %s.", report.List(evident))
	} else if evident != nil {
		p.Say("The total indices are %s.", report.List(evident))
	}
	if idle != nil {
		p.Say("The total index of %s is under %v.", report.List(idle), negligible)
	}
	if open != nil {
		p.Say("The runs cannot tell whether the total index of %s is above %v.", report.List(open), negligible)
	}
	if o.Chance != nil && o.Chance.Upper > 0 {
		p.Say("The share that is chance is %s.", share(*o.Chance))
	}
	return p
}
