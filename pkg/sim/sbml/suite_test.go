package sbml_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// unpack returns the files of an archive among the public data sets.
func unpack(t testing.TB, name string) map[string]string {
	t.Helper()
	files := map[string]string{}
	archive := tar.NewReader(testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Data(t, name)))))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		testkit.Check(t, err)
		files[path.Clean(header.Name)] = string(testkit.Must(io.ReadAll(archive)))
	}
}

// suiteCase is a case of the SBML test suite.
type suiteCase struct {
	name    string
	inScope bool
	// models holds the same model in one or two Levels.
	models   []string
	settings map[string]string
	// expected has a row for each time, and columns that are named.
	expected [][]string
}

func readSuite(t testing.TB, suite string) (cases []suiteCase) {
	t.Helper()
	files := unpack(t, "sbml_cases.tar.gz")
	for _, row := range testkit.Must(csv.NewReader(strings.NewReader(files["index.csv"])).ReadAll()) {
		if row[0] != suite {
			continue
		}
		c, stem := suiteCase{name: row[1], inScope: row[5] == "true", settings: map[string]string{}}, path.Join(suite, row[1], row[1])
		for _, level := range []string{"l3v2", "l3v1", "l2v5", "l2v4"} {
			if model := files[stem+"-sbml-"+level+".xml"]; model != "" {
				c.models = append(c.models, model)
			}
		}
		for line := range strings.Lines(files[stem+"-settings.txt"]) {
			key, value, _ := strings.Cut(line, ":")
			c.settings[key] = strings.TrimSpace(value)
		}
		for line := range strings.Lines(strings.TrimSpace(files[stem+"-results.csv"])) {
			c.expected = append(c.expected, commaList(line))
		}
		cases = append(cases, c)
	}
	return cases
}

func commaList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func parseNumber(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func (c suiteCase) number(key string) float64 { return parseNumber(c.settings[key]) }

// outputs returns two outputs that give a variable at every time from 0 on, within
// an expression of #.
func (c suiteCase) outputs(file, id, expression string) []sim.Output {
	value := id
	for _, measure := range []string{"amount", "concentration"} {
		if slices.Contains(commaList(c.settings[measure]), id) && strings.Contains(speciesOf(file), ` id="`+id+`"`) {
			value = measure + "(" + id + ")"
		}
	}
	if id == "t" {
		value = "t_"
	}
	value = strings.ReplaceAll(expression, "#", value)
	return []sim.Output{
		{Name: "first_" + id, Value: "at(" + value + ", 0)"},
		{Name: "rest_" + id, Value: "series(" + value + ", " + c.settings["steps"] + ")"},
	}
}

func (c suiteCase) model(file string) *sim.Model {
	return &sim.Model{SBML: &sim.SBML{CSV: file}, Duration: new(c.number("duration"))}
}

// column returns the expected values with a name, at each time.
func (c suiteCase) column(name string) (values []float64) {
	for _, row := range c.expected[1:] {
		values = append(values, parseNumber(row[1+slices.Index(c.expected[0][1:], name)]))
	}
	return values
}

func speciesOf(file string) string {
	_, rest, _ := strings.Cut(file, "<listOfSpecies")
	species, _, _ := strings.Cut(rest, "</listOfSpecies>")
	return species
}

// A run fails if an output is not finite, so the cases that expect such values
// are asked for these numbers in their place.
const (
	standIns              = "(# != # ? 1e299 : clamp(#, -1e300, 1e300))"
	forNaN, forInfinities = 1e299, 1e300
)

var errWrong = errors.New("wrong answer")

// check runs a file of a semantic case, and compares variables with what is expected.
func (c suiteCase) check(t *testing.T, file string, variables []string) error {
	t.Helper()
	m := c.model(file)
	for _, id := range variables {
		expression := "#"
		if slices.ContainsFunc(c.column(id), func(want float64) bool { return !numeric.Finite(want) }) {
			expression = standIns
		}
		m.Outputs = append(m.Outputs, c.outputs(file, id, expression)...)
	}
	simulator, _, err := compile(t, m)
	if err != nil {
		return err
	}
	answers := testkit.Must(simulator.Run(t.Context(), &sim.Batch{Points: rows.New(1, 0), Seeds: []int32{1}}))
	if reason := answers.Failures[0]; reason != "" {
		return errors.New(reason)
	}
	for i, id := range variables {
		for k, want := range c.column(id) {
			if want = max(-forInfinities, min(want, forInfinities)); math.IsNaN(want) {
				want = forNaN
			}
			if got := answers.Outputs.At(0, i*(len(c.expected)-1)+k); !(math.Abs(want-got) <= c.number("absolute")+c.number("relative")*math.Abs(want)) {
				return fmt.Errorf("%w: %s at %s is %v, not %v", errWrong, id, c.expected[k+1][0], got, want)
			}
		}
	}
	return nil
}

// In endlessCase an event repeats infinitely often in a finite time, which fails a run.
const endlessCase = "00748"

// Every other case in scope passes in each of its Levels. One out of scope is refused,
// fails its run or passes.
func TestSemanticSuite(t *testing.T) {
	outcomes := map[string]int{}
	for i, c := range readSuite(t, "semantic") {
		if !testkit.Long() { // the cases take the Levels in turn
			c.models = c.models[i%len(c.models):][:1]
		}
		t.Run(c.name, func(t *testing.T) {
			var err error
			for _, file := range c.models {
				for variables := range slices.Chunk(commaList(c.settings["variables"]), sim.MaxColumns/len(c.expected)) {
					err = errors.Join(err, c.check(t, file, variables))
				}
			}
			if outcomes[fmt.Sprintf("in scope: %v, passed: %v", c.inScope, err == nil)]++; c.inScope && err != nil && c.name != endlessCase || errors.Is(err, errWrong) {
				t.Error(err)
			}
		})
	}
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		t.Log(outcome, outcomes[outcome])
	}
}
