package table

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamut-sim/gamut/internal/random"
)

func equal(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func TestSheetFormats(t *testing.T) {
	sheet := Sheet{
		{Name: "@x", Numbers: []float64{2, -0.25, 1e-15, 1234567.5, math.NaN(), math.Inf(1)}},
		{Name: "label", Text: []string{"-3", "-3+4", "'=1", `a "b"`, "", "<b>"}},
	}
	const want = "'@x,label\n2,-3\n-0.25,'-3+4\n1e-15,''=1\n1234567.5,\"a \"\"b\"\"\"\n\"\",\nInf,<b>\n"
	if got := string(sheet.CSV()); got != want {
		t.Errorf("CSV is %q, want %q", got, want)
	}
	const wantJSON = `[{"@x":null,"label":"\u003cb\u003e"},{"@x":null,"label":""},{"@x":2,"label":"-3"}]`
	if got, err := json.Marshal(sheet.Pick([]int{5, 4, 0})); err != nil || string(got) != wantJSON {
		t.Errorf("JSON is %s, %v; want %s", got, err, wantJSON)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	piece := rapid.SampledFrom([]string{"=", "+", "-", "@", "'", `"`, ",", ";", "|", " ", "\t", "\r", "\n", "#", "%", "(", ")", ":", ".", "1", "234", "a", "β", "x", "NA"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), 1.234, 0, math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 4).Draw(t, "rows")
		var sheet Sheet
		var o Options
		for j := range rapid.IntRange(1, 3).Draw(t, "columns") {
			c := Column{Name: fmt.Sprint(strings.TrimSpace(text.Draw(t, "name")), "c", j)}
			if rapid.Bool().Draw(t, "numeric") {
				c.Numbers = rapid.SliceOfN(number, n, n).Draw(t, "numbers")
			} else {
				c.Text = rapid.SliceOfN(text, n, n).Draw(t, "text")
			}
			if sheet = append(sheet, c); rapid.Bool().Draw(t, "wanted") {
				o.Want = append(o.Want, c.Name)
			}
		}
		data := sheet.CSV()
		table, err := Read(data, o)
		if err != nil || len(table.Names()) != len(sheet) {
			t.Fatalf("%q: %v", data, err)
		}
		for j, c := range sheet {
			numbers, _ := table.Numbers(j)
			if table.Names()[j] != c.Name || c.Text != nil && !slices.Equal(table.Text(j), c.Text) || c.Numbers != nil && !equal(numbers, c.Numbers) {
				t.Fatalf("%q: column %d reads back as %q: %q", data, j, table.Names()[j], table.Text(j))
			}
		}
		records, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		if err != nil || len(records) != n+1 {
			t.Fatalf("%q: encoding/csv finds %d rows, %v", data, len(records), err)
		}
		for _, cell := range slices.Concat(records...) {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 && !isNumber(cell) {
				t.Fatalf("%q could run as a formula", cell)
			}
		}
	})
}

func randomSheet(rows, columns int) Sheet {
	sheet, stream := make(Sheet, columns), random.New(1, "sheet")
	for j := range sheet {
		sheet[j] = Column{Name: fmt.Sprint("x", j), Numbers: make([]float64, rows)}
		for i := range rows {
			sheet[j].Numbers[i] = 20*stream.Float64() - 10
		}
	}
	return sheet
}

func TestLongTableKeepsItsOrder(t *testing.T) {
	sheet := randomSheet(3*cellsPerTask+5, 2)
	table, err := Read(sheet.CSV(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !equal(table.Column(1).Numbers, sheet[1].Numbers) {
		t.Error("the numbers changed")
	}
}

func BenchmarkWriteMillionRows(b *testing.B) {
	sheet := randomSheet(1_000_000, 10)
	for b.Loop() {
		b.SetBytes(int64(len(sheet.CSV())))
	}
}

func BenchmarkReadMillionRows(b *testing.B) {
	data := randomSheet(1_000_000, 10).CSV()
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		table, err := Read(data, Options{})
		for j := 0; err == nil && j < 10; j++ {
			_, err = table.Numbers(j)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
