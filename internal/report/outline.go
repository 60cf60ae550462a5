package report

import (
	"fmt"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// An outline is what a report holds, in order.
type outline struct {
	title     string
	headlines []fact
	sections  []section
	// settings close the page.
	settings []fact
}

// A fact is a figure and what it stands for. One without a value is left out.
type fact struct{ Label, Value string }

// A section says something, and then shows it.
type section struct {
	title    string
	text     prose
	pictures []picture
	cards    func(*source) []card
	tables   []func(*source) listing
}

// A picture is a figure that has yet to read its data.
type picture struct {
	name string
	plot func(*source) *figure
}

type figure struct {
	chart.Figure
	caption prose
}

// A listing is a table on the page.
type listing struct {
	Head []string
	Rows [][]string
	Note string
}

func outlineOf(result job.Result) outline {
	switch r := result.(type) {
	case *job.ExploreResult:
		return exploration{r}.outline()
	case *job.DesignResult:
		return placement{r}.outline()
	case *job.EmulateResult:
		return emulateOutline(r)
	case *job.SimulateResult:
		return simulation{r}.outline()
	}
	return outline{}
}

func (o outline) pictures() (pictures []picture) {
	for _, s := range o.sections {
		pictures = append(pictures, s.pictures...)
	}
	return pictures
}

func (s *section) show(name string, plot func(*source) *figure) {
	s.pictures = append(s.pictures, picture{name, plot})
}

// list adds a table that needs no data file.
func (s *section) list(l listing) {
	s.tables = append(s.tables, func(*source) listing { return l })
}

// nth names the pictures of a series: effects, effects-2 and so on. A user's
// name would not be safe as a file's.
func nth(name string, i int) string {
	if i == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, i+1)
}

// first returns up to n items.
func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func runsSection() section {
	const listed = 10
	return section{title: "The runs", tables: []func(*source) listing{
		func(data *source) listing { return data.sheet(job.RunsFile).opening(listed) },
	}}
}

func failuresSection(reasons []sim.Failure) section {
	s, l := section{title: "Runs that failed"}, listing{Head: []string{"Reason", "Runs"}}
	for _, f := range reasons {
		l.Rows = append(l.Rows, []string{f.Reason, whole(f.Runs)})
	}
	s.list(l)
	return s
}
