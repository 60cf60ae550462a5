package design

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/job"
)

func summariseChoice(p *report.Prose, r *job.DesignResult, purpose string) {
	chosen := report.Count(r.Size, "point")
	if r.Candidates > 0 {
		chosen += " from " + report.Count(r.Candidates, "candidate")
	}
	if len(r.Stages) > 1 {
		chosen += " in " + report.Count(len(r.Stages), "stage")
	}
	if r.Kept > 0 {
		chosen += fmt.Sprintf(", beside the %d already placed", r.Kept)
	}
	p.Say("Chose %s, to %s.", chosen, cmp.Or(purpose, "learn as much as possible from running or measuring there"))
	if r.DerivativesEntropy != nil {
		p.Say("Each point also gives the derivatives by %s.", report.List(r.Derivatives))
	}
}

func summariseScore(p *report.Prose, r *job.DesignResult) {
	measure, value := scoreOf(r)
	switch score := measure + " " + report.Rounded(value, 5); {
	case r.Criterion == string(design.Projection):
		p.Say("They are spread out along each input and in every subset of the inputs, so they serve whichever inputs turn out to matter.")
	case r.KernelUnknown:
		p.Say("They were placed to leave an emulator least uncertain, on average over smooth outputs that depend on the inputs in different ways.")
	case r.Criterion == string(design.Variance):
		p.Say("They leave the least mean variance that was found, which is not proved the least of all.")
	case r.Proved:
		p.Say("No other choice is better: this one is proved the best (%s).", score)
	case len(r.Stages) > 1 && !slices.ContainsFunc(r.Stages, func(s job.DesignStage) bool { return !s.Proved }):
		p.Say("Each stage is proved the best, given those before it (%s).", score)
	case r.Gap != nil:
		p.Say("It is the best choice that was found (%s). No other can score more than %s above it.", score, report.Number(*r.Gap))
	default:
		p.Say("It is the best choice that was found (%s), and is not proved the best of all.", score)
	}
	if v := r.Variance; v != nil && v.PriorMean > 0 && !r.KernelUnknown {
		p.Say("Once they are observed, %s of the uncertainty about the output remains, as mean variance.", report.Percent(v.Mean/v.PriorMean))
	}
}

// scoreOf returns what a design maximised.
func scoreOf(r *job.DesignResult) (measure string, value float64) {
	if r.MutualInformation != nil {
		return "mutual information", *r.MutualInformation
	}
	return "log-determinant", r.LogDet
}
