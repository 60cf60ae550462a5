package calibrate

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/infer"
)

// unpinnedShare is the share of its prior above which a parameter is not pinned down.
const unpinnedShare = 0.75

var methodWords = map[infer.Method]string{
	infer.Exact:     "by sampling with the likelihood",
	infer.Emulated:  "through an emulator of the model, whose error is counted",
	infer.Simulated: "from simulated data alone",
}

// value writes a value of the parameter to the digits that its spread calls for.
func (m Marginal) value(x float64) string {
	digits := 3.0
	if m.SD > 0 && x != 0 {
		digits = min(max(math.Ceil(math.Log10(math.Abs(x)/m.SD))+1, 3), 12)
	}
	return report.Rounded(x, int(digits))
}

// likeliest returns the likeliest choice.
func (m Marginal) likeliest() (best string) {
	for choice, chance := range m.Choices {
		if top, found := m.Choices[best]; !found || chance > top || chance == top && choice < best {
			best = choice
		}
	}
	return best
}

func (m Marginal) describe() string {
	if m.Choices != nil {
		return fmt.Sprintf("%s = %s (probability %s)", m.Name, m.likeliest(), report.Percent(m.Choices[m.likeliest()]))
	}
	return fmt.Sprintf("%s = %s (%s to %s)", m.Name, m.value(m.Median), m.value(m.Lower), m.value(m.Upper))
}

func (r *Result) evidence() string {
	if r.LogEvidence == nil {
		return ""
	}
	return fmt.Sprintf("%.2f ± %.2f", *r.LogEvidence, max(*r.LogEvidenceError, 0.01))
}

func (r *Result) summarise(p *report.Prose) {
	to := "the log likelihood"
	if r.Observations > 0 {
		to = report.Count(r.Observations, "observation")
	}
	p.Say("Fitted %s to %s in %s, %s.", report.Count(len(r.Parameters), "parameter"), to, report.Count(r.Runs, "run"), methodWords[r.Method])
	if !r.Converged {
		p.Say("Do not trust these draws. %s", report.Prose(r.Doubts))
	}
	var estimates, unpinned, multimodal, atEdge, pairs, added []string
	for _, m := range r.Parameters {
		if m.PriorShare > unpinnedShare && r.Converged { // poor draws cannot say what the data leave open
			unpinned = append(unpinned, m.Name)
		} else {
			estimates = append(estimates, m.describe())
		}
		if m.Multimodal {
			multimodal = append(multimodal, m.Name)
		}
		if m.AtEdge {
			atEdge = append(atEdge, m.Name)
		}
	}
	for _, t := range r.TradeOffs {
		pairs = append(pairs, t.Parameters[0]+" with "+t.Parameters[1])
	}
	for _, parameter := range r.NoiseParameters {
		added = append(added, parameter.Name)
	}
	for _, sentence := range []struct {
		format string
		items  []string
	}{
		{"Medians, with 95%% intervals: %s.", estimates},
		{"The posterior has separate peaks in %s, which a median and one interval describe poorly. The report draws them.", multimodal},
		{"The data do not pin down %s, where the posterior is not much narrower than the prior.", unpinned},
		{"The data fix some parameters far better in combination than alone: %s.", pairs},
		{"The data push %s to an end of the prior, which then shapes the answer.", atEdge},
		{"The size of the noise was not given, and is fitted as %s.", added},
	} {
		if len(sentence.items) > 0 {
			p.Say(sentence.format, report.List(sentence.items))
		}
	}
	if r.LogEvidence != nil {
		p.Say("The log evidence is %s.", r.evidence())
	}
	p.FailedRuns(r.FailedRuns, r.Runs, r.Failures)
}
