package web_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/internal/worker"
)

const square = `parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]`

func testNamesAndEndings(t *testing.T, open browser) {
	s := startIdle(t)
	early := submit(t, s, endless)
	testkit.Must(s.Client.Cancel(t.Context(), early))
	page := openTab(t, open, s, "/#/jobs/"+early)
	page.see("#nothing", "cancelled before it had a result")
	s.Database.Exec(t, `DELETE FROM jobs WHERE id = $1`, early)
	page.see("#reason", "has been deleted")

	s.StartWorker(t, worker.Defaults())
	id := s.Run(t, `{kind: simulate, name: "`+markup+`", parameters: [{name: east, min: 0, max: 1e6}],
		points: {csv: "east\n512345.25\n512345.75"}, model: {outputs: [{name: y, value: 2*east}]}}`)
	summary := testkit.Must(s.Client.Wait(t.Context(), id)).Summary
	if !strings.Contains(summary, "2 points") {
		t.Errorf("the summary is %q", summary)
	}
	page.click(`main a`)
	for _, text := range []string{markup, "simulate · formulas", summary} {
		page.see("tbody", text)
	}
	page.photograph("named")

	page.until(`(window.reach = fetch.bind(window), window.fetch = (url, options) => (url.endsWith("report.html") ? Promise.reject(new window.TypeError()) : window.reach(url, options)))`)
	page.click("tbody a")
	page.see("h1", markup)
	page.see("#summary", summary)
	page.see("#report", "The report could not be loaded")
	page.until(`(window.fetch = window.reach)`)
	page.click("#report button")
	page.until(`["512345", "512346", %q].every((text) => $("iframe")?.contentDocument.body?.textContent.includes(text))`, markup)
	page.until(`!$("#injected") && !$("iframe").contentDocument.querySelector("#injected") && !$(".failure")`)
}

// number reads the first group of a pattern in an element's text.
func (p tab) number(selector, pattern string) float64 {
	p.Helper()
	p.until(`$(%q)?.textContent.match(/%s/)`, selector, pattern)
	return testkit.Must(strconv.ParseFloat(p.read(fmt.Sprintf(`document.querySelector(%q).textContent.match(/%s/)[1]`, selector, pattern)), 64))
}

func testUsingAnExploration(t *testing.T, open browser) {
	s := apitest.Start(t)
	id := s.Run(t, `{kind: explore, budget: {runs: 500}, samples: 1000, model: {outputs: [{name: u, value: a^2}, {name: v, value: b}]},
		parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: n, choices: ["1.0", "2.50"]}]}`)
	page := openTab(t, open, s, "/#/jobs/"+id)
	page.until(`$("#histograms figure:last-child [data-part=all]")?.getAttribute("d").includes("v1h")`)

	// Where u is above a quarter and v below a half, a is above a half: a quarter of the square.
	page.drag(page.locate("#plot", 0.25, 0.5), page.locate("#plot", 1.02, 1.02))
	page.until(`/^u >= 0.2\d* && v <= 0.[45]\d*$/.test($("#where").value)`)
	testkit.Near(t, "the least a", page.number("#histograms figure", `^\s*a([\d.]+) to`), 0.5, 0.03)
	testkit.Near(t, "the greatest b", page.number("#histograms figure + figure", `to ([\d.]+)`), 0.5, 0.03)
	testkit.Near(t, "the probability", page.number("#chance", `([\d.]+)%`), 25, 4)
	page.photograph("brush")
	page.choose("#up", "a")
	page.see("#selection", "Drag over the plot")

	page.paste("#where", "w > 1")
	page.press(kb.Enter)
	page.see("#askError", `"w"`)
	page.paste("#where", "u > 0.64")
	page.click("#draw")
	page.see("#drawnNote", "100 points")
	rows := testkit.Must(csv.NewReader(strings.NewReader(page.download("#saveDrawn", id+"-points.csv"))).ReadAll())
	hits := 0
	for _, row := range rows[1:] {
		if testkit.Must(strconv.ParseFloat(row[0], 64)) > 0.8 {
			hits++
		}
	}
	if len(rows) != 101 || hits < 70 {
		t.Errorf("%d of %d points meet the condition", hits, len(rows)-1)
	}

	// The report's count of runs names the page's, and its figures keep their size on a phone.
	all := page.read(`document.querySelector("#figures").textContent.match(/Runs in all([\d,]+)/)[1]`)
	page.until(`$("iframe")?.contentDocument.body?.textContent.includes("of %s in all")`, all)
	page.resize(390)
	page.until(`innerWidth <= 500 && document.documentElement.scrollWidth <= innerWidth`)
	page.until(`[...$("iframe").contentDocument.querySelectorAll(".plate")].every((plate) => plate.scrollWidth > 0.8 * plate.firstChild.getAttribute("width"))`)
}

