package explore

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A card is a behaviour's entry in the catalogue.
type card struct {
	behaviour.Behaviour
	Colours template.CSS
	Spans   report.Table
	// Remarks and Reason are sentences on its probability and on its rule.
	Remarks, Reason string
	// Run holds the typical run's parameters, and Replay those and its seed as
	// a table with every digit.
	Run    []report.Fact
	Replay string
}

// regimes returns the behaviours that were found, and named those of the spec.
func (e exploration) regimes() []behaviour.Behaviour {
	return report.Pick(e.Behaviours, func(i int) bool { return !e.Behaviours[i].Named })
}

func (e exploration) named() []behaviour.Behaviour {
	return report.Pick(e.Behaviours, func(i int) bool { return e.Behaviours[i].Named })
}

func (e exploration) missed() []behaviour.Behaviour {
	return slices.DeleteFunc(e.regimes(), func(b behaviour.Behaviour) bool { return !b.Missed })
}

// shownRanges leaves out the index of a series' peak if its time is there too.
func shownRanges(b behaviour.Behaviour) []behaviour.Range {
	return report.Pick(b.Ranges, func(i int) bool {
		series, isIndex := strings.CutSuffix(b.Ranges[i].Output, " peak index")
		return !isIndex || i+1 == len(b.Ranges) || b.Ranges[i+1].Output != series+" peak time"
	})
}

func (e exploration) catalogueSection() report.Section {
	s := report.Section{Title: "The catalogue of behaviours", Markup: func(data *report.Source) template.HTML { return cardsTemplate(data, e.cards(data)) }}
	if e.Importance == nil {
		s.Text.Say("An earlier release made this result. Its behaviours only divide the learned runs into groups with like outputs, and its rules and ranges describe those runs alone.")
		return s
	}
	s.Text.Say("Behaviours are told apart by labels, by what a series does, by point masses and by gaps in the outputs. Any that you named come first, and then those that uniform sampling shows least.")
	s.Text.Say("Probabilities and rules hold under the prior, with 95%% intervals. A rule was chosen on half of the fresh runs, and measured on the other half.")
	s.Text.Say("From low to high lie at least nine in ten of a behaviour's learned runs, and of its uniform ones. The median is that under the prior.")
	return s
}

// remarks says how likely a behaviour is, and what to beware of.
func remarks(b behaviour.Behaviour) (p report.Prose) {
	if b.Probability != nil {
		p.Say("%s", report.Likelihood(*b.Probability))
	}
	if b.Continuum {
		p.Say("It is a slice of a continuum.")
	}
	if words := unsettledInWords(b.Unsettled); words != "" {
		p.Say("%s", words)
	}
	if b.Bounds != nil {
		p.Say("Under the prior its runs %s.", boundsInWords(b.Bounds))
	}
	return p
}

func (e exploration) cards(data *report.Source) (cards []card) {
	const mostRanges, mostParameters = 8, 8
	free := report.ParameterAxes(data.Spec().Parameters)
	for _, b := range e.Behaviours {
		colour := chart.GroupColour(b.ID)
		c := card{Behaviour: b, Colours: template.CSS("--own:" + hex(colour) + ";--on:" + hex(chart.TextOn(colour)))}
		c.Remarks, c.Reason = remarks(b).String(), ruleInWords(b.Rule, "show it", "its probability")
		c.Spans.Head = []string{"Output", "Low", "Median", "High"}
		for _, r := range report.First(shownRanges(b), mostRanges) {
			c.Spans.Rows = append(c.Spans.Rows, []string{r.Output, report.Number(r.Low), report.Number(r.Median), report.Number(r.High)})
		}
		if more := len(shownRanges(b)) - mostRanges; more > 0 {
			c.Spans.Note = "result.json has " + report.Whole(more) + " more."
		}
		var replay table.Sheet
		for _, parameter := range free {
			switch name := parameter.Label; value := b.Typical.Parameters[name].(type) {
			case float64:
				c.Run, replay = append(c.Run, report.Fact{Label: name, Value: report.Rounded(value, 4)}), append(replay, table.Column{Name: name, Numbers: []float64{value}})
			case string:
				c.Run, replay = append(c.Run, report.Fact{Label: name, Value: value}), append(replay, table.Column{Name: name, Text: []string{value}})
			}
		}
		if more := len(c.Run) - mostParameters; more > 0 {
			c.Run = append(c.Run[:mostParameters], report.Fact{Label: "and", Value: report.Whole(more) + " more"})
		}
		c.Run = append(c.Run, report.Fact{Label: "seed", Value: strconv.Itoa(int(b.Typical.Seed))})
		c.Replay = string(append(replay, table.Column{Name: table.SeedColumn, Numbers: []float64{float64(b.Typical.Seed)}}).CSV())
		cards = append(cards, c)
	}
	return cards
}

func hex(c chart.Colour) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

var cardsTemplate = report.Template(cardsHTML)

//go:embed cards.html
var cardsHTML string
