package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/job"
)

func startIdle(t *testing.T) *apitest.Service { return apitest.StartAPI(t, func(*api.Config) {}) }

func testTextsAreKept(t *testing.T, open browser) {
	s := startIdle(t)
	const copied = "# Four lines.\nkind: explore\nmodel: {builtin: seir}\nseed: 7\n"
	id := submit(t, s, copied)
	page := openTab(t, open, s, "/#/new")
	kept := func(condition string, args ...any) {
		t.Helper()
		page.until(condition, args...)
		page.reload()
		page.until(condition, args...)
		page.click(`nav a[href="#/jobs"]`)
		page.see("tbody", id)
		page.until(`(history.back(), true)`)
		page.until(condition, args...)
	}
	page.choose("#example", "sensitivity")
	kept(`$("#text")?.value.includes("kind: sensitivity") && $("#example").value === "sensitivity"`)
	page.pick("#specFile", tiny)
	kept(`$("#text")?.value === %q`, tiny)
	page.visit(s.URL + "/#/jobs/" + id)
	page.click("#again")
	kept(`$("#text")?.value === %q`, copied)

	// The first release kept a draft as plain text.
	page.until(`(sessionStorage.clear(), sessionStorage.setItem("gamut-draft", "kind: design"), true)`)
	page.reload()
	page.until(`$("#text")?.value === "kind: design"`)

	page.paste("#text", "kind: simulate\nmodel:\n  outputs:\n"+strings.Repeat("    - {name: y, value: 1}\n", 9)+"   - {name: z, value: 1}\nseed: 1\n")
	page.see("#faults", "Line 13")
}

func testOutage(t *testing.T, open browser) {
	s := startIdle(t)
	page := openTab(t, open, s, "/#/new")
	page.see("#verdict", "Ready")
	page.paste("#text", tiny)
	page.click(`nav a[href="#/jobs"]`)
	page.see("#empty", "No jobs")

	page.until(`(window.reach = fetch.bind(window), window.fetch = () => Promise.reject(new window.TypeError()))`)
	page.click(`nav a[href="#/new"]`)
	page.see("#trouble", "cannot be reached")
	page.until(`$("#text")?.value === %q`, tiny)
	page.until(`(window.fetch = window.reach)`)
	page.see("#verdict", "up to 2 runs")
	page.until(`$("#trouble").textContent === "" && $("#example").length > 1 && $("#text").value === %q`, tiny)

	// The job is made, and the reply lost.
	page.until(`(window.fetch = (...request) => window.reach(...request).then(() => Promise.reject(new window.TypeError())))`)
	page.click("#submit")
	page.see("#trouble", "Press Submit again")
	page.reload()
	page.see("#verdict", "Ready")
	for want := 1; want <= 2; want++ { // once it is known to have gone, the same text is a new job
		page.click("#submit")
		page.see("#badge", "queued")
		if got := testkit.Must(s.Client.Jobs(t.Context(), job.Filter{})).Jobs; len(got) != want {
			t.Errorf("there are %d jobs, want %d", len(got), want)
		}
		page.click(`nav a[href="#/new"]`)
	}
}

func testInsertingTables(t *testing.T, open browser) {
	page := openTab(t, open, startIdle(t), "/#/new")
	page.choose("#example", "emulate-gradients")
	page.until(`$("#text").value.includes("csv: |")`)
	example := page.read(`document.querySelector("#text").value`)
	const table = "a,b,y\n0,0,1\n1,0,2\n0,1,3\n1,1,5\n0.5,0.5,3\n"
	page.pick("#tableFile", table)
	page.until(`/\ndata:\n  dataset: "\w+"\n$/.test($("#text").value)`)
	page.control("z")
	page.until(`$("#text").value === %q`, example)

	const head = "kind: emulate\ninputs: [a, b]\n"
	for _, rest := range []string{"", "data: {file: runs.csv}\nseed: 2\n"} {
		page.paste("#text", head+rest)
		page.see("#faults", "press “Insert a table…”")
		page.pick("#tableFile", table)
		page.see("#verdict", "Ready")
	}
}

func (p tab) signIn(token string) {
	p.Helper()
	p.paste("#token", token)
	p.press(kb.Enter)
}

func testOwners(t *testing.T, open browser) {
	s := startIdle(t)
	submit(t, s, tiny)
	ada, bob := s.Token(t, "ada"), s.Token(t, "bob")
	s.Database.Exec(t, `SELECT pg_sleep(1)`) // the service takes that long to notice its first token
	page := openTab(t, open, s, "/")
	page.signIn(ada)
	page.see("#owner", "ada")
	page.see("#earlier", "gamut token create local")

	// A token that stops working leaves the draft to its owner, and to no other.
	const secret = "# ada's idea"
	page.click(`nav a[href="#/new"]`)
	page.see("#verdict", "Ready")
	page.paste("#text", secret)
	for _, next := range []string{ada, bob} {
		page.until(`(sessionStorage.setItem("gamut-token", "revoked"), true)`)
		page.reload()
		page.signIn(next)
		page.until(`$("#text")?.value && ($("#text").value === %q) === %t`, secret, next == ada)
	}
	page.see("#owner", "bob")

	other := openTab(t, open, s, "/")
	other.signIn(bob)
	other.click("#sign-out")
	page.until(`!$("#text") && !JSON.stringify({...sessionStorage}).match(/token|draft/)`)
}
