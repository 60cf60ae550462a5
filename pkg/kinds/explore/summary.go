package explore

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/job"
)

func summarise(p *report.Prose, r *Result) {
	e := exploration{r}
	e.sayWhatHappens(p)
	e.sayWhatMatters(p)
	if r.Entropy != nil {
		p.Say("Uniform runs draw their parameters from the priors. Learned runs draw them so as to spread the outputs evenly.")
	}
	e.sayWhatToCheck(p)
	switch e := r.Entropy; {
	case e != nil && e.Improved:
		p.Say("The learned runs give %s the variety of outputs that uniform ones do (entropy is up by %s nats, on fresh runs).",
			times(math.Exp(e.Gain)), gain(r))
	case e != nil && e.Gain < -3*e.GainSE:
		p.Say("The learned runs give less varied outputs than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	case e != nil && e.Gain > 2*e.GainSE:
		p.Say("The fresh runs are too few to be sure of a gain over uniform sampling (entropy changed by %s nats). More samples would tell.", gain(r))
	case e != nil:
		p.Say("The learned runs do no measurably better than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	}
	if r.Noise != nil && r.Noise.Share > 0 {
		var doubt string
		if r.Noise.Pairs < 100 {
			doubt = ", to judge by only " + report.Count(r.Noise.Pairs, "repeated run")
		}
		p.Say("Chance, not the parameters, accounts for %s of the learned runs' spread%s.", report.Percent(r.Noise.Share), doubt)
	}
	if f := r.Failures; f != nil {
		if f.Share.Uniform+f.Share.Learned == 0 {
			p.Say("Some earlier runs failed, but none of the fresh ones.")
		} else {
			p.Say("Of the fresh runs, %s of the uniform ones failed and %s of the learned ones.%s", portion(f.Share.Uniform), portion(f.Share.Learned), after(ruleInWords(f.Rule, "fail", "the chance of failing")))
		}
		if r.Entropy != nil && f.Share.Uniform > f.Share.Learned+0.1 {
			p.Say("The entropies count only runs that did not fail, so avoiding failures is a gain on top.")
		}
	}
}

// mostSummarised is how many behaviours the summary names.
const mostSummarised = 6

func (e exploration) sayWhatHappens(p *report.Prose) {
	regimes, runs := e.regimes(), report.Count(e.Runs, "run")
	if named := len(e.named()); named > 0 && e.Measured.Dimensions > 0 {
		runs += ", beside the " + report.Whole(named) + " that you named"
	}
	switch {
	case e.Measured.Dimensions == 0:
		p.Say("In %s, the model's outputs never changed.", runs)
		regimes = nil
	case e.Continuum:
		p.Say("Found 1 behaviour in %s: %s. The runs show no point mass or gap that would divide it.", runs, regimes[0].Name)
		for _, r := range report.First(shownRanges(regimes[0]), report.MostListed) {
			p.Say("%s ranged from %s to %s, and its median under the prior is %s.", r.Output, report.Number(*r.Least), report.Number(*r.Greatest), report.Number(r.Median))
		}
		regimes = nil
	case len(e.missed()) == 0:
		p.Say("Found %s in %s.", report.Count(len(regimes), "behaviour"), runs)
	default:
		p.Say("Found %s in %s. Uniform sampling, which draws parameters from their priors or evenly from their ranges, seldom or never shows %d of them.", report.Count(len(regimes), "behaviour"), runs, len(e.missed()))
	}
	if slices.ContainsFunc(regimes, func(b behaviour.Behaviour) bool { return b.Continuum }) {
		p.Say("To make up that number, a continuum was cut into slices, whose borders mean nothing in the model.")
	}
	if len(regimes) > mostSummarised { // the rarest, and the commonest
		commonest := slices.MaxFunc(regimes[mostSummarised-1:], func(a, b behaviour.Behaviour) int { return cmp.Compare(a.Share.Uniform, b.Share.Uniform) })
		regimes = append(regimes[:mostSummarised-1], commonest)
	}
	listed := append(report.First(e.named(), mostSummarised), regimes...)
	for _, b := range listed {
		if b.Probability == nil {
			p.Say("Behaviour %d (%s): %s of learned runs against %s of uniform ones.", b.ID, b.Name, portion(b.Share.Learned), portion(b.Share.Uniform))
		} else {
			p.Say("Behaviour %d: %s. %s%s", b.ID, b.Name, report.Likelihood(*b.Probability), after(ruleInWords(b.Rule, "show it", "its probability")))
		}
	}
	if len(regimes) > 0 && len(listed) < len(e.Behaviours) {
		p.Say("The catalogue has %s more.", report.Whole(len(e.Behaviours)-len(listed)))
	}
	if len(listed) > 0 && listed[0].Probability != nil {
		p.Say("These probabilities hold for parameters drawn from their priors, which by default are even over their ranges.")
	}
}

func (e exploration) sayWhatMatters(p *report.Prose) {
	var matter, idle []string
	for _, i := range e.Importance {
		if i.Lower > 0 {
			matter = append(matter, fmt.Sprintf("%s (%s to %s)", i.Parameter, report.Rounded(i.Lower, 2), report.Rounded(i.Upper, 2)))
		} else {
			idle = append(idle, i.Parameter)
		}
	}
	var rest string
	if idle != nil {
		rest = " No effect of " + report.List(idle) + " alone could be measured."
	}
	switch {
	case len(e.Importance) < 2:
	case matter == nil:
		p.Say("No parameter has an effect of its own that these runs can measure.")
	default:
		p.Say("The parameters that matter, by their importance under the prior on a scale of 0 to 1, are %s.%s", report.List(matter), rest)
	}
}

func (e exploration) sayWhatToCheck(p *report.Prose) {
	if words := unsettledInWords(e.Unsettled); words != "" {
		p.Say("%s Their outputs may depend on how long a run is.", words)
	}
	if e.Bounds != nil {
		p.Say("The learned runs %s.", boundsInWords(e.Bounds))
	}
}

// ruleInWords says how often the runs that meet a rule do something, whose probability is named by chance.
func ruleInWords(r *behaviour.Rule, do, chance string) string {
	switch {
	case r == nil:
		return ""
	case r.Tested == 0:
		return fmt.Sprintf("Where %s, %s of the runs that this rule was chosen on %s.", r.Text, report.Percent(r.Precision), do)
	}
	value, interval := report.Chance(job.Probability{Value: r.Precision, Lower: r.PrecisionLower, Upper: r.PrecisionUpper})
	return fmt.Sprintf("Where %s, %s is %s (%s).", r.Text, chance, value, interval)
}

// unsettledInWords is empty unless a twentieth of either batch had not
// settled, and enough of that batch were checked to give a share.
func unsettledInWords(u *behaviour.Unsettled) string {
	const worthSaying, enough = 0.05, 20
	if u == nil {
		return ""
	}
	var shares []string
	for side, share := range []float64{uniform: u.Share.Uniform, learned: u.Share.Learned} {
		if checked := (sides[int]{u.CheckedUniform, u.CheckedLearned})[side]; share >= worthSaying && checked >= enough {
			shares = append(shares, report.Percent(share)+sides[string]{" of the uniform runs", " of the learned runs"}[side]+" ("+report.Whole(checked)+" checked)")
		}
	}
	if shares == nil {
		return ""
	}
	return fmt.Sprintf("In %s, the model was not seen to settle by the end.", report.List(shares))
}

func boundsInWords(bounds []behaviour.Bound) string {
	var ends []string
	for _, b := range bounds {
		ends = append(ends, fmt.Sprintf("%s = %s (%s of them)", b.Parameter, report.Number(b.Value), report.Percent(b.Share)))
	}
	return "crowd at the end of a range, in the 5% of the prior next to " + report.List(ends)
}

// portion words a share of some runs. "0%" would be read as a chance.
func portion(share float64) string {
	if share == 0 {
		return "none"
	}
	return report.Percent(share)
}

// after returns a sentence, if there is one, to follow another.
func after(sentence string) string {
	if sentence == "" {
		return ""
	}
	return " " + sentence
}

func gain(r *Result) string {
	return report.Nats(r.Entropy.Gain) + " ± " + report.Nats(max(r.Entropy.GainSE, 0.01))
}

func times(ratio float64) string {
	if ratio < 2 {
		return report.Number(ratio) + " times"
	}
	if ratio >= 1000 && ratio < 1e6 {
		short := numeric.Round(ratio, 2)
		return "about " + report.Whole(int(short)) + " times"
	}
	return "about " + report.Rounded(ratio, 2) + " times"
}
