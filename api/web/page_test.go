package web_test

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const (
	markup = `<b id=injected>'bold'</b>`
	// endless improves a design until it is cancelled.
	endless = `{kind: design, size: 30, criterion: entropy, method: exchange, candidates: {sobol: 500}, budget: {seconds: 600},
		parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]}`
	tiny = `{kind: simulate, points: {sobol: 2}, parameters: [{name: x, min: 0, max: 1}], model: {outputs: [{name: y, value: x}]}}`
)

func TestPage(t *testing.T) {
	for name, start := range map[string]func(*testing.T) browser{"Chromium": startChromium, "Firefox": startFirefox} {
		t.Run(name, func(t *testing.T) {
			open := start(t)
			for name, test := range map[string]func(*testing.T, browser){
				"from token to report": testFromTokenToReport,
				"faults and tables":    testFaultsAndTables,
				"progress and cancel":  testProgressAndCancel,
				"filters and pages":    testFiltersAndPages,
				"texts are kept":       testTextsAreKept,
				"outage":               testOutage,
				"inserting tables":     testInsertingTables,
				"owners":               testOwners,
				"names and endings":    testNamesAndEndings,
				"exploration":          testUsingAnExploration,
				"emulator":             testUsingAnEmulator,
				"other kinds":          testOtherKinds,
			} {
				t.Run(name, func(t *testing.T) { test(t, open) })
			}
		})
	}
}

func testFromTokenToReport(t *testing.T, open browser) {
	s := apitest.Start(t)
	token := s.Token(t, "modeller")
	page := openTab(t, open, s, "/#/new")
	page.paste("#token", "gamut_wrong")
	page.press(kb.Enter)
	page.see("#refusal", "unknown or has been revoked")
	page.photograph("sign-in")
	page.paste("#token", token)
	page.press(kb.Enter)

	page.see("#verdict", "Ready: up to")
	page.choose("#example", "design-grid")
	page.see("#verdict", "Ready: about")
	page.click("#submit")
	page.see("#badge", "succeeded")
	id := page.read(`document.querySelector("#id").textContent`)
	page.until(`$("iframe")?.contentDocument.body?.textContent.includes("6 points")`)
	page.until(`$("iframe").clientHeight >= $("iframe").contentDocument.documentElement.scrollHeight`)
	page.until(`((images) => images.length && images.every((image) => image.naturalWidth))([...$("iframe").contentDocument.images])`)
	page.photograph("report")

	// Even if a report held a script, it would not run.
	page.until(`(($("iframe").contentDocument.body.innerHTML = '<img src="data:," onerror="top.ran = true">'), true)`)
	page.until(`$("iframe").contentDocument.images[0].complete`)

	page.click("summary")
	for _, name := range []string{"design.csv", "design.png"} {
		want, err := client.New(s.URL, token).File(t.Context(), id, name)
		if got := page.download(`button[value="`+name+`"]`, id+"-"+name); err != nil || got != string(want) {
			t.Errorf("%s downloads as %.60q, want %.60q (%v)", name, got, want, err)
		}
	}
	if page.read(`String(window.ran)`) != "undefined" {
		t.Error("a script ran in the report's frame")
	}

	page.click("#remove")
	page.see("dialog", "cannot be undone")
	page.press(kb.Tab + kb.Enter)
	page.see("#empty", "No jobs")
	page.click("#sign-out")
	page.see("h1", "Sign in")
	page.until(`!JSON.stringify([{...sessionStorage}, {...localStorage}]).match(/token|draft/)`)
}

