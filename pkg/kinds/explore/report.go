package explore

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/runs"
)

// An exploration is the result of an explore job, to be reported.
type exploration struct{ *Result }

func outline(r *Result) report.Outline {
	e := exploration{r}
	o := report.Outline{Title: "What the model can do", Headlines: e.headlines(), Settings: e.settings()}
	summarise(&o.Summary, r)
	if e.Measured.Dimensions > 0 {
		o.Sections = append(o.Sections, e.outputsSection())
		if len(e.series()) > 0 {
			o.Sections = append(o.Sections, e.curvesSection())
		}
		o.Sections = append(o.Sections, e.catalogueSection())
		if e.Importance != nil {
			o.Sections = append(o.Sections, e.whySection())
		}
		o.Sections = append(o.Sections, e.parametersSection())
	} else {
		o.Sections = append(o.Sections, report.RunsSection())
	}
	if e.Failures != nil {
		o.Sections = append(o.Sections, e.failuresSection())
	}
	if e.Noise != nil && e.Noise.Share > 0 {
		o.Sections = append(o.Sections, e.noiseSection())
	}
	if len(e.Curve) > 1 {
		o.Sections = append(o.Sections, e.learningSection())
	}
	return o
}

func (e exploration) headlines() []report.Fact {
	facts := []report.Fact{{Label: "behaviours", Value: report.Whole(len(e.regimes()))}, {Label: "missed by uniform sampling", Value: report.Whole(len(e.missed()))}}
	if e.Entropy != nil {
		facts = append(facts, report.Fact{Label: "nats of entropy gained", Value: gain(e.Result)})
	}
	return append(facts, report.Fact{Label: "runs to learn, of " + report.Whole(e.Runs+e.ReportRuns) + " in all", Value: report.Whole(e.Runs)})
}

func (e exploration) settings() []report.Fact {
	facts := []report.Fact{{Label: "Method", Value: string(e.Method)}, {Label: "Runs to learn", Value: report.Whole(e.Runs)}, {Label: "Further runs for this report", Value: report.Whole(e.ReportRuns)}}
	if e.Entropy != nil {
		facts = append(facts, report.Fact{Label: "Entropy, learned", Value: report.Nats(e.Entropy.Learned) + " nats"}, report.Fact{Label: "Entropy, uniform", Value: report.Nats(e.Entropy.Uniform) + " nats"})
	}
	return append(facts, report.Fact{Label: "Entropy taken of", Value: report.List(e.Measured.Axes)}, report.Fact{Label: "Outputs that never changed", Value: report.List(e.Measured.Constant)})
}

func (e exploration) series() []runs.OutputColumns {
	return report.Pick(e.Outputs, func(i int) bool {
		return len(e.Outputs[i].Columns) > 1 && !slices.Contains(e.Measured.Constant, e.Outputs[i].Name)
	})
}

// behaviourKeys is the legend of a figure that is coloured by behaviour. Very
// many are left to the catalogue.
func (e exploration) behaviourKeys() (keys []chart.Key) {
	const mostNamed = 16
	if len(e.regimes()) > mostNamed {
		return nil
	}
	for _, b := range e.regimes() {
		keys = append(keys, chart.Key{Label: b.Name, Colour: chart.GroupColour(b.ID), Number: b.ID})
	}
	return keys
}

func (e exploration) failuresSection() report.Section {
	f, s := e.Failures, report.FailuresSection(e.Failures.Reasons)
	s.Text.Say("%s failed while learning. Of fresh runs, %s of the uniform ones fail and %s of the learned ones.",
		report.Count(e.FailedRuns, "run"), portion(f.Share.Uniform), portion(f.Share.Learned))
	if f.Probability != nil {
		s.Text.Say("Failing is a behaviour too. %s", report.Likelihood(*f.Probability))
	}
	if f.Rule != nil {
		s.Text.Say("%s That covers %s of the failures.", ruleInWords(f.Rule, "fail", "the chance of failing"), report.Percent(f.Rule.Recall))
	}
	if f.Share.Uniform+f.Share.Learned > 0 {
		s.Show("failures", failuresFigure)
	}
	return s
}

func (e exploration) noiseSection() report.Section {
	s, l := report.Section{Title: "How much is chance"}, report.Table{Head: []string{"Output", "Share of its variance that is chance", "Standard error", "Do the parameters matter?"}}
	s.Text.Say("%s were run twice, with different seeds. The two runs of a pair differ by chance alone, which accounts for %s of the learned runs' spread.",
		report.Count(e.Noise.Pairs, "point"), report.Percent(e.Noise.Share))
	if e.Noise.Share > 0.5 {
		s.Text.Say("With replicates, an exploration would follow what the parameters change and not the noise.")
	}
	for _, a := range e.Noise.Axes {
		matter := "yes"
		if a.AllNoise {
			matter = "not measurably"
		} else if a.Share+3*a.ShareSE >= 1 {
			matter = "too few runs to tell"
		}
		l.Rows = append(l.Rows, []string{a.Axis, report.Percent(a.Share), report.Percent(a.ShareSE), matter})
	}
	s.List(l)
	return s
}

func (e exploration) learningSection() report.Section {
	s := report.Section{Title: "How learning went"}
	s.Text.Say("Entropy measures how varied the outputs are: each nat more is about 2.7 times the variety.")
	s.Text.Say("If the curve is still rising at its end, a larger budget should find more.")
	s.Show("learning", e.learningFigure)
	return s
}

func (e exploration) learningFigure(*report.Source) *report.Figure {
	f := &report.Figure{Title: "The entropy of the outputs as learning went on", Aspect: 0.42}
	f.Caption.Say("The entropy of each batch of runs, as measured at the time. Small batches read a little high.")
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
		if x, y := report.Pick(runs, used), report.Pick(entropy, used); len(x) > 0 {
			layers = append(layers, report.Trace(x, y, key.Colour)...)
			key.Label = "batches (" + key.Label + ")"
			f.Legend = append(f.Legend, key)
		}
	}
	if c := e.Entropy; c != nil {
		learned := chart.Key{Label: "learned, on fresh runs", Colour: chart.Vermilion}
		layers = append(layers, report.Level(0, end, c.Uniform), chart.Marks{X: []float64{end}, Y: []float64{c.Learned}, Key: learned})
		f.Legend = append(f.Legend, learned, report.DashedKey("uniform, on fresh runs"))
		entropy = append(entropy, c.Uniform, c.Learned)
	}
	f.Panels = []chart.Panel{{X: report.RangeAxis("runs", 0, end, false, true), Y: chart.Axis{Label: "entropy (nats)"}.Over(entropy).Padded(), Layers: layers}}
	return f
}
