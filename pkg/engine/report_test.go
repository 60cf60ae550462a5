package engine_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/html"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/table"
)

func run(t testing.TB, spec string) *engine.Output {
	t.Helper()
	return testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{}))
}

func reportOf(out *engine.Output) *report.Report { return testkit.Must(engine.Report(out.File)) }

func specOf(name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join("testdata/reports", name+".yaml"))))
}

// ran keeps the job of each case in testdata, as several tests read it.
var ran sync.Map

func jobOf(t testing.TB, name string) *engine.Output {
	out, ok := ran.Load(name)
	if !ok {
		out = run(t, specOf(name))
		ran.Store(name, out)
	}
	return out.(*engine.Output)
}

// svgText checks that a picture is well-formed XML of drawing elements alone,
// and returns its pieces of text.
func svgText(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	decoder := xml.NewDecoder(bytes.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		switch token := testkit.Must(token, err).(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "circle", "path", "text", "image"}, token.Name.Local) {
				t.Errorf("a picture has the element %s", token.Name.Local)
			}
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Errorf("a picture has %s=%.80q", a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

// readPage checks that a page neither runs nor fetches anything, and returns
// the text that a reader sees and its pictures.
func readPage(t *testing.T, page []byte) (text string, pictures [][]byte) {
	t.Helper()
	var words []string
	for node := range testkit.Must(html.Parse(bytes.NewReader(page))).Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" {
			words = append(words, strings.Fields(node.Data)...)
		}
		if node.Type == html.ElementNode && slices.Contains([]string{"script", "iframe", "a", "i", "u"}, node.Data) {
			t.Errorf("the page has the element %s", node.Data)
		}
		for _, a := range node.Attr {
			if encoded, ok := strings.CutPrefix(a.Val, "data:image/svg+xml;base64,"); ok {
				pictures = append(pictures, testkit.Must(base64.StdEncoding.DecodeString(encoded)))
			} else if strings.HasPrefix(a.Key, "on") || a.Key == "src" || a.Key == "href" && a.Val != "data:," || strings.Contains(a.Val, "ZgotmplZ") {
				t.Errorf("the page has %s=%q", a.Key, a.Val)
			}
		}
	}
	text = strings.Join(words, " ")
	for _, slip := range []string{"NaN", "%!", "<nil>"} {
		if at := strings.Index(text, slip); at >= 0 {
			t.Errorf("the page says %.60q", text[max(at-30, 0):])
		}
	}
	return text, pictures
}

// checkReport draws a whole report, and returns the names of its pictures.
func checkReport(t *testing.T, out *engine.Output) (pictures []string) {
	t.Helper()
	drawn, names := testkit.Must(reportOf(out).DrawAll()), reportOf(out).Names()
	if got := slices.Sorted(maps.Keys(drawn)); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Fatalf("drew %v, but listed %v", got, names)
	}
	text, embedded := readPage(t, drawn[report.PageFile])
	for _, sentence := range slices.Concat(reportOf(out).Summary(), out.Result.Head().Notes) {
		if !strings.Contains(text, strings.Join(strings.Fields(sentence), " ")) {
			t.Errorf("the page does not say %q", sentence)
		}
	}
	for _, name := range names {
		if _, stored := out.Files[name]; stored {
			t.Errorf("%s would replace a file of the job", name)
		}
		if picture, ok := strings.CutSuffix(name, ".svg"); ok {
			svgText(t, drawn[name])
			if !slices.ContainsFunc(embedded, func(svg []byte) bool { return bytes.Equal(svg, drawn[name]) }) {
				t.Errorf("the page lacks %s", name)
			}
			if size := testkit.Must(png.DecodeConfig(bytes.NewReader(drawn[picture+".png"]))); size.Width < 1000 || size.Width > 1950 || size.Height > 2900 {
				t.Errorf("at 300 dpi, %s.png of %d by %d does not suit a page", picture, size.Width, size.Height)
			}
			pictures = append(pictures, picture)
		}
	}
	return pictures
}

// The first line of each spec in testdata lists the pictures of its report.
func TestEveryKindOfJobHasAWholeReport(t *testing.T) {
	for _, path := range testkit.Must(filepath.Glob("testdata/reports/*.yaml")) {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			line, _, _ := strings.Cut(specOf(name), "\n")
			if got, want := checkReport(t, jobOf(t, name)), strings.Fields(line)[2:]; !slices.Equal(got, want) {
				t.Errorf("got the pictures %v, want %v", got, want)
			}
		})
	}
}

func TestUsersNamesStayText(t *testing.T) {
	for _, c := range []struct{ job, file, name string }{
		{"emulate", "effects.svg", "<img src=x onerror=alert(1)>"},
		{"emulate", "effects.svg", `</title>"β"`},
		{"emulate", report.PageFile, `</title>"β"`},
		{"emulate", report.PageFile, "<img src=x onerror=alert(1)>"},
		{"design-sites", "design.svg", "Ψαρά & <b>"},
		{"design-sites", "design.svg", "東京"},
		{"design-sites", report.PageFile, "</text><script>alert(1)</script>"},
		{"design-covariance", "design.svg", "<i>east</i>"},
		{"explore-one", "parameters.svg", "β (log scale)"},
		{"explore-mixed", "parameters.svg", "=1+1"},
		{"simulate", "outputs.svg", "<u>high</u>"},
		{"simulate", report.PageFile, "<u>high</u>"},
	} {
		drawn := testkit.Must(reportOf(jobOf(t, c.job)).Draw(c.file))
		if c.file != report.PageFile {
			if texts := svgText(t, drawn); !slices.Contains(texts, c.name) {
				t.Errorf("%s of %s lacks %q among %q", c.file, c.job, c.name, texts)
			}
		} else if text, _ := readPage(t, drawn); !strings.Contains(text, c.name) {
			t.Errorf("the page of %s lacks %q", c.job, c.name)
		}
	}
}

