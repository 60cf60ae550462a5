package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// tidy reads data and writes it again.
func tidy(data string, o Options) (string, error) {
	t, err := Read([]byte(data), o)
	if err != nil {
		return "", err
	}
	var sheet Sheet
	for j := range t.Names() {
		sheet = append(sheet, t.Column(j))
	}
	return string(sheet.CSV()), nil
}

func expectTidy(t *testing.T, name, data string, o Options, want string) {
	t.Helper()
	if got, err := tidy(data, o); err != nil || got != want {
		t.Errorf("%s, with %+v: got %q, %v; want %q", name, o, got, err, want)
	}
}

func expectFault(t *testing.T, name string, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[fault.List](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v; want a fault with %q", name, err, want)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

const clean = "site,x,y\na,0.5,-1.234\nb,2,1500\nc,3.25,\n"

const netLogoPreamble = "\"BehaviorSpace results (NetLogo 6.4.0)\",\"Table version 2.0\"\n\"a\",\"b\",\"c\",\"d\"\n\"0\",\"9\",\"0\",\"9\"\n"

func savedForms() map[string]string {
	wide := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
		return text
	}
	body := strings.TrimPrefix(clean, "site,x,y\n")
	return map[string]string{
		"clean":               clean,
		"no final newline":    strings.TrimSuffix(clean, "\n"),
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":     "\ufeff" + clean,
		"UTF-16LE":            wide(unicode.LittleEndian),
		"UTF-16BE":            wide(unicode.BigEndian),
		"gzip":                gzipped(clean),
		"gzip in two parts":   gzipped("site,x,y\n") + gzipped(body),
		"semicolons":          strings.ReplaceAll(clean, ",", ";"),
		"bars":                strings.ReplaceAll(clean, ",", "|"),
		"decimal commas":      "site;x;y\na;0,5;-1,234\nb;2;1,5E+03\nc;3,25;\n",
		"tabs, decimal comma": "site\tx\ty\na\t0,5\t-1,234\nb\t2\t1500\nc\t3,25\t\n",
		"quoted commas":       "site,x,y\na,\"0,5\",\"-1,234\"\nb,2,1500\nc,\"3,25\",\n",
		"aligned":             "  site    x       y\n  a  \t0.5  -1.234  \n  b     2    1500\n  c  3.25      NA\n",
		"padding":             "site , x\u00a0, \" y \"\n a, 0.5, -1.234\n b, 2, 1500\n c, 3.25, \n",
		"all quoted":          `"site","x","y"` + "\n" + `"a","0.5","-1.234"` + "\n" + `"","",""` + "\n" + `"b","2","1500"` + "\n" + `"c","3.25",""`,
		"sep line":            "sep=;\r\n" + strings.ReplaceAll(clean, ",", ";"),
		"title":               "Sites, as of May\n\n" + clean,
		"title, no gap":       "Sites of the \"north\" survey\n" + clean,
		"padded title":        "Sites,,\n,,\n" + clean + ",,\n,,\n",
		"export details":      "Exported:,2026-01-02\nRows:,3\n" + clean,
		"group row":           ",position,position\n" + clean,
		"comments":            "# it's \"new\n" + "site,x,y\n# a,1,2\na,0.5,-1.234\n\n  \nb,2,1500\n#later\nc,3.25,\n",
		"NumPy header":        "# made today\n# site x y\na 0.5 -1.234\nb 2 1500\nc 3.25 nan\n",
		"Markdown fence":      "```csv\n" + clean + "```\n",
		"trailing commas":     strings.ReplaceAll(clean, "\n", ",\n"),
		"in the rows alone":   "site,x,y\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"starts in column B":  ",site,x,y\n,a,0.5,-1.234\n,b,2,1500\n,c,3.25,\n",
		"pandas index":        ",site,x,y\n0,a,0.5,-1.234\n1,b,2.0,1500.0\n2,c,3.25,\n",
		"pandas index twice":  ",Unnamed: 0,site,x,y\n0,0,a,0.5,-1.234\n1,1,b,2.0,1500.0\n2,2,c,3.25,\n",
		"write.csv":           `"","site","x","y"` + "\n" + `"1","a",0.5,-1.234` + "\n" + `"2","b",2,1500` + "\n" + `"3","c",3.25,NA`,
		"write.table":         `"site" "x" "y"` + "\n" + `"1" "a" 0.5 -1.234` + "\n" + `"7" "b" 2 1500` + "\n" + `"9" "c" 3.25 NA`,
		"unquoted row names":  "site\tx\ty\n1\ta\t0.5\t-1.234\n2\tb\t2\t1500\n3\tc\t3.25\tNA\n",
		"Fortran":             "site x y\na 5.0D-01 -0.1234d1\nb 2.000+000 1.5D+03\nc 3.25E+00 NaN\n",
		"percent comments":    "% Model,beam\n% Date,\"May 1, 10:00\"\n% " + clean,
		"percent and units":   "% Version:  6\n% site   x (m)   y (deg C)\na 0.5 -1.234\n% later\nb 2 1500\nc 3.25 NaN\n",
		"units beside names":  "site x [m] y [N]\na 0.5 -1.234\nb 2 1500\nc 3.25 NaN\n",
		"row of units":        "site,x,y\n,(s),[rpm]\n" + body,
		"short row of units":  "site x y\n(s) (rpm)\na 0.5 -1.234\nb 2 1500\nc 3.25 NaN\n",
		"commented units":     "# site x y\n# (-) (s) (rpm)\na 0.5 -1.234\nb 2 1500\nc 3.25 NaN\n",
		"Dakota":              "%eval_id site x y\n1 a 0.5 -1.234 \n2 b 2 1500 \n3 c 3.25 nan \n",
		"pandas index thrice": ",Unnamed: 0.1,Unnamed: 0,site,x,y\n0,0,0,a,0.5,-1.234\n1,1,1,b,2,1500\n2,2,2,c,3.25,\n",
		"typographic minus":   strings.ReplaceAll(clean, "-", "−"),
	}
}

func TestSavedFormsGiveTheCleanTable(t *testing.T) {
	for name, data := range savedForms() {
		for _, o := range []Options{{}, {Want: []string{"X"}}, {Want: []string{"x", "y", "z"}}, {Want: []string{"x", "y"}, Headerless: true}} {
			expectTidy(t, name, data, o, clean)
		}
	}
}

func TestSmallTables(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"one column", "x\n1\n2\n", "x\n1\n2\n"},
		{"one column and a title", "Doses\n\nx\n1\n2\n", "x\n1\n2\n"},
		{"one column and an index", ",x\n0,5\n1,6\n", "x\n5\n6\n"},
		{"one column from R", "\"x\"\n\"1\" 5\n\"2\" 6\n", "x\n5\n6\n"},
		{"one column, decimal commas", "sep=;\nx\n1,5\n2,5\n", "x\n1.5\n2.5\n"},
		{"one column of labels", "policy\nno masks\nfull lockdown\n", "policy\n\"no masks\"\n\"full lockdown\"\n"},
		{"no rows", "x,y\n", "x,y\n"},
		{"details as wide as the table", "Author,Ann\n\nx,y\n1,2\n", "x,y\n1,2\n"},
		{"semicolons in cells", "tags,x\na;b,1\nc;d,2\n", "tags,x\n\"a;b\",1\n\"c;d\",2\n"},
		{"a semicolon in a name", "a,\"b;c\"\n", "a,\"b;c\"\n"},
		{"numbers in text", "note,x\nsite 1 of 2,1\nsite 2 of 2,2\n", "note,x\n\"site 1 of 2\",1\n\"site 2 of 2\",2\n"},
		{"spaces and decimal commas", "x y\n1,5 2,5\n3,5 4,5\n", "x,y\n1.5,2.5\n3.5,4.5\n"},
		{"identifiers", "x,id,code\n1,007,1D3\n2,010,2D4\n", "x,id,code\n1,007,1D3\n2,010,2D4\n"},
		{"numbers as names", "x,0.1,0.2\n5,1,2\n", "x,0.1,0.2\n5,1,2\n"},
		{"a factorial design", "x,y\n0,0\n0,1\n1,0\n1,1\n", "x,y\n0,0\n0,1\n1,0\n1,1\n"},
		{"mean as a choice", "f,x,k\nmin,1,7\nmax,9,7\nmean,2,7\n", "f,x,k\nmin,1,7\nmax,9,7\nmean,2,7\n"},
		{"a name with a percent sign", "%clay,x\n1,2\n", "\"%clay\",x\n1,2\n"},
		{"labels in brackets", "policy,x\n(none),1\n(all),2\n", "policy,x\n(none),1\n(all),2\n"},
		{"every step of NetLogo's runs", netLogoPreamble + "[run number],x,[step],y\n1,5,0,0\n2,6,0,0\n1,5,1,5\n2,6,1,6\n1,5,2,10\n1,7,3,21\n",
			"\"[run number]\",x,[step],y\n2,6,1,6\n1,5,2,10\n1,7,3,21\n"},
		{"NetLogo", netLogoPreamble + "\"[run number]\",\"x\",\"[step]\",\"y\"\n\"1\",\"2\",\"3\",\"4\"\n", "\"[run number]\",x,[step],y\n1,2,3,4\n"},
	} {
		expectTidy(t, c.name, c.data, Options{Want: []string{"x", "policy"}}, c.want)
	}
}

