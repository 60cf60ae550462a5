package api_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
)

func simulation(value, points string) string {
	return "{kind: simulate, model: {outputs: [{name: y, value: '" + value + "'}]}, points: {lhs: " + points + "}, " + unitSquare + "}"
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	return testkit.Must(&packed, errors.Join(err, w.Close())).String()
}

func TestARefusalNamesItsLimit(t *testing.T) {
	s := apitest.StartAPI(t, func(c *api.Config) {
		c.Limits = api.Limits{Body: 1000, Table: 2000, Nesting: 3, Runs: 100, Samples: 10, JobMemory: 1 << 30, Queued: 2}
	})
	ask(t, s, "POST /v1/jobs", smallDesign+strings.Repeat(" ", 1000)).want(t, 413, "max-body")
	ask(t, s, "POST /v1/datasets", strings.Repeat("1\n", 1001)).want(t, 413, "max-table")
	ask(t, s, "POST /v1/datasets", gzipped(strings.Repeat("1\n", 1001))).want(t, 413, "max-table")
	ask(t, s, "POST /v1/datasets", gzipped(strings.Repeat("1\n", 1000))).want(t, 201, "")
	ask(t, s, "POST /v1/jobs", simulation("((((a))))", "2")).want(t, 422, "max-nesting")
	ask(t, s, "POST /v1/jobs", simulation("a", "101")).want(t, 422, "max-runs")
	ask(t, s, "POST /v1/jobs", simulation("a", "9000000")).want(t, 422, "max-job-memory")
	ask(t, s, "POST /v1/jobs", "{kind: explore, model: {builtin: sir}, samples: 1000}").want(t, 422, "max-samples")
	id := submit(t, s.Client, simulation("(((a))) + (b)", "100"))
	ask(t, s, "POST /v1/jobs/"+id+"/sample", "n: 11").want(t, 422, "max-samples")
	submit(t, s.Client, smallDesign)
	ask(t, s, "POST /v1/jobs", smallDesign).want(t, 429, "max-queued")
	ask(t, s, "POST /v1/jobs", smallDesign, "Authorization", "Bearer "+s.Token(t, "another")).want(t, 202, "")

	// A body of unknown length is cut off at the limit.
	chunked := io.MultiReader(strings.NewReader(strings.Repeat("#", 1001)))
	req := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/check", chunked))
	req.Header.Set("Authorization", "Bearer "+s.Token(t, "local"))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a chunked body got %s", resp.Status)
	}
}

// Each of these specs is within the default body, and would take gigabytes if it
// were read before it was measured. What is allocated stands for the time too.
func TestOversizedSpecsAreRefusedInLittleMemory(t *testing.T) {
	const mostAllocated = 100 << 20
	s := apitest.StartAPI(t, asIs)
	numbered := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	const many = 3 << 20
	for _, c := range []struct{ name, spec, refusal string }{
		{"values", "constraints: [" + strings.Repeat("1,", many) + "]", "500000 values"},
		{"items", strings.Repeat("-\n", many), "500000 values"},
		{"JSON", `["\ud83d\ude00"` + strings.Repeat(",1", many) + "]", "500000 values"},
		{"depth", strings.Repeat("[", 400_000), "depth"},
		{"keys", "kind: design\nderivatives: [{" + numbered("k%d,", 50_000) + "}]", "a list of inputs"},
		{"brackets", simulation(strings.Repeat("(", 9000)+"a"+strings.Repeat(")", 9000), "2"), "nested more than"},
		{"formulas", "{kind: design, constraints: [" + numbered(strings.Repeat("a+", 5000)+"a<%d,", 200) + "]}", "bytes of formulas"},
		{"points", simulation("a", "2000000000"), "limit"},
		{"grid", "{kind: design, size: 5, candidates: {grid: 100000}, " + unitSquare + "}", "limit"},
		{"agents", "{kind: explore, model: {builtin: sir, agents: {network: {small_world: {nodes: 1e9, neighbours: 10}}}}}", "nodes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			ask(t, s, "POST /v1/jobs", c.spec).want(t, 422, c.refusal)
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > mostAllocated {
				t.Errorf("the refusal allocated %d MiB", allocated>>20)
			}
		})
	}
}
