package report

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Chance words a probability and its interval: as percentages, unless they are very small.
func Chance(p job.Probability) (value, interval string) {
	word := func(x float64) string { return Rounded(x, 2) }
	if p.Upper >= 1e-3 && p.Lower >= 1e-5 {
		word = percentage
	}
	return word(p.Value), word(p.Lower) + " to " + word(p.Upper)
}

// percentage never rounds to 100%, and has a digit more than [Percent].
func percentage(p float64) string {
	switch {
	case p < 0.01:
		return Rounded(100*p, 2) + "%"
	case p > 0.99 && p < 1:
		return Rounded(100*p, 2-int(math.Log10(1-p))) + "%"
	}
	return Rounded(100*p, 3) + "%"
}

// Likelihood says in a sentence or two how likely something is, or that the runs cannot tell.
func Likelihood(p job.Probability) string {
	value, interval := Chance(p)
	switch {
	case p.Hits == 0:
		return fmt.Sprintf("No run showed it, so the runs cannot tell its probability, only that it is below %s.", percentage(p.Upper))
	case p.Rough && p.Hits > 2*int(p.EffectiveHits+1):
		return fmt.Sprintf("The runs cannot tell its probability well, as a few of the %s that show it outweigh the rest. They suggest %s (95%% interval %s).", Whole(p.Hits), value, interval)
	case p.Rough:
		return fmt.Sprintf("The runs cannot tell its probability well, as only %s showed it. They suggest %s (95%% interval %s).", Whole(p.Hits), value, interval)
	case p.Value == 1:
		return fmt.Sprintf("Its probability is above %s.", percentage(p.Lower))
	}
	return fmt.Sprintf("Its probability is %s (95%% interval %s).", value, interval)
}