func TestEdgeLists(t *testing.T) {
	o := Options{Want: []string{"from", "to"}, Headerless: true}
	for data, want := range map[string]string{
		"0,1\n0,2\n1,2\n":                       "1,2\n0,1\n0,2\n1,2\n",
		"# Nodes: 3\n# A\tB\n0\t1\n1\t2\n":      "1,2\n0,1\n1,2\n",
		"Contacts\n1 2\n2 3\n":                  "1,2\n1,2\n2,3\n",
		"ann,bob,3\ncy,di,4\n":                  "1,2,3\nann,bob,3\ncy,di,4\n",
		"ann,bob,\ncy,di,4\n":                   "1,2,3\nann,bob,\ncy,di,4\n",
		"n1,2\n3,4\n":                           "1,2\nn1,2\n3,4\n",
		"i,j\n1,2\n":                            "i,j\n1,2\n",
		"Made by,Ann\n\nFrom,To\nann,bob\n":     "From,To\nann,bob\n",
		"from,to\nZoe\u0308,ann\nZo\u00eb,cy\n": "from,to\nZoë,ann\nZoë,cy\n",
	} {
		expectTidy(t, data, data, o, want)
	}
	_, err := Read([]byte("from,to,time\n-,-,min\n1,2,3\n2,3,4\n"), o)
	expectFault(t, "a row of units", err, "row 2 has words")
}