func testUsingAnEmulator(t *testing.T, open browser) {
	s := apitest.Start(t)
	table := `a,"soil, wet",y` + "\n"
	for i := range 24 {
		a := float64(i/2) / 11
		table += fmt.Sprintf("%v,%s,%v\n", a, []string{"clay", "sand"}[i%2], math.Sin(2*a)+float64(i%2))
	}
	page := openTab(t, open, s, "/#/jobs/"+s.Run(t, fmt.Sprintf(`{kind: emulate, inputs: [a, "soil, wet"], outputs: [y], data: {csv: %q}}`, table)))
	predicts := func(want float64) {
		t.Helper()
		page.until(`Math.abs($("#predictions dd")?.textContent - %v) < 0.02`, want)
	}
	predicts(math.Sin(1))
	page.until(`($("#sliders [type=range]").focus(), true)`)
	page.press(kb.End)
	predicts(math.Sin(2))
	page.press(kb.Tab + kb.Tab + "s")
	predicts(math.Sin(2) + 1)
	page.paste("#sliders [type=number]", "0.1")
	predicts(math.Sin(0.2) + 1)
	page.photograph("sliders")

	// A series is a curve: here a line from 0, which rises to the last value.
	table = "a,y[0],y[1],y[2],y[3],y[4],y[5],y[6],y[7],y[8]"
	for a := range 9 {
		table += fmt.Sprint("\n", a)
		for k := range 9 {
			table += fmt.Sprint(",", a*k)
		}
	}
	page.visit(s.URL + "/#/jobs/" + s.Run(t, fmt.Sprintf(`{kind: emulate, inputs: [a], data: {csv: %q}}`, table)))
	testkit.Near(t, "the top of the curve", page.number(".curve .interval", `and ([\d.]+)`), 32, 0.5)
	page.until(`$(".curve polyline").points.length === 9 && Math.abs($(".curve polyline").points[4].y - 0.5) < 0.02`)
}

func testOtherKinds(t *testing.T, open browser) {
	s := apitest.Start(t)
	const model = square + `, model: {outputs: [{name: y, value: a + 2*b}]}`
	page := openTab(t, open, s, "/#/new")
	for _, kind := range []string{"sensitivity", "calibrate", "probability"} {
		page.until(`$$("#example option").some((option) => option.value.startsWith(%q))`, kind)
	}
	page.visit(s.URL + "/#/jobs/" + s.Run(t, `{kind: sensitivity, budget: {runs: 40}, `+model+`}`))
	page.see("#selection", "rows of runs.csv")
	page.until(`$("iframe")?.contentDocument.body?.textContent.includes("First order") && !$(".failure")`)

	page.visit(s.URL + "/#/jobs/" + s.Run(t, `{kind: calibrate, log_likelihood: l, budget: {runs: 5000}, `+square+`,
		model: {outputs: [{name: l, value: "-200*(a - 0.7)^2"}]}}`))
	page.see("#selection", "rows of posterior.csv")
	page.click("#draw")
	testkit.Near(t, "a draw of a", page.number("#points td", `(.+)`), 0.7, 0.2)
	page.until(`$("#condition").hidden && !$(".failure")`)

	page.visit(s.URL + "/#/jobs/" + s.Run(t, `{kind: probability, where: y > 2.9, budget: {runs: 3000}, `+model+`}`))
	page.see("#askTitle", "lead to the event")
	page.click("#draw")
	if a, b := page.number("#points td", `(.+)`), page.number("#points td + td", `(.+)`); a+2*b < 2.899 {
		t.Errorf("the point %v, %v does not lead to the event", a, b)
	}
	page.see("#selection", "rows of runs.csv")
	page.click(`nav a[href="#/jobs"]`)
	page.until(`$$("tbody .outcome").length === 3`)
	page.until(`/Searched for.*probability/i.test($("tbody .outcome").textContent)`)
	page.photograph("kinds")
}
