package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// mostListed is how many behaviours or outputs a summary names.
const mostListed = 4

// Summary says what a job found, in a few short paragraphs of plain text. It
// leaves out the result's Notes, which are meant to be shown after it.
func Summary(result job.Result) []string {
	var p prose
	switch r := result.(type) {
	case *job.ExploreResult:
		p.exploration(r)
	case *job.DesignResult:
		p.design(r)
		p.emulators(r.Outputs)
		p.failedRuns(r.FailedRuns, r.Runs, r.Failures)
	case *job.EmulateResult:
		p.say("Fitted an emulator, a quick stand-in for the model, to %s of %s.", count(r.Runs, "run"), count(len(r.Inputs), "input"))
		p.emulators(r.Outputs)
	case *job.SimulateResult:
		p.simulation(r)
		p.failedRuns(r.FailedRuns, r.Runs, r.Failures)
	}
	switch result.Head().Stopped {
	case driver.Cancelled:
		p.say("The job was cancelled, so this is its best result up to then.")
	case driver.OutOfTime:
		p.say("The job ran until its time was up; a larger budget.seconds lets it go on.")
	}
	return p
}

func (p *prose) exploration(r *job.ExploreResult) {
	missed := exploration{r}.missed()
	found, runs := count(len(r.Behaviours), "behaviour"), count(r.Runs, "run")
	switch {
	case len(r.Behaviours) == 0:
		p.say("In %s, the model's outputs never changed.", runs)
	case len(missed) == 0:
		p.say("Found %s in %s.", found, runs)
	default:
		p.say("Found %s in %s. Uniform sampling, which draws parameters evenly from their ranges, all but misses %d of them.", found, runs, len(missed))
	}
	switch e := r.Entropy; {
	case e != nil && e.Improved:
		p.say("The learned parameters give %s the variety of outputs that uniform ones do (entropy is up by %s nats, on fresh runs).",
			times(math.Exp(e.Gain)), gain(r))
	case e != nil && e.Gain < -3*e.GainSE:
		p.say("The learned parameters give less varied outputs than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	case e != nil && e.Gain > 2*e.GainSE:
		p.say("The fresh runs are too few to be sure of a gain over uniform parameters (entropy changed by %s nats). More samples would tell.", gain(r))
	case e != nil:
		p.say("The learned parameters do no measurably better than uniform ones (entropy changed by %s nats, on fresh runs).", gain(r))
	}
	for _, b := range first(missed, mostListed) {
		var where string
		if b.Rule != nil {
			where = ", mostly where " + b.Rule.Text
			if b.Rule.Recall <= 0.5 {
				where = ", often where " + b.Rule.Text
			}
		}
		p.say("Behaviour %d (%s): %s of learned runs against %s of uniform ones%s.", b.ID, b.Name, percent(b.Share.Learned), percent(b.Share.Uniform), where)
	}
	if r.Noise != nil && r.Noise.Share > 0 {
		var doubt string
		if r.Noise.Pairs < 100 {
			doubt = ", to judge by only " + count(r.Noise.Pairs, "repeated run")
		}
		p.say("Chance, not the parameters, accounts for %s of the outputs' spread%s.", percent(r.Noise.Share), doubt)
	}
	if f := r.Failures; f != nil {
		var where string
		if f.Rule != nil {
			where = " Failures gather where " + f.Rule.Text + "."
		}
		if f.Share.Uniform+f.Share.Learned == 0 {
			p.say("Some earlier runs failed, but none of the fresh ones.%s", where)
		} else {
			p.say("%s of uniform runs fail, and %s of learned ones.%s", capital(percent(f.Share.Uniform)), percent(f.Share.Learned), where)
		}
		if r.Entropy != nil && f.Share.Uniform > f.Share.Learned+0.1 {
			p.say("The entropies count only runs that did not fail, so avoiding failures is a gain on top.")
		}
	}
}

func gain(r *job.ExploreResult) string {
	return nats(r.Entropy.Gain) + " ± " + nats(max(r.Entropy.GainSE, 0.01))
}

func times(ratio float64) string {
	if ratio < 2 {
		return number(ratio) + " times"
	}
	if ratio >= 1000 && ratio < 1e6 {
		short := numeric.Round(ratio, 2)
		return "about " + whole(int(short)) + " times"
	}
	return "about " + rounded(ratio, 2) + " times"
}

func (p *prose) design(r *job.DesignResult) {
	chosen := count(r.Size, "point")
	if r.Candidates > 0 {
		chosen += " from " + count(r.Candidates, "candidate")
	}
	if len(r.Stages) > 1 {
		chosen += " in " + count(len(r.Stages), "stage")
	}
	if r.Kept > 0 {
		chosen += fmt.Sprintf(", beside the %d already placed", r.Kept)
	}
	p.say("Chose %s, to learn as much as possible from running or measuring there.", chosen)

	measure, value := scoreOf(r)
	switch score := measure + " " + rounded(value, 5); {
	case isSequential(r):
		p.say("They lie where the runs before them left the outputs least certain.")
		if r.Stopped == driver.Converged {
			p.say("The design stopped early, as its emulator met the target error.")
		}
	case r.Proved:
		p.say("No other choice is better: this one is proved the best (%s).", score)
	case len(r.Stages) > 1 && !slices.ContainsFunc(r.Stages, func(s job.DesignStage) bool { return !s.Proved }):
		p.say("Each stage is proved the best, given those before it (%s).", score)
	case r.Gap != nil:
		p.say("It is the best choice that was found (%s). No other can score more than %s above it.", score, number(*r.Gap))
	default:
		p.say("It is the best choice that was found (%s), and is not proved the best of all.", score)
	}
	if v := r.Variance; v != nil && v.PriorMean > 0 {
		p.say("Once they are observed, %s of the uncertainty about the output remains, as mean variance.", percent(v.Mean/v.PriorMean))
	}
	if r.DerivativesEntropy != nil {
		p.say("Each point also gives the derivatives by %s.", list(r.Derivatives))
	}
}

// scoreOf returns what a design maximised.
func scoreOf(r *job.DesignResult) (measure string, value float64) {
	if r.Criterion == design.MutualInformation && r.MutualInformation != nil {
		return "mutual information", *r.MutualInformation
	}
	return "log-determinant", r.LogDet
}

// isSequential reports whether a design had runs of a model to go by.
func isSequential(r *job.DesignResult) bool { return r.Runs > 0 || len(r.Outputs) > 0 }

func (p *prose) emulators(outputs []emulator.Summary) {
	for _, o := range first(outputs, mostListed) {
		var about prose
		switch {
		case o.Error == nil || o.RMSE == nil || o.Coverage == nil:
			about.say("%s could not be checked on runs left out of the fit.", o.Name)
		case *o.RMSE == 0:
			about.say("On runs left out of the fit, %s is predicted exactly.", o.Name)
		default:
			about.say("On runs left out of the fit, %s is off by about %s, which is %s of its standard deviation, and the 95%% intervals hold %s of them.",
				o.Name, rounded(*o.RMSE, 2), percent(*o.Error), percent(*o.Coverage))
		}
		if inputs := leadingInputs(o); len(inputs) > 0 && len(o.Inputs) > 1 {
			about.say("It depends most on %s.", list(inputs))
		}
		p.say("%s", about)
	}
	if more := len(outputs) - mostListed; more > 0 {
		p.say("The report lists %s.", count(more, "more output"))
	}
}

// byImportance returns an output's inputs, those that matter most first.
func byImportance(o emulator.Summary) []emulator.InputSummary {
	return slices.SortedStableFunc(slices.Values(o.Inputs), func(a, b emulator.InputSummary) int {
		return cmp.Compare(importance(b), importance(a))
	})
}

func importance(input emulator.InputSummary) float64 {
	if input.Importance == nil {
		return 0
	}
	return min(*input.Importance, 1)
}

func leadingInputs(o emulator.Summary) (names []string) {
	const most, worthNaming = 3, 0.05
	for _, input := range byImportance(o) {
		if len(names) < most && importance(input) >= worthNaming {
			names = append(names, fmt.Sprintf("%s (%s)", input.Name, percent(importance(input))))
		}
	}
	return names
}

func (p *prose) simulation(r *job.SimulateResult) {
	var outputs []string
	for _, o := range (simulation{r}).outputs() {
		outputs = append(outputs, o.Name)
	}
	if r.Replicates > 1 {
		p.say("Ran the model %s at %s, and took the mean and standard error of %s.", count(r.Replicates, "time"), count(r.Points, "point"), list(outputs))
	} else {
		p.say("Ran the model at %s, and recorded %s.", count(r.Points, "point"), list(outputs))
	}
}

func (p *prose) failedRuns(failed, runs int, reasons []sim.Failure) {
	if failed > 0 && len(reasons) > 0 {
		p.say("%s of %s failed. The commonest reason: %s", whole(failed), count(runs, "run"), reasons[0].Reason)
	}
}