// readMatrix returns the numbers of a square table, column by column, without
// any row names.
func readMatrix(data string) (entries []float64, err error) {
	t, err := Read([]byte(data), Options{Headerless: true})
	if err != nil {
		return nil, err
	}
	for j := max(0, len(t.Names())-t.Len()); j < len(t.Names()) && err == nil; j++ {
		var column []float64
		column, err = t.Numbers(j)
		entries = append(entries, column...)
	}
	return entries, err
}

func TestMatrices(t *testing.T) {
	for _, data := range []string{
		"2.5,1\n1,3\n", "2,5;1\n1;3\n", " 2.5D+00  1.0D+00\n 1.0D+00  3.0D+00\n", "2.5,1,\n1,3,\n",
		"Covariance\n2.5,1\n1,3\n", "Covariance,\n,\n2.5,1\n1,3\n", "# a b\n2.5 1\n1 3\n",
		"a,b\n2.5,1\n1,3\n", "0,1\n2.5,1\n1,3\n", "a,2.5,1\nb,1,3\n",
		",a,b\na,2.5,1\nb,1,3\n", ",0,1\n0,2.5,1\n1,1,3\n", "site,a,b\na,2.5,1\nb,1,3\n", "a,b\na,2.5,1\nb,1,3\n",
		",17,42\n17,2.5,1\n42,1,3\n", "id,17,42\n17,2.5,1\n42,1,3\n", "\"V1\" \"V2\"\n\"1\" 2.5 1\n\"2\" 1 3\n",
	} {
		if m, err := readMatrix(data); err != nil || !equal(m, []float64{2.5, 1, 1, 3}) {
			t.Errorf("%q: got %v, %v", data, m, err)
		}
	}
	for data, want := range map[string]string{
		"1\n2,3\n4,5,6\n":               "row 2, column 2: the row has 2 cells",
		"1,2\n3,4,5\n6,7,8\n":           "row 2, column 3",
		"5,(2),1\n(2),6,(3)\n1,(3),7\n": `row 2, column 1: "(2)" is not a number`,
		"ca. 1,2\n2,4\n":                `row 1, column 1: "ca. 1" is not a number`,
		"a,b\n2,5,1,5\n1,5,3,5\n":       "decimal commas",
	} {
		_, err := readMatrix(data)
		expectFault(t, data, err, want)
	}
}

