package explore

import (
	"math"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/report"
)

func summarise(p *report.Prose, r *Result) {
	missed := exploration{r}.missed()
	found, runs := report.Count(len(r.Behaviours), "behaviour"), report.Count(r.Runs, "run")
	switch {
	case len(r.Behaviours) == 0:
		p.Say("In %s, the model's outputs never changed.", runs)
	case len(missed) == 0:
		p.Say("Found %s in %s.", found, runs)
	default:
		p.Say("Found %s in %s. Uniform sampling, which draws parameters from their priors or evenly from their ranges, all but misses %d of them.", found, runs, len(missed))
	}
	switch e := r.Entropy; {
	case e != nil && e.Improved:
		p.Say("The learned parameters give %s the variety of outputs that uniform ones do (entropy is up by %s nats, on fresh runs).",
			times(math.Exp(e.Gain)), gain(r))
	case e != nil && e.Gain < -3*e.GainSE:
		p.Say("The learned parameters give less varied outputs than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	case e != nil && e.Gain > 2*e.GainSE:
		p.Say("The fresh runs are too few to be sure of a gain over uniform parameters (entropy changed by %s nats). More samples would tell.", gain(r))
	case e != nil:
		p.Say("The learned parameters do no measurably better than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	}
	for _, b := range report.First(missed, report.MostListed) {
		var where string
		if b.Rule != nil {
			where = ", mostly where " + b.Rule.Text
			if b.Rule.Recall <= 0.5 {
				where = ", often where " + b.Rule.Text
			}
		}
		p.Say("Behaviour %d (%s): %s of learned runs against %s of uniform ones%s.", b.ID, b.Name, report.Percent(b.Share.Learned), report.Percent(b.Share.Uniform), where)
	}
	if r.Noise != nil && r.Noise.Share > 0 {
		var doubt string
		if r.Noise.Pairs < 100 {
			doubt = ", to judge by only " + report.Count(r.Noise.Pairs, "repeated run")
		}
		p.Say("Chance, not the parameters, accounts for %s of the outputs' spread%s.", report.Percent(r.Noise.Share), doubt)
	}
	if f := r.Failures; f != nil {
		var where string
		if f.Rule != nil {
			where = " Failures gather where " + f.Rule.Text + "."
		}
		if f.Share.Uniform+f.Share.Learned == 0 {
			p.Say("Some earlier runs failed, but none of the fresh ones.%s", where)
		} else {
			p.Say("%s of uniform runs fail, and %s of learned ones.%s", report.Capital(report.Percent(f.Share.Uniform)), report.Percent(f.Share.Learned), where)
		}
		if r.Entropy != nil && f.Share.Uniform > f.Share.Learned+0.1 {
			p.Say("The entropies count only runs that did not fail, so avoiding failures is a gain on top.")
		}
	}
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
