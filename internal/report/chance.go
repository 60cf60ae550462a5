package report

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Chance words a probability: as a percentage, or below 0.1% as a number.
func Chance(p float64) string {
	switch {
	case p < 1e-3:
		return Rounded(p, 2)
	case p < 0.1:
		return Rounded(100*p, 2) + "%"
	case p > 0.99 && p < 1: // keeps a digit or two of what is left
		return Rounded(100*p, 2-int(math.Log10(1-p))) + "%"
	}
	return Rounded(100*p, 3) + "%"
}

// Interval words the ends of a probability's interval.
func Interval(p job.Probability) string { return Chance(p.Lower) + " to " + Chance(p.Upper) }

// Likelihood says in a sentence or two how likely something is, or that the runs cannot tell.
func Likelihood(p job.Probability) string {
	switch {
	case p.Hits == 0:
		return fmt.Sprintf("No run showed it, so the runs cannot tell its probability, only that it is below %s.", Chance(p.Upper))
	case p.Rough && p.Hits > 2*int(p.EffectiveHits+1):
		return fmt.Sprintf("The runs cannot tell its probability well, as a few of the %s that show it outweigh the rest. It lies from %s (95%% interval).", Whole(p.Hits), Interval(p))
	case p.Rough:
		return fmt.Sprintf("The runs cannot tell its probability well, as only %s showed it. It lies from %s (95%% interval).", Whole(p.Hits), Interval(p))
	case p.Upper == 1 && p.Value == 1:
		return fmt.Sprintf("Every run showed it, so its probability is above %s.", Chance(p.Lower))
	}
	return fmt.Sprintf("Its probability is %s (95%% interval %s).", Chance(p.Value), Interval(p))
}
