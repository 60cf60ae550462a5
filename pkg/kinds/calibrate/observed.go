package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

const timeColumn = "t"

// observations is the table of data, with its columns sorted out.
type observations struct {
	table *table.Table
	// times is nil if the table has none.
	times   []float64
	columns []column
	// given holds the other columns that the noise reads.
	given []column
	notes []string
}

// column is one of the table, under the model's name for it.
type column struct {
	name   string
	place  int
	values []float64
	// path, if not empty, is the expression to read from a run at each of the times.
	path string
}

// readingName names the output that reads a column at one time.
func readingName(name string, time float64) string {
	return fmt.Sprintf("%s(%s)", name, table.FormatNumber(time))
}

// AddOutputs implements [kind.OutputAdder]. It reads the table, and gives the model
// an output for each state or defined name at each time that it was observed.
func (s *Spec) AddOutputs(ctx context.Context, p *kind.Planner) bool {
	if s.Observed == nil {
		return true
	}
	names := slices.Concat(pathNames(s.Model), outputNames(s.Model))
	t := p.Table(ctx, "observed", *s.Observed, table.Options{Want: append(slices.Clone(names), timeColumn)})
	if t == nil {
		return false
	}
	o := &observations{table: t}
	if !p.OK("observed", o.read(s, names)) {
		return false
	}
	have := map[string]bool{}
	for _, name := range names {
		have[name] = true
	}
	for _, c := range o.columns {
		for row, value := range c.values {
			if c.path == "" || math.IsNaN(value) {
				continue
			}
			if name := readingName(c.name, o.times[row]); !have[name] {
				have[name] = true
				s.Model.Outputs = append(s.Model.Outputs, sim.Output{Name: name, Value: fmt.Sprintf("at(%s, %s)", c.path, table.FormatNumber(o.times[row]))})
			}
		}
	}
	s.observed = o
	return true
}

// pathNames lists the states and the defined names of a model.
func pathNames(m *sim.Model) []string {
	names := slices.Sorted(maps.Keys(m.Define))
	for _, state := range m.States {
		names = append(names, state.Name)
	}
	if m.Agents != nil {
		names = append(names, m.Agents.States...)
	}
	return names
}

func outputNames(m *sim.Model) (names []string) {
	for _, output := range m.Outputs {
		names = append(names, output.Name)
	}
	return names
}

// read finds what each column stands for, among the model's names.
func (o *observations) read(s *Spec, names []string) error {
	t, meanings := o.table, map[int]string{}
	var readByNoise []string
	for _, key := range slices.Sorted(maps.Keys(s.Noise)) {
		readByNoise = append(readByNoise, s.Noise[key].words()...)
	}
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(s.Noise))) {
		if place, err := t.Find(name); err == nil {
			meanings[place] = cmp.Or(meanings[place], name)
		}
	}
	timePlace, err := o.readTimes(meanings)
	if err != nil {
		return err
	}
	var faults fault.List
	for place, header := range t.Names() {
		name, known := meanings[place]
		name = cmp.Or(name, header)
		if series, index, isPoint := strings.Cut(name, "["); isPoint && !known {
			if found := table.Match(series, outputNames(s.Model)); len(found) == 1 {
				name, known = s.Model.Outputs[found[0]].Name+"["+index, true
			}
		}
		isParameter := slices.ContainsFunc(s.Parameters, func(p space.Parameter) bool { return p.Name == name })
		isGiven := !known && !isParameter && slices.Contains(readByNoise, name)
		if place == timePlace {
			continue
		}
		if !known && !isGiven && (isParameter || name == table.SeedColumn || strings.HasSuffix(name, table.ErrorSuffix) || t.IsText(place) || t.CountsRows(place) && o.times != nil) {
			o.notes = append(o.notes, fmt.Sprintf("The column %q of the observed table was not used.", fault.Clip(name)))
			continue
		}
		values, err := t.Numbers(place)
		c := column{name: name, place: place, values: values}
		switch faults.Nest("", err); {
		case err != nil || !runs.AnyKnown(values) && !isGiven:
		case isGiven:
			o.given = append(o.given, c)
		case !known && (s.Model.SBML == nil || o.times == nil):
			advice := "rename or delete it"
			if o.times == nil {
				advice += ", or call it t if it holds the times"
			}
			faults.Add("", "the column %q is no output, state or defined name of the model%s", fault.Clip(name), cmp.Or(fault.Suggest(name, names), "; "+advice))
		default:
			c.path, err = o.pathOf(c, s.Model)
			faults.Nest("", err)
			o.columns = append(o.columns, c)
		}
	}
	if len(faults) == 0 && len(o.columns) == 0 {
		faults.Add("", "the table has no observations; name its columns as the model's outputs, or as its states beside a column t")
	}
	return faults.Err()
}