func TestDoubtIsAFault(t *testing.T) {
	for data, want := range map[string]string{
		"":                                   "empty",
		"1,2\n3,4\n":                         "row 1 holds numbers where the header should be",
		"1,2\nx,y\n3,4\n":                    "move the header to the top",
		"x,y\n\"1,234\",1\n":                 `row 2, column "x": "1,234" could be a decimal or have a thousands separator`,
		"x;y\n1,234;1\n":                     `row 2, column "x": "1,234" could be`,
		"x;y\n1,234;0.5\n":                   `row 2, column "x": "1,234" could be`,
		"x;y\n12;0,5\n1.234;1\n":             `row 3, column "x": "1.234" could be`,
		"x;y\n1.234,5;1\n":                   "without thousands separators",
		"x,y\n1,2\n3\n":                      "row 3, column 2: the row has 1 cell, but row 1 has 2",
		"x,y\n1\n3,4\n5,6\n":                 "row 2, column 2",
		"x,y\n1,2\n3,4,5\n":                  "row 3, column 3",
		"x,y\n1,5,2\n2,5,3\n":                "row 2, column 3: the row has 3 cells, but row 1 has 2; quote cells that hold a comma or, for decimal commas",
		"x\n1,5\n2,5\n":                      "decimal commas",
		"x,y,x\n1,2,3\n":                     `row 1, column 3: "x" also names column 1`,
		"x,,y\n1,2,3\n":                      "row 2, column 2: \"2\" is in a column that row 1 gives no name",
		"x,y\nm,s\n1,2\n":                    "if the row holds units",
		"x,y\n1,2\nx,y\n3,4\n":               "row 3, column \"x\": \"x\" is not a number; the header is repeated",
		"x,y\n1,2\n#DIV/0!,4\n":              "fix the formula",
		"x,y\n1,2\n#3,4\n":                   "could be a cell or start a comment",
		"x,y\n1,2\n3,\"4\n5,6\n":             "row 3, column 2: a quote opens here and never closes",
		"x,y\n1,\"2\"3\n":                    "text follows the closing quote",
		"% x,y\nca. 1,2\n3,4\n":              `row 2, column "x": "ca. 1" is not a number`,
		"x,y\n1_000,2\n":                     "not a number",
		"x,y\n1e999,2\n":                     "not a number",
		"x,y\n1,2\n\xe9,3\n":                 `row 3 has the byte 0xE9, which is not UTF-8 text; save the file as "CSV UTF-8"`,
		"x\x00,\x00y\x00":                    "CSV UTF-8",
		"n,x\na,1\nb,2\nTotal,3\n":           "row 4 looks like a total",
		"n,x\na,1\nb,2\nAverage,1.5\n":       "row 4 looks like a total",
		"x,y\n1,1\n2,2\nTotal,9\n":           "row 4 looks like a total",
		"x,y\n1,1\n2,1\n3,2\n4,1\n5,1\n15,6": "row 7 looks like a total",
		gzipped(clean)[:30]:                  "damaged or cut short",
		oldOfficeMagic:                       "save it as .xlsx",
		workbookMagic:                        "not an .xlsx workbook",
		netLogoPreamble:                      "table output",
	} {
		table, err := Read([]byte(data), Options{Want: []string{"x", "y"}})
		if err == nil {
			_, err = table.Numbers(0)
		}
		expectFault(t, data, err, want)
	}
}

