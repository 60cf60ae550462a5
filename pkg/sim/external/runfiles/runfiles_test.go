package runfiles

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

var parameters = testkit.Must(space.New([]space.Parameter{
	{Name: "x", Min: new(-1e9), Max: new(1e9)},
	{Name: "n", Min: new(0.0), Max: new(1e9), Type: "integer"},
	{Name: "gas", Choices: []string{"air", "{x}"}},
}, nil))

// outcome is a value as text, or the error that took its place.
func outcome(value any, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(value)
}

func expect(t *testing.T, subject, got, want string) {
	t.Helper()
	if reason, fails := strings.CutPrefix(want, "error: "); got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, reason)) {
		t.Errorf("%s: got %q, want %q", subject, got, want)
	}
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct {
		text string
		x    float64
		want string
	}{
		{"{x} {n} {gas} {seed}\r\n", 0.1, "0.1 30000000 {x} 7\r\n"},
		{"{x}|{x:6}|{x:F6.0}", 2, "2.0|   2.0|    2."},
		{"{x}", 1e-9, "1.0e-09"},
		{"{x:F10.3}{x:e12.4}{x:D12.4}{n:I9}{gas:A5}|", -1234.5678, " -1234.568 -1.2346E+03 -1.2346D+03 30000000{x}  |"},
		{"{x:8}", -1.0 / 3, "-0.33333"},
		{"{x:10}", 1.0 / 3e7, "3.3333e-08"},
		{"\xb5m {\"a\": {x}} ${{HOME}} {{x}} {} { x } {1,2} p{color:red} {{1}}", 1.5, "\xb5m {\"a\": 1.5} ${HOME} {x} {} { x } {1,2} p{color:red} {{1}}"},
		{"{x:F5.3}", 12, "error: 12.000 does not fit in {x:F5.3}"},
		{"{n:4}", 0, "error: does not fit"},
		{"\n\n{gass}", 0, `error: line 3: {gass} is neither a parameter nor {seed}; to keep it as text, write {{gass}}`},
		{"{x:.3f}", 0, "error: is not a width"},
		{"{x:I5}", 0, "error: does not suit"},
		{"{gas:F5.1}", 0, "error: does not suit"},
		{"{\x00x\x00}\x00", 0, "error: UTF-16"},
	} {
		template, err := parseTemplate(c.text, parameters)
		var filled []byte
		if err == nil {
			filled, err = template.fill([]float64{c.x, 3e7, 1}, 7)
		}
		expect(t, c.text, outcome(string(filled), err), c.want)
	}
}

const listing = `1 COOLING OF A SLAB, IN ` + "\xb0" + `C

 ITERATION 1 RESIDUAL = 0.5D+00
 ITERATION 2 RESIDUAL = 0.25-103, DONE
 PEAK:-1.0D+03-2.0D+03
 HISTORY
  STEP        TIME        FLUX
  ----        ----        ----
     1 0.10000E+01 0.20000E+01
     2 0.20000E+01-0.30000E+01
 END OF HISTORY
 PROFILE
 0.0 5.0
`