// readTimes returns the place of the times, or −1.
func (o *observations) readTimes(meanings map[int]string) (int, error) {
	for _, name := range []string{timeColumn, "time"} {
		if place, err := o.table.Find(name); err == nil && meanings[place] == "" {
			o.times, err = runs.FiniteNumbers(o.table, place)
			return place, err
		}
	}
	return -1, nil
}

var seriesCall = regexp.MustCompile(`\bseries\s*\(\s*(?:share\(\s*)?([^,)]*)`)

// pathOf returns the expression that a column observes over time, or nothing if
// it observes one of the model's own outputs.
func (o *observations) pathOf(c column, m *sim.Model) (path string, err error) {
	var output sim.Output
	if i := slices.Index(outputNames(m), c.name); i >= 0 {
		output = m.Outputs[i]
	}
	isPath, series := slices.Contains(pathNames(m), c.name), seriesCall.FindStringSubmatch(output.Value)
	switch {
	case o.times == nil && output.Name == "" && isPath:
		return "", fault.New("", "%q is no output, so the table needs a column t that says when it was observed", c.name)
	case o.times == nil || m.End() == 0 || series != nil && !isPath:
		return "", nil
	case series != nil && strings.TrimSpace(series[1]) != c.name:
		return "", fault.New("", "the column %q could be the state or the output of that name; rename the output", c.name)
	case isPath || output.Name == "":
		path = c.name
	default:
		path = output.Value
	}
	for row, time := range o.times {
		if !math.IsNaN(c.values[row]) && (time < 0 || time > m.End()) {
			return "", o.table.Fault(row, c.place, "is at t = %v, outside the run, which goes from 0 to %v", time, m.End())
		}
	}
	return path, nil
}

// locate returns, for each row of a column, the place among the model's outputs that
// it observes, and its time: NaN if it has none.
func (o *observations) locate(c column, m *sim.Model, outputs []sim.Column, places map[string]int) (columns []int, times []float64, err error) {
	n := len(c.values)
	if c.path != "" {
		for _, time := range o.times {
			columns = append(columns, places[readingName(c.name, time)])
		}
		return columns, o.times, nil
	}
	place, single := places[c.name]
	first, isSeries := places[table.SeriesColumn(c.name, 0)]
	if !single && !isSeries {
		return nil, nil, fault.New("", "the column %q is no output of the model, whose series are counted from 0", fault.Clip(c.name))
	} else if single {
		first = slices.IndexFunc(outputs, func(other sim.Column) bool { return other.Output == outputs[place].Output })
	}
	output, length := m.Outputs[outputs[first].Output], 0
	for first+length < len(outputs) && outputs[first+length].Output == outputs[first].Output {
		length++
	}
	own := m.Times(output.Name, length)
	for k := len(own); k < length; k++ {
		own = append(own, float64(k))
	}
	switch distinct := lists.Distinct(o.times); {
	case output.Choices != nil:
		return nil, nil, fault.New("", "%q is a label, and calibration needs numbers", c.name)
	case single && o.times != nil:
		return nil, nil, fault.New("", "the table has times, and the output %q is a single number; remove the column t, or make the output a series", c.name)
	case single && output.Name == c.name:
		return slices.Repeat([]int{place}, n), slices.Repeat([]float64{math.NaN()}, n), nil
	case single:
		return slices.Repeat([]int{place}, n), slices.Repeat([]float64{own[place-first]}, n), nil
	case o.times == nil && n == length:
		times = own
	case o.times != nil && m.End() > 0:
		times = o.times
	case len(distinct) == length:
		own, times = distinct, o.times
	default:
		return nil, nil, fault.New("", "the series %q has %d points, so the table needs as many rows or times; leave blank those that were not observed", c.name, length)
	}
	for row, time := range times {
		k := slices.IndexFunc(own, func(at float64) bool { return math.Abs(at-time) <= 1e-6*math.Abs(at) })
		if k < 0 && !math.IsNaN(c.values[row]) {
			return nil, nil, o.table.Fault(row, c.place, "is at t = %v, where the series has no point; to read any time, name the column as a state or a defined name", time)
		}
		columns = append(columns, first+k)
	}
	return columns, times, nil
}
