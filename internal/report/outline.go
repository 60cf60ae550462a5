package report

import (
	"fmt"
	"html/template"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// An Outline is what a report holds, in order.
type Outline struct {
	Title string
	// Summary says what the job found, a paragraph at a time.
	Summary   Prose
	Headlines []Fact
	Sections  []Section
	// Settings close the page.
	Settings []Fact
}

// A Fact is a figure and what it stands for. One without a value is left out.
type Fact struct{ Label, Value string }

// A Section says something, and then shows it.
type Section struct {
	Title    string
	Text     Prose
	pictures []picture
	// Markup is what a kind lays out for itself, with a [Template].
	Markup func(*Source) template.HTML
	Tables []func(*Source) Table
}

// A picture is a figure that has yet to read its data.
type picture struct {
	name string
	plot func(*Source) *Figure
}

// Figure is a chart with its caption.
type Figure struct {
	chart.Figure
	Caption Prose
}

// A Table is a table on the page.
type Table struct {
	Head []string
	Rows [][]string
	Note string
}

func (o Outline) pictures() (pictures []picture) {
	for _, s := range o.Sections {
		pictures = append(pictures, s.pictures...)
	}
	return pictures
}

// Show adds a picture, under the name of its files.
func (s *Section) Show(name string, plot func(*Source) *Figure) {
	s.pictures = append(s.pictures, picture{name, plot})
}

// List adds a table that needs no data file.
func (s *Section) List(l Table) {
	s.Tables = append(s.Tables, func(*Source) Table { return l })
}

// Nth names the pictures of a series: effects, effects-2 and so on. A user's
// name would not be safe as a file's.
func Nth(name string, i int) string {
	if i == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, i+1)
}

// First returns up to n items.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// RunsSection lists the start of runs.csv.
func RunsSection() Section {
	const listed = 10
	return Section{Title: "The runs", Tables: []func(*Source) Table{
		func(data *Source) Table { return data.Sheet(job.RunsFile).Opening(listed) },
	}}
}

// FailuresSection lists why runs failed.
func FailuresSection(reasons []sim.Failure) Section {
	s, l := Section{Title: "Runs that failed"}, Table{Head: []string{"Reason", "Runs"}}
	for _, f := range reasons {
		l.Rows = append(l.Rows, []string{f.Reason, Whole(f.Runs)})
	}
	s.List(l)
	return s
}

// MostListed is how many behaviours or outputs a summary names.
const MostListed = 4

// FailedRuns says how many runs failed and why, if any did.
func (p *Prose) FailedRuns(failed, runs int, reasons []sim.Failure) {
	if failed > 0 && len(reasons) > 0 {
		p.Say("%s of %s failed. The commonest reason: %s", Whole(failed), Count(runs, "run"), reasons[0].Reason)
	}
}
