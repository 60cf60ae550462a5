package sbml_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// clearance has a drug at the concentration 5 in a volume of 2. It leaves at the
// rate 0.5, through a function with a local parameter.
var clearance = string(testkit.Must(os.ReadFile("testdata/clearance.xml")))

// edited returns that file with pairs of old and new text replaced.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clearance) }

// with returns that file with more lists in its model.
func with(lists string) string { return edited("</model>", lists+"</model>") }

func mathOf(formula string) string {
	return `<math xmlns="http://www.w3.org/1998/Math/MathML">` + formula + "</math>"
}

const timeSymbol = `<csymbol definitionURL="http://www.sbml.org/sbml/symbols/time"/>`

// run runs a file for a time of 4, with more fields of the model in YAML.
func run(t *testing.T, file, fields string, names []string, point ...float64) (*sim.Answers, error) {
	t.Helper()
	var m sim.Model
	testkit.Check(t, strict.Decode([]byte("{duration: 4, "+fields+"}"), &m))
	m.SBML = &sim.SBML{CSV: file}
	simulator, _, err := compile(t, &m, names...)
	if err != nil {
		return nil, err
	}
	return simulator.Run(t.Context(), &sim.Batch{Points: rows.Matrix{Rows: 1, Cols: len(point), Data: point}, Seeds: []int32{1}, Derivatives: sim.Exact})
}

func output(value string) string { return fmt.Sprintf("outputs: [{name: y, value: %q}]", value) }

