package explore

import (
	_ "embed"
	"fmt"
	"html/template"
	"strconv"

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
	// Run holds the typical run's parameters, and Replay those and its seed as
	// a table with every digit.
	Run    []report.Fact
	Replay string
}

func (e exploration) missed() []behaviour.Behaviour {
	return report.Pick(e.Behaviours, func(i int) bool { return e.Behaviours[i].Missed })
}

func (e exploration) catalogueSection() report.Section {
	s := report.Section{Title: "The catalogue of behaviours", Markup: func(data *report.Source) template.HTML { return cardsTemplate(data, e.cards(data)) }}
	s.Text.Say("A behaviour is a group of runs with like outputs. Those that uniform sampling shows least come first.")
	s.Text.Say("A rule's precision is the share of the learned runs that meet it which show the behaviour; its recall is the share of the behaviour's runs that meet it.")
	return s
}

func (e exploration) cards(data *report.Source) (cards []card) {
	const mostRanges, mostParameters = 8, 8
	free := report.ParameterAxes(data.Spec().Parameters)
	for _, b := range e.Behaviours {
		colour := chart.GroupColour(b.ID)
		c := card{Behaviour: b, Colours: template.CSS("--own:" + hex(colour) + ";--on:" + hex(chart.TextOn(colour)))}
		c.Spans.Head = []string{"Output", "5%", "Median", "95%"}
		for _, r := range report.First(b.Ranges, mostRanges) {
			c.Spans.Rows = append(c.Spans.Rows, []string{r.Output, report.Number(r.Low), report.Number(r.Median), report.Number(r.High)})
		}
		if more := len(b.Ranges) - mostRanges; more > 0 {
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