func TestOneFileEqualsThatOfTheWholeReport(t *testing.T) {
	out := jobOf(t, "explore-mixed") // its pictures have jitter
	all := testkit.Must(reportOf(out).DrawAll())
	for _, name := range []string{report.PageFile, "parameters.svg", "failures.png"} {
		if !bytes.Equal(testkit.Must(reportOf(out).Draw(name)), all[name]) {
			t.Errorf("%s differs", name)
		}
	}
	for _, name := range []string{"design.png", "outputs", "", job.ResultFile} {
		if _, err := reportOf(out).Draw(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestAMissingTableSpoilsOnlyItsPictures(t *testing.T) {
	out := &engine.Output{Files: maps.Clone(jobOf(t, "emulate").Files)}
	delete(out.Files, emulate.EffectsFile)
	drawn, err := reportOf(out).DrawAll()
	if err == nil || !strings.Contains(err.Error(), emulate.EffectsFile) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if got := slices.Sorted(maps.Keys(drawn)); !slices.Equal(got, []string{"validation.png", "validation.svg"}) {
		t.Errorf("drew %v", got)
	}
}

func TestTheCatalogueReplaysItsTypicalRuns(t *testing.T) {
	out := jobOf(t, "explore-mixed")
	var tables []string
	for node := range testkit.Must(html.Parse(bytes.NewReader(testkit.Must(reportOf(out).Draw(report.PageFile))))).Descendants() {
		if node.Data == "pre" && strings.Contains(node.FirstChild.Data, ",seed") {
			tables = append(tables, node.FirstChild.Data)
		}
	}
	behaviours := out.Result.(*explore.Result).Behaviours
	if len(tables) != len(behaviours) {
		t.Fatalf("%d tables for %d behaviours", len(tables), len(behaviours))
	}
	_, model, _ := strings.Cut(specOf("explore-mixed"), "\nparameters:")
	for i, points := range tables {
		replayed := run(t, "kind: simulate\npoints: {csv: "+strconv.Quote(points)+"}\nparameters:"+model)
		if want := table.FormatNumber(behaviours[i].Typical.Outputs["root"].(float64)); !bytes.Contains(replayed.Files[job.RunsFile], []byte(","+want+",")) {
			t.Errorf("%s gave %s, not %s", points, replayed.Files[job.RunsFile], want)
		}
	}
}

func TestACancelledJobHasAReportThatSaysSo(t *testing.T) {
	for _, name := range []string{"explore-one", "design-sequential", "design-grid", "emulate"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reports := 0
			for patience := 1; reports < 2; patience += 1 + patience/8 {
				ctx, cancel := context.WithCancelCause(t.Context())
				fuse := &fuse{Context: ctx, blow: func() { cancel(driver.ErrCancelled) }}
				fuse.left.Store(int64(patience))
				env := engine.Env{Report: func(driver.Progress) { fuse.burn() }}
				out, err := engine.Run(fuse, []byte(specOf(name)), engine.Inputs{}, env)
				if cancel(nil); fuse.left.Load() > 0 {
					break
				} else if err != nil || out.Result.Head().Stopped != driver.Cancelled {
					continue // it had no result yet, or had all of it
				}
				reports++
				if text, _ := readPage(t, testkit.Must(reportOf(out).Draw(report.PageFile))); !strings.Contains(text, "was cancelled") {
					t.Errorf("after %d steps the page says %s", patience, text)
				}
			}
			if reports == 0 {
				t.Error("no job was cancelled midway")
			}
		})
	}
}

// A fuse cancels a job once it has reported, or looked at its context, so
// many times.
type fuse struct {
	context.Context
	left atomic.Int64
	blow func()
}

func (f *fuse) burn() {
	if f.left.Add(-1) == 0 {
		f.blow()
	}
}

func (f *fuse) Err() error {
	f.burn()
	return f.Context.Err()
}

func TestASimulationStatesItsRangeOverEveryPoint(t *testing.T) {
	// Pictures show 10,000 of these points, and the first is the only one at 0.
	out := run(t, `{kind: simulate, points: {sobol: 65536}, parameters: [{name: a, min: 0, max: 1}], model: {outputs: [{name: y, value: "1/(a + 1e-9)"}]}}`)
	if text, _ := readPage(t, testkit.Must(reportOf(out).Draw(report.PageFile))); !strings.Contains(text, "y 1 2 "+table.FormatNumber(1e9)) {
		t.Error(text)
	}
}

func BenchmarkDrawAll(b *testing.B) {
	for _, c := range []struct{ name, spec string }{
		{"sir", "{kind: explore, model: {builtin: sir}}"},
		{"design", specOf("design-grid")},
		{"series", `{kind: explore, model: {builtin: brock-hommes, outputs: [{name: price, value: "series(x, 100)"}]}}`},
		{"million", "{kind: explore, model: {builtin: sir}, budget: {runs: 20000}, samples: 490000}"},
	} {
		b.Run(c.name, func(b *testing.B) {
			out := run(b, c.spec)
			var page int
			for b.Loop() {
				page = len(testkit.Must(reportOf(out).DrawAll())[report.PageFile])
			}
			b.ReportMetric(float64(page), "page-bytes")
		})
	}
}
