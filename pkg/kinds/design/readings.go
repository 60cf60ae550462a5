package design

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// timeColumn matches the names under which a time or its parts are written.
var timeColumn = regexp.MustCompile(`(?i)^(t|time|timestamp|date|datetime|year|month|week|day|doy|hour|minute|second|step|index)$`)

// fewestReadings of a site give it a variance and a correlation.
const fewestReadings = 3

func (p Planner) readReadings(ctx context.Context, s *covarianceTable) bool {
	spec, before := p.Design, len(p.Faults)
	t := p.Table(ctx, "readings", *spec.Readings, table.Options{Want: spec.Sites})
	if t == nil {
		return false
	}
	if s.names = spec.Sites; s.names == nil {
		var others []string
		if s.names, others = siteColumns(t); others != nil {
			s.notes = []string{fmt.Sprintf("These columns of the readings were not taken for sites: %s.", report.List(others))}
		}
	}
	if s.size = len(s.names); s.size < 2 || s.size > design.MaxReadSites {
		p.Faults.Add("readings", "needs a column for each of 2 to %d sites, and has %d; a table with a row for each reading must be pivoted first", design.MaxReadSites, s.size)
		return false
	}
	s.readings = rows.New(t.Len(), s.size)
	for site, name := range s.names {
		column, err := t.Find(name)
		if err == nil && slices.Index(s.names, name) < site {
			err = fmt.Errorf("%q is listed twice", name)
		}
		if !p.OK(fault.Index("sites", site), err) {
			continue
		}
		values, err := t.Numbers(column)
		known := report.WithoutNaN(values)
		infinite := slices.IndexFunc(values, func(x float64) bool { return math.IsInf(x, 0) })
		switch {
		case !p.OK("readings", err):
		case infinite >= 0:
			p.Faults.Nest("readings", t.Fault(infinite, column, "a reading must be finite; leave the cell blank if there is none"))
		case len(known) < fewestReadings || slices.Min(known) == slices.Max(known) || !numeric.Finite(floats.Sum(known)):
			p.Faults.Add("readings", "%q needs at least %d readings, which are finite and differ; list the others as sites to go without it", name, fewestReadings)
		default:
			for row, x := range values {
				s.readings.Row(row)[site] = x
			}
		}
	}
	return len(p.Faults) == before
}

// siteColumns parts the sites from the columns of text and of time. A first
// column of any name is a time if it only rises.
func siteColumns(t *table.Table) (sites, others []string) {
	for column, name := range t.Names() {
		values, _ := t.Numbers(column)
		rises := column == 0 && len(values) > 10 && slices.IsSorted(values) && !floats.HasNaN(values)
		if t.IsText(column) || rises || timeColumn.MatchString(name) {
			others = append(others, name)
		} else {
			sites = append(sites, name)
		}
	}
	return sites, others
}