func TestFind(t *testing.T) {
	table, err := Read([]byte("Title\n\nk,K,Rate,ab,AB,N\n\n1,2,3,4,5,6\n"), Options{Want: []string{"n", "N"}})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"k": 0, "K": 1, "rate": 2, "N": 5} {
		if got, err := table.Find(name); err != nil || got != want {
			t.Errorf("Find(%q) = %d, %v; want %d", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"Ab": "same case", "rte": `did you mean "Rate"`, "n": "no column"} {
		_, err := table.Find(name)
		expectFault(t, name, err, want)
	}
	if table.Line(0) != 5 {
		t.Errorf("the first row is on line %d, want 5", table.Line(0))
	}
}

func TestFindLooksPastUnits(t *testing.T) {
	table := testkit.Must(Read([]byte("% wet,x (m),t[0],v [m/s],v [km/h]\n1,2,3,4,5\n"), Options{}))
	for name, want := range map[string]int{"% wet": 0, "wet": 0, "x": 1, "x (m)": 1, "v [km/h]": 4} {
		if got, err := table.Find(name); err != nil || got != want {
			t.Errorf("Find(%q) = %d, %v; want %d", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"v": "in full", "t": "no column"} {
		_, err := table.Find(name)
		expectFault(t, name, err, want)
	}
}

func TestStepsAreKeptForACallerWhoWantsThem(t *testing.T) {
	const steps = "\"[run number]\",x,[step],y\n1,5,0,0\n1,5,1,5\n"
	expectTidy(t, "steps", netLogoPreamble+steps, Options{Want: []string{"x", "[step]"}}, steps)
}

func TestLimits(t *testing.T) {
	_, err := Read([]byte(strings.Repeat("x,", MaxColumns)+"x\n"), Options{})
	expectFault(t, "columns", err, "20000 columns")
	_, err = Read([]byte("x\n1"+strings.Repeat("\n", MaxRows+1)+"2\n"), Options{})
	expectFault(t, "rows", err, "10000000 rows")
	bomb := gzipped(strings.Repeat("1\n", 1<<20))
	for _, data := range []string{bomb, bomb + gzipped("1\n")} {
		_, err = gunzip([]byte(data), 1<<20)
		expectFault(t, "gzip", err, "1 MiB, unpacked")
	}
}

func TestOpen(t *testing.T) {
	if table, err := Open(t.Context(), nil, Source{CSV: clean}, Options{}); err != nil || table.Len() != 3 {
		t.Errorf("inline text: %v", err)
	}
	_, err := Open(t.Context(), nil, Source{CSV: clean, File: "a.csv"}, Options{})
	expectFault(t, "two sources", err, "exactly one")
}

func TestPublishedFiles(t *testing.T) {
	for name, want := range map[string]struct {
		rows, columns int
		header        bool
	}{
		"behaviorspace_butterfly_table.csv": {50, 6, true},
		"airports_colorado.csv":             {49, 7, true},
		"b777_engine.csv":                   {1056, 11, true},
		"workplace_contacts.csv":            {932, 3, true},
		"cov63.csv":                         {63, 63, false},
		"cov2000.csv.gz":                    {2000, 2000, false},
	} {
		data := testkit.Data(t, name)
		table, err := Read(data, Options{Headerless: true})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, err = table.Numbers(want.columns - 1)
		if err != nil || table.Len() != want.rows || len(table.Names()) != want.columns || table.HasHeader() != want.header {
			t.Errorf("%s: %d rows, columns %.40q, %v", name, table.Len(), table.Names(), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range savedForms() {
		f.Add([]byte(data), false)
	}
	f.Add([]byte(",0,1\n0,2.5,1\n1,1,3\n"), true)
	f.Fuzz(func(t *testing.T, data []byte, headerless bool) {
		table, err := Read(data, Options{Want: []string{"x", "y"}, Headerless: headerless})
		if err != nil {
			expectFault(t, "a refusal", err, "")
			return
		}
		if len(table.Names()) == 0 {
			t.Fatal("a table without columns")
		}
		for j, name := range table.Names() {
			c := table.Column(j)
			if found, err := table.Find(name); err != nil || found != j || (Sheet{c}).Len() != table.Len() {
				t.Fatalf("column %d, %q: found at %d, %v", j, name, found, err)
			}
		}
	})
}