func TestASpecRefersToTheFile(t *testing.T) {
	e := math.Exp
	for _, c := range []struct {
		fields, parameter string
		// want is the output where the parameter is 3, and slope its derivative.
		want, slope float64
	}{
		{output("drug"), "k", 5 * e(-12), -20 * e(-12)},
		{output("drug"), "leave_k", 5 * e(-12), -20 * e(-12)},
		{output("drug"), "drug", 3 * e(-2), e(-2)},
		{output("amount(drug)"), "body", 15 * e(-2), 5 * e(-2)},
		{output("at(concentration( drug ), 0) + leave + k"), "t_", 5.5 + 5*e(-2), 0},
		{output("t_*t"), "t_", 12, 4},
		{output("twice") + `, define: {twice: "2*amount(drug)*own"}`, "own", 60 * e(-2), 20 * e(-2)},
		{output("drug") + `, events: [{at: 2, set: {drug: "drug + dose"}}]`, "dose", 5*e(-2) + 3*e(-1), e(-1)},
		{output("drug") + `, events: [{at: when, set: {body: "2*body"}}]`, "when", 2.5 * e(-2), 0},
		{output("drug") + `, events: [{at: when, set: {k: "0"}}]`, "when", 5 * e(-1.5), -2.5 * e(-1.5)},
		{output("drug") + `, inputs: [{name: k, table: {csv: "t,k\n0,0\n4,1"}}]`, "drug", 3 * e(-2), e(-2)},
	} {
		a, err := run(t, clearance, c.fields, []string{c.parameter}, 3)
		if err != nil {
			t.Fatalf("%s: %v", c.fields, err)
		}
		testkit.Near(t, c.fields, a.Outputs.At(0, 0), c.want, 1e-6*c.want)
		testkit.Near(t, "the slope of "+c.fields, a.Jacobians.At(0, 0), c.slope, 1e-6*c.want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	encoded := func(label string, e encoding.Encoding) string {
		return testkit.Must(e.NewEncoder().String(edited("UTF-8", label)))
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	testkit.Must(w.Write([]byte(clearance)))
	testkit.Check(t, w.Close())
	const layout = `xmlns:layout="http://www.sbml.org/sbml/level3/version1/layout/version1" layout:required="false"`
	for name, file := range map[string]string{
		"BOM":     "\ufeff" + clearance,
		"CRLF":    edited("\n", "\r\n"),
		"gzip":    zipped.String(),
		"Latin-1": encoded("ISO-8859-1", charmap.ISO8859_1),
		"UTF-16":  encoded("UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16, from a shell that keeps the label": encoded("UTF-8", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-8, labelled UTF-16":                    edited("UTF-8", "utf-16"),
		"HTML in notes":                             edited("µ", "&micro;&nbsp;"),
		"layout":                                    edited("<sbml ", "<sbml "+layout+" ", "</model>", "<layout:listOfLayouts/></model>"),
	} {
		a, err := run(t, file, output("drug"), nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		testkit.Near(t, name, a.Outputs.At(0, 0), 5*math.Exp(-2), 1e-7)
	}
}

// doubling returns functions that each call the one before twice.
func doubling(n int) (text string) {
	for i := range n {
		call := fmt.Sprintf("<apply><ci>f%d</ci><ci>x</ci></apply>", i+1)
		if i == n-1 {
			call = "<ci>x</ci>"
		}
		text += fmt.Sprintf(`<functionDefinition id="f%d">%s</functionDefinition>`, i, mathOf("<lambda><bvar><ci>x</ci></bvar><apply><plus/>"+call+call+"</apply></lambda>"))
	}
	return text
}

func TestWhatCannotRunIsRefusedByName(t *testing.T) {
	rule := func(kind, formula string) string {
		return with(fmt.Sprintf(`<listOfRules><%s variable="t">%s</%[1]s></listOfRules>`, kind, mathOf(formula)))
	}
	for want, file := range map[string]string{
		"algebraic rules":         rule("algebraicRule", "<ci>t</ci>"),
		"the function delay":      rule("rateRule", `<apply><csymbol definitionURL="http://www.sbml.org/sbml/symbols/delay"/><ci>t</ci><cn>1</cn></apply>`),
		"<gcd> is not a function": rule("rateRule", "<apply><gcd/><cn>1</cn></apply>"),
		"<sin> cannot take 2":     rule("rateRule", "<apply><sin/><cn>1</cn><cn>1</cn></apply>"),
		`"1,5" is not a number`:   rule("rateRule", "<cn>1,5</cn>"),
		`"x) + (1" is not an id`:  rule("rateRule", "<ci>x) + (1</ci>"),
		"deeper than the limit":   rule("rateRule", strings.Repeat("<apply><minus/>", 600)),
		"t is defined by itself":  strings.Replace(rule("assignmentRule", "<ci>t</ci>"), "<ci>body</ci>", "<ci>t</ci>", 1),
		"constraints":             with("<listOfConstraints><constraint>" + mathOf("<true/>") + "</constraint></listOfConstraints>"),
		"a second <listOfSpecies": with("<listOfSpecies/>"),
		"<listOfThings> does not": with("<listOfThings/>"),
		"the package comp":        with(`<c:listOfSubmodels xmlns:c="http://www.sbml.org/sbml/level3/version1/comp/version1"/>`),
		"fast reactions":          edited(`id="leave"`, `id="leave" fast="true"`),
		"Level 1":                 edited(`level="3"`, `level="1"`),
		"k has no value":          edited(`value="0.5"`, ""),
		"no such compartment":     edited(`compartment="body"`, `compartment="cell"`),
		"also that of line":       edited(`id="t"`, `id="drug"`),
		"a function calls itself": edited("<times/><ci>rate</ci>", "<ci>first_order</ci><ci>rate</ci>"),
		"pass the limit of":       edited("</listOfFunctionDefinitions>", doubling(60)+"</listOfFunctionDefinitions>", "<ci>k</ci>", "<apply><ci>f0</ci><ci>k</ci></apply>"),
		"entity &secret;":         edited("<sbml ", `<!DOCTYPE sbml [<!ENTITY secret SYSTEM "testdata/clearance.xml">]><sbml `, "<ci>k</ci>", "<ci>&secret;</ci>"),
		"not well-formed":         clearance[:len(clearance)/2],
		"not SBML":                "<html/>",
		"COMBINE archive":         "PK\x03\x04",
	} {
		if _, err := run(t, file, output("drug"), nil); err == nil || !strings.HasPrefix(err.Error(), "sbml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %.300v, want %q", err, want)
		}
	}
}

func TestFaultsOfASpec(t *testing.T) {
	for want, fields := range map[string]string{
		`outputs[0].value: at character 16: unknown name "drugs"; did you mean "drug"`: output("amount(drug) + drugs"),
		"outputs[0].value: amount takes the id of a species":                           output("amount(k)"),
		"define.body: the name body is an id":                                          output("drug") + `, define: {body: "1"}`,
		`events[0].set: "leave" is not an id of the SBML file that can be set`:         output("drug") + `, events: [{at: 1, set: {leave: "1"}}]`,
	} {
		if _, err := run(t, clearance, fields, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
	net := edited(`reversible="false"`, `reversible="true"`, "<ci>k</ci>", "<apply><minus/><ci>k</ci><cn>0.1</cn></apply>")
	if _, err := run(t, net, output("drug")+", stochastic: true", nil); err == nil || !strings.Contains(err.Error(), "leave is reversible") {
		t.Errorf("error = %v", err)
	}
}

func TestAnEventAtAnExactTime(t *testing.T) {
	file := with(`<listOfEvents><event><trigger>` + mathOf("<apply><eq/>"+timeSymbol+"<ci>t</ci></apply>") + `</trigger>
		<listOfEventAssignments><eventAssignment variable="drug">` + mathOf("<cn>1</cn>") + "</eventAssignment></listOfEventAssignments></event></listOfEvents>")
	a := testkit.Must(run(t, file, output("drug"), []string{"t_"}, 3))
	testkit.Near(t, "drug", a.Outputs.At(0, 0), math.Exp(-0.5), 1e-7)
	testkit.Near(t, "its slope", a.Jacobians.At(0, 0), 0.5*math.Exp(-0.5), 1e-6)
}