func testFaultsAndTables(t *testing.T, open browser) {
	s := apitest.Start(t)
	page := openTab(t, open, s, "/#/new")
	page.see("#verdict", "Ready")
	faulty := "# " + strings.Repeat("A comment so long that it wraps. ", 6) + `
kind: simulate
parameters:
  - {name: x, min: 0, max: 1}
  - name: z
    min: "` + markup + `"
    max: 1
replicats: 2
points: {sobol: 4}
model: {outputs: [{name: y, value: x}]}`
	page.paste("#text", faulty)
	page.see("#faults", markup)
	page.until(`$("#lines :nth-child(6)").dataset.fault?.includes("finite number") && $("#lines :nth-child(8)").dataset.fault?.includes('did you mean "replicates"')`)
	page.until(`!$("#injected") && $("#text").scrollHeight === $("#text").clientHeight`)
	page.until(`$("#lines :nth-child(6)").dataset.fault.startsWith("min ") && $("#example").value === ""`)
	page.photograph("editor")

	// Submitting goes to the first fault, and the draft outlasts a reload.
	page.control(kb.Enter)
	page.until(`$("#text").value.slice(0, $("#text").selectionStart).split("\n").length === 6`)
	page.reload()
	page.until(`$("#text")?.value === %q`, faulty)

	// A new line keeps the indent, and an example replaces the edits only with leave.
	page.paste("#text", "model:\n  steps: 1")
	page.press(kb.Enter + "x")
	page.choose("#example", "sir")
	page.click("#confirm-no")
	page.until(`$("#text").value === "model:\n  steps: 1\n  x" && $("#example").value === ""`)

	const seed = "9007199254740993" // no JavaScript number holds it
	page.paste("#text", "kind: simulate\nseed: "+seed+"\nparameters: [{name: x, min: 0, max: 1}]\nmodel: {outputs: [{name: y, value: x}]}\npoints: ")
	page.pick("#tableFile", "x\n0.1\n0.2\n0.3\n")
	page.see("#verdict", "up to 3 runs")
	page.until(`!$("[data-fault]")`)
	page.control(kb.Enter)
	page.see("#badge", "succeeded")
	page.click("#again")
	page.until(`$("#text")?.value.startsWith("kind: simulate\nseed: %s\n")`, seed)
	page.see("#verdict", "up to 3 runs")
}

func testProgressAndCancel(t *testing.T, open browser) {
	s := apitest.StartAPI(t, func(*api.Config) {})
	page := openTab(t, open, s, "/#/jobs/"+submit(t, s, endless))
	page.see("#badge", "queued")
	up := s.Database.Down(t)
	page.see("#trouble", "Trying again")
	up()
	s.StartWorker(t, worker.Defaults())
	page.see("#badge", "running")
	page.see("#caption", "Log-determinant")
	page.until(`$("#trouble").textContent === ""`)
	page.photograph("running")

	page.click("#cancel")
	page.click("#confirm-yes")
	page.see("#badge", "cancelled")
	page.see("#files", "design.csv")
}

func testFiltersAndPages(t *testing.T, open browser) {
	s := apitest.StartAPI(t, func(*api.Config) {})
	oldest := submit(t, s, endless)
	for range 21 {
		submit(t, s, tiny)
	}
	page := openTab(t, open, s, "/")
	page.until(`$$("tbody tr").length === 20 && $("#newer").hidden`)
	page.click("#older")
	page.until(`$$("tbody tr").length === 2 && $("#older").hidden`)
	page.click("#newer")
	page.until(`$$("tbody tr").length === 20`)

	// From the heading, the keyboard reaches the second filter and then the job.
	page.press(kb.Tab + kb.Tab + "d")
	page.until(`$$("tbody tr").length === 1 && location.hash === "#/jobs?kind=design"`)
	page.press(kb.Tab + kb.Tab)
	if _, err := s.Client.Cancel(t.Context(), oldest); err != nil {
		t.Fatal(err)
	}
	page.see("tbody", "cancelled")
	page.press(kb.Enter)
	page.see("h1", oldest)

	s.Database.Exec(t, `UPDATE jobs SET state = 'failed', error = $1 WHERE id = $2`, markup, oldest)
	page.reload()
	page.see("#error", markup)
	page.until(`(location.hash = "#/jobs?state=failed")`)
	page.see("tbody", markup)
	page.until(`!$("#injected") && $$("tbody tr").length === 1`)
	page.photograph("jobs")

	page.visit(page.read(`document.querySelector('nav a[href="docs"]').href`))
	page.see("#submitJob", "")
	page.photograph("docs")
}

func submit(t *testing.T, s *apitest.Service, spec string) string {
	t.Helper()
	status, err := s.Client.Submit(t.Context(), []byte(spec), client.SubmitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return status.ID
}
