package report

import (
	"fmt"
	"html/template"
	"strconv"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A card is a behaviour's entry in the catalogue.
type card struct {
	behaviour.Behaviour
	Colours template.CSS
	Spans   listing
	// Run holds the typical run's parameters, and Replay those and its seed as
	// a table with every digit.
	Run    []fact
	Replay string
}

func (e exploration) missed() []behaviour.Behaviour {
	return pick(e.Behaviours, func(i int) bool { return e.Behaviours[i].Missed })
}

func (e exploration) catalogueSection() section {
	s := section{title: "The catalogue of behaviours", cards: e.cards}
	s.text.say("A behaviour is a group of runs with like outputs. Those that uniform sampling shows least come first.")
	s.text.say("A rule's precision is the share of the learned runs that meet it which show the behaviour; its recall is the share of the behaviour's runs that meet it.")
	return s
}

func (e exploration) cards(data *source) (cards []card) {
	const mostRanges, mostParameters = 8, 8
	free := parameterAxes(data.spec().Parameters)
	for _, b := range e.Behaviours {
		colour := chart.GroupColour(b.ID)
		c := card{Behaviour: b, Colours: template.CSS("--own:" + hex(colour) + ";--on:" + hex(chart.TextOn(colour)))}
		c.Spans.Head = []string{"Output", "5%", "Median", "95%"}
		for _, r := range first(b.Ranges, mostRanges) {
			c.Spans.Rows = append(c.Spans.Rows, []string{r.Output, number(r.Low), number(r.Median), number(r.High)})
		}
		if more := len(b.Ranges) - mostRanges; more > 0 {
			c.Spans.Note = "result.json has " + whole(more) + " more."
		}
		var replay table.Sheet
		for _, parameter := range free {
			switch name := parameter.Label; value := b.Typical.Parameters[name].(type) {
			case float64:
				c.Run, replay = append(c.Run, fact{name, rounded(value, 4)}), append(replay, table.Column{Name: name, Numbers: []float64{value}})
			case string:
				c.Run, replay = append(c.Run, fact{name, value}), append(replay, table.Column{Name: name, Text: []string{value}})
			}
		}
		if more := len(c.Run) - mostParameters; more > 0 {
			c.Run = append(c.Run[:mostParameters], fact{"and", whole(more) + " more"})
		}
		c.Run = append(c.Run, fact{"seed", strconv.Itoa(int(b.Typical.Seed))})
		c.Replay = string(append(replay, table.Column{Name: table.SeedColumn, Numbers: []float64{float64(b.Typical.Seed)}}).CSV())
		cards = append(cards, c)
	}
	return cards
}

func hex(c chart.Colour) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