func TestReading(t *testing.T) {
	for _, c := range []struct {
		source, text string
		length       int
		want         string
	}{
		{"pattern: PEAK", listing, 0, "-1000"},
		{"pattern: RESIDUAL, row: last", listing, 0, "2.5e-104"},
		{"pattern: RESIDUAL", listing, 2, "[0.5 2.5e-104]"},
		{"pattern: RESIDUAL", listing, 0, "error: found 2 matches; say which"},
		{"pattern: RESIDUAL, row: 3", listing, 0, "error: found 2 matches, and row is 3"},
		{`pattern: '^ PEAK:.{8}(.{8})$'`, listing, 0, "-2000"},
		{"pattern: TROUGH", listing, 0, "error: nothing matches"},
		{"pattern: mass", "mass = 1,234\n", 0, "1,234"},
		{"pattern: mass", "mass =\n3 errors\n", 0, ""},
		{"pattern: mass, row: last", "mass 1.5\nmass NaN\n", 0, "NaN"},
		{"after: ^ HISTORY, column: flux", listing, 2, "[2 -3]"},
		{"after: ^ HISTORY, column: 2, row: first", listing, 0, "1"},
		{"after: ^ HISTORY, column: 3, widths: [6, 12, 12], row: last", listing, 0, "-3"},
		{"after: PROFILE, column: 2", listing, 0, "5"},
		{"after: PROFILE, column: 3", listing, 0, "error: the rows have 2 columns"},
		{"column: 2, row: last", listing, 0, "error: row"},
		{"column: y, row: last", "t;y\n0;1,5\n1;2,5\n", 0, "2.5"},
		{"column: y", "name,y\nbeam,2\n", 0, "2"},
		{"column: 1", "42\n", 0, "42"},
		{"column: 3", "   1-0.1E+01-0.5-101\n", 0, "-5e-102"},
		{"column: 1", "no convergence\n", 0, "error: no row"},
		{"column: 2, row: last", "1.0 2.0\nNaN NaN\n", 0, "NaN"},
		{"column: 2, row: last", "1.0 2.0 3.0\n1.0 2.", 0, "error: row 2"},
		{"column: 2, row: last", "1.0 2.0\n***** 3.0\n", 0, "error: give the columns' widths"},
		{"column: 2", "100.25200.50 3.0\n", 0, "error: give the columns' widths"},
		{"column: 2, widths: [6, 6]", "TITLE\n************\n100.25200.50\n", 0, "200.5"},
		{"column: 2, widths: [6, 6], row: last", "100.25200.50\n100.25******\n", 0, "******"},
		{"column: 2, widths: [6, 6], row: last", "100.25200.50\n************\nEND\n", 0, "******"},
		{"column: 2, widths: [6, 6], row: last", "100.25200.50\n100.2520", 0, "20…"},
		{"column: 3, widths: [6, 6]", "", 0, "error: widths"},
		{"row: last", "", 0, "error: either a pattern or a column"},
		{"pattern: (a)(b)", "", 0, "error: one group"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			var from source
			if err := strict.Decode([]byte("{"+c.source+"}"), &from); err != nil {
				t.Fatal(err)
			}
			r, err := newReader(sim.Output{Name: "y", Length: c.length}, from)
			var value any
			if err == nil {
				value, err = r.read([]byte(strings.ReplaceAll(c.text, "\n", lineEnd)))
			}
			expect(t, fmt.Sprintf("%s in %.30q", c.source, c.text), outcome(value, err), c.want)
		}
	}
}

func TestARunNeverTouchesOrReadsTheOriginals(t *testing.T) {
	base := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(base, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
		return path
	}
	write("in.tmpl", "{x} {n}")
	stale := write("case/out.dat", "1")
	const rest = "templates: {case/in.dat: in.tmpl}\nstdin: case/in.dat\noutputs: {y: {file: case/out.dat, column: 1}}\n"
	load := func(text string, command ...string) (*Layout, error) {
		return Load(write("files.yaml", text), parameters, []sim.Output{{Name: "y"}}, command)
	}
	expect(t, "an unused parameter", outcome(load(rest)), "error: holds {gas}")

	copied, dir := testkit.Must(load(rest+"copy: [case]", "--gas={gas}")), t.TempDir()
	expect(t, "standard input", string(testkit.Must(copied.Write(dir, []float64{1, 2, 0}, 0))), "1.0 2")
	expect(t, "a stale output", outcome(copied.Read(dir, nil)), "error: wrote no case/out.dat")

	linked := testkit.Must(load(rest+"link: [case]", "{gas}"))
	expect(t, "writing through a link", outcome(linked.Write(t.TempDir(), []float64{1, 2, 0}, 0)), "error: escapes")
	expect(t, "the original", string(testkit.Must(os.ReadFile(stale))), "1")
}
