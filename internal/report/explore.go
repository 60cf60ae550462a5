package report

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
)

// An exploration is the result of an explore job, to be reported.
type exploration struct{ *job.ExploreResult }

func (e exploration) outline() outline {
	o := outline{title: "What the model can do", headlines: e.headlines(), settings: e.settings()}
	if len(e.Behaviours) > 0 {
		o.sections = append(o.sections, e.outputsSection())
		if len(e.series()) > 0 {
			o.sections = append(o.sections, e.curvesSection())
		}
		o.sections = append(o.sections, e.catalogueSection(), e.parametersSection())
	} else {
		o.sections = append(o.sections, runsSection())
	}
	if e.Failures != nil {
		o.sections = append(o.sections, e.failuresSection())
	}
	if e.Noise != nil && e.Noise.Share > 0 {
		o.sections = append(o.sections, e.noiseSection())
	}
	if len(e.Curve) > 1 {
		o.sections = append(o.sections, e.learningSection())
	}
	return o
}

func (e exploration) headlines() []fact {
	facts := []fact{{"behaviours", whole(len(e.Behaviours))}, {"missed by uniform sampling", whole(len(e.missed()))}}
	if e.Entropy != nil {
		facts = append(facts, fact{"nats of entropy gained", gain(e.ExploreResult)})
	}
	return append(facts, fact{"runs", whole(e.Runs)})
}

func (e exploration) settings() []fact {
	facts := []fact{{"Method", string(e.Method)}, {"Runs to learn", whole(e.Runs)}, {"Further runs for this report", whole(e.ReportRuns)}}
	if e.Entropy != nil {
		facts = append(facts, fact{"Entropy, learned", nats(e.Entropy.Learned) + " nats"}, fact{"Entropy, uniform", nats(e.Entropy.Uniform) + " nats"})
	}
	return append(facts, fact{"Entropy taken of", list(e.Measured.Axes)}, fact{"Outputs that never changed", list(e.Measured.Constant)})
}

func (e exploration) series() []job.ExploredOutput {
	return pick(e.Outputs, func(i int) bool {
		return len(e.Outputs[i].Columns) > 1 && !slices.Contains(e.Measured.Constant, e.Outputs[i].Name)
	})
}

// behaviourKeys is the legend of a figure that is coloured by behaviour. Very
// many are left to the catalogue.
func (e exploration) behaviourKeys() (keys []chart.Key) {
	const mostNamed = 16
	if len(e.Behaviours) > mostNamed {
		return nil
	}
	for _, b := range e.Behaviours {
		keys = append(keys, chart.Key{Label: b.Name, Colour: chart.GroupColour(b.ID), Number: b.ID})
	}
	return keys
}

func (e exploration) failuresSection() section {
	f, s := e.Failures, failuresSection(e.Failures.Reasons)
	s.text.say("%s failed while learning. Of fresh runs, %s of the uniform ones fail and %s of the learned ones.",
		count(e.FailedRuns, "run"), percent(f.Share.Uniform), percent(f.Share.Learned))
	if f.Rule != nil {
		s.text.say("Where %s, %s of runs fail, and those are %s of all failures.", f.Rule.Text, percent(f.Rule.Precision), percent(f.Rule.Recall))
	}
	if f.Share.Uniform+f.Share.Learned > 0 {
		s.show("failures", failuresFigure)
	}
	return s
}

func (e exploration) noiseSection() section {
	s, l := section{title: "How much is chance"}, listing{Head: []string{"Output", "Share of its variance that is chance", "Standard error", "Do the parameters matter?"}}
	s.text.say("%s were run twice, with different seeds. The two runs of a pair differ by chance alone, which accounts for %s of the outputs' spread.",
		count(e.Noise.Pairs, "point"), percent(e.Noise.Share))
	if e.Noise.Share > 0.5 {
		s.text.say("With replicates, an exploration would follow what the parameters change and not the noise.")
	}
	for _, a := range e.Noise.Axes {
		matter := "yes"
		if a.AllNoise {
			matter = "not measurably"
		} else if a.Share+3*a.ShareSE >= 1 {
			matter = "too few runs to tell"
		}
		l.Rows = append(l.Rows, []string{a.Axis, percent(a.Share), percent(a.ShareSE), matter})
	}
	s.list(l)
	return s
}

func (e exploration) learningSection() section {
	s := section{title: "How learning went"}
	s.text.say("Entropy measures how varied the outputs are: each nat more is about 2.7 times the variety.")
	s.text.say("If the curve is still rising at its end, a larger budget should find more.")
	s.show("learning", e.learningFigure)
	return s
}

func (e exploration) learningFigure(*source) *figure {
	f := &figure{Figure: chart.Figure{Title: "The entropy of the outputs as learning went on", Aspect: 0.42}}
	f.caption.say("The entropy of each batch of runs, as measured at the time. Small batches read a little high.")
	var (
		layers        []chart.Layer
		runs, entropy []float64
	)
	for _, step := range e.Curve {
		runs, entropy = append(runs, float64(step.Runs)), append(entropy, step.Entropy)
	}
	end := slices.Max(runs)
	for _, key := range []chart.Key{
		{Label: string(explore.Reweight), Colour: chart.Blue, Shape: chart.Solid},
		{Label: string(explore.Pathwise), Colour: chart.GroupColour(3), Shape: chart.Solid},
	} {
		used := func(i int) bool { return string(e.Curve[i].Method) == key.Label }
		if x, y := pick(runs, used), pick(entropy, used); len(x) > 0 {
			layers = append(layers, trace(x, y, key.Colour)...)
			key.Label = "batches (" + key.Label + ")"
			f.Legend = append(f.Legend, key)
		}
	}
	if c := e.Entropy; c != nil {
		learned := chart.Key{Label: "learned, on fresh runs", Colour: chart.Vermilion}
		layers = append(layers, level(0, end, c.Uniform), chart.Marks{X: []float64{end}, Y: []float64{c.Learned}, Key: learned})
		f.Legend = append(f.Legend, learned, dashedKey("uniform, on fresh runs"))
		entropy = append(entropy, c.Uniform, c.Learned)
	}
	f.Panels = []chart.Panel{{X: rangeAxis("runs", 0, end, false, true), Y: chart.Axis{Label: "entropy (nats)"}.Over(entropy).Padded(), Layers: layers}}
	return f
}
