package simulate

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/simulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

const (
	mostLevels = 100
	// mostDifferences is how many the result itself lists.
	mostDifferences = 50
)

// readLevels returns the quantiles to estimate. Their default stays out of the
// spec, so that it matches the spec in a folder of format 1.
func (p planner) readLevels() []float64 {
	spec := p.spec
	if spec.Replicates == 1 {
		if len(spec.Quantiles) > 0 {
			p.Faults.Add("quantiles", "need replicates of 2 or more")
		}
		if spec.KeepRuns {
			p.Faults.Add("keep_runs", "needs replicates of 2 or more; without them %s has every run", job.RunsFile)
		}
		return nil
	}
	if spec.Quantiles == nil {
		return []float64{0.05, 0.5, 0.95}
	}
	if len(spec.Quantiles) > mostLevels || slices.ContainsFunc(spec.Quantiles, func(level float64) bool { return level <= 0 || level >= 1 }) {
		p.Faults.Add("quantiles", "must be at most %d numbers between 0 and 1, such as 0.95", mostLevels)
	}
	return lists.Distinct(spec.Quantiles)
}

// replicateBytes is the memory of what [planner.addReplicates] writes for so many points.
func (p planner) replicateBytes(problem *simulate.Problem, points int) int64 {
	outputs, parameters := int64(problem.Outputs), int64(p.Space.Len())
	held, cells := outputs*int64(problem.Sorted()*parallel.Workers()), int64(0)
	if levels := int64(len(problem.Levels)); levels > 0 {
		cells += int64(points) * (parameters + 3*levels*outputs)
	}
	if problem.Paired {
		held, cells = held+int64(problem.Replicates)*(outputs+2), cells+int64(points)*(parameters+2*outputs)
	}
	if problem.Keep {
		cells += int64(p.Runs) * (parameters + outputs + 1)
	}
	return 16*held + cells*kind.BytesPerCell
}

// addReplicates adds what replicates tell besides means.
func (p planner) addReplicates(files map[string][]byte, result *Result, problem simulate.Problem, e *simulate.Estimates) {
	points := problem.Points.Slice(0, e.Len())
	if len(problem.Levels) > 0 {
		result.Quantiles, files[QuantilesFile] = problem.Levels, p.quantilesSheet(points, problem.Levels, e).CSV()
		if n := problem.Sorted(); n < problem.Replicates {
			result.Note("The quantiles are those of each point's first %d runs.", n)
		}
	}
	if problem.Keep {
		every := runs.Table{Failures: e.RunFailures}
		for run := range e.Runs.Rows {
			row := run / problem.Replicates
			every.Points.Append(points.Row(row))
			every.Seeds = append(every.Seeds, sim.ReplicateSeed(problem.Seeds[row], run%problem.Replicates))
		}
		for o, name := range result.Outputs {
			every.Outputs = append(every.Outputs, runs.Output{Name: name, Values: e.Runs.Column(o)})
		}
		files[ReplicatesFile] = every.Sheet(p.Space).CSV()
	}
	if problem.Paired {
		differences := runs.Table{Points: points, Seeds: problem.Seeds[:e.Len()]}
		for o, name := range result.Outputs {
			differences.Outputs = append(differences.Outputs, runs.Output{Name: name, Estimates: runs.Estimates(e.Differences[o])})
		}
		result.Differences, files[DifferencesFile] = firstDifferences(result.Outputs, e), differences.Sheet(p.Space).CSV()
	}
}

func quantileColumn(output string, level float64) string {
	return output + "_q" + report.Rounded(100*level, 12)
}

func (p planner) quantilesSheet(points rows.Matrix, levels []float64, e *simulate.Estimates) table.Sheet {
	sheet := p.Space.Sheet(points)
	for i, q := range e.Quantiles {
		name := quantileColumn(p.Traits.Outputs[i/len(levels)].Name, levels[i%len(levels)])
		sheet = append(sheet, table.Column{Name: name, Numbers: q.Values},
			table.Column{Name: name + "_lower", Numbers: q.Lower}, table.Column{Name: name + "_upper", Numbers: q.Upper})
	}
	return sheet
}

func firstDifferences(outputs []string, e *simulate.Estimates) (listed []Difference) {
	for row := 1; row < e.Len() && len(listed) < mostDifferences; row++ {
		if e.Pairs[row] < 2 {
			continue
		}
		reach := distuv.StudentsT{Sigma: 1, Nu: e.Pairs[row] - 1}.Quantile(0.975)
		for o, name := range outputs {
			value, margin := e.Differences[o].Values[row], reach*e.Differences[o].Errors[row]
			if numeric.Finite(value + margin) {
				listed = append(listed, Difference{row + 1, name, value, value - margin, value + margin})
			}
		}
	}
	return report.First(listed, mostDifferences)
}

// replicateSections show the start of the quantiles and of the differences.
func (s simulation) replicateSections() (sections []report.Section) {
	const listed = 10
	if len(s.Differences) > 0 {
		section := report.Section{Title: "Against the first point"}
		section.Text.Say("Every point was run with the same seeds, so each run is compared with its twin at the first point. %s has all the differences.", DifferencesFile)
		l := report.Table{Head: []string{"Point", "Output", "Mean difference", "95% interval, from", "to"}}
		for _, d := range s.Differences {
			l.Rows = append(l.Rows, []string{report.Whole(d.Point), d.Output, report.Number(d.Value), report.Number(d.Lower), report.Number(d.Upper)})
		}
		section.List(l)
		sections = append(sections, section)
	}
	if len(s.Quantiles) > 0 {
		section := report.Section{Title: "How single runs vary"}
		section.Text.Say("Each quantile has its 95%% interval beside it. An end is blank where the replicates are too few to bound it.")
		section.Tables = append(section.Tables, func(data *report.Source) report.Table { return data.Sheet(QuantilesFile).Opening(listed) })
		sections = append(sections, section)
	}
	return sections
}
