package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const (
	unitSquare  = "parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]"
	smallDesign = "{kind: design, size: 3, candidates: {grid: 4}, " + unitSquare + "}"
	// endlessDesign improves until it is stopped.
	endlessDesign = "{kind: design, size: 20, criterion: entropy, method: exchange, budget: {seconds: 600}, candidates: {sobol: 300}, " + unitSquare + "}"
)

func submit(t *testing.T, c *client.Client, spec string) string {
	t.Helper()
	return testkit.Must(c.Submit(t.Context(), []byte(spec), client.SubmitOptions{})).ID
}

// answer is what a plain HTTP request got.
type answer struct {
	status int
	header http.Header
	body   string
}

// ask makes a request such as "GET /v1/jobs". headers holds names and values.
func ask(t *testing.T, s *apitest.Service, request, body string, headers ...string) answer {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req := testkit.Must(http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return answer{resp.StatusCode, resp.Header, string(testkit.Must(io.ReadAll(resp.Body)))}
}

func (a answer) want(t *testing.T, status int, text string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		t.Errorf("got %d %.500s\nwant %d and %q", a.status, a.body, status, text)
	}
	if contentType := a.header.Get("Content-Type"); a.status >= 400 && contentType != "application/problem+json" {
		t.Errorf("a refusal has the type %q", contentType)
	}
}

func TestFilesAreThoseOfTheEngine(t *testing.T) {
	s := apitest.Start(t)
	// The labels hold what SQL and JSON treat specially.
	const spec = `{kind: simulate, points: {lhs: 8}, model: {outputs: [{name: y, value: β}]},
parameters: [{name: β, min: 0, max: 1}, {name: c, choices: ["\\u0000", "<😀>", "'; --"]}]}`
	id := s.Run(t, spec)
	want := testkit.Must(engine.Run(t.Context(), []byte(spec), engine.Inputs{}, engine.Env{}))
	listed := testkit.Must(s.Client.FileList(t.Context(), id))
	for name, data := range want.Files {
		got := testkit.Must(s.Client.File(t.Context(), id, name))
		if !bytes.Equal(got, data) || !slices.Contains(listed, job.File{Name: name, Bytes: int64(len(data))}) {
			t.Errorf("%s differs, or is not among %v:\n%s", name, listed, got)
		}
	}
	ask(t, s, "GET /v1/jobs/"+id+"/result", "").want(t, 200, string(want.Files[job.ResultFile]))
	for _, name := range testkit.Must(engine.Report(want.File)).Names() {
		if !slices.Contains(listed, job.File{Name: name}) {
			t.Errorf("%s is not among %v", name, listed)
		}
	}
	page := ask(t, s, "GET /v1/jobs/"+id+"/files/"+report.PageFile, "")
	page.want(t, 200, string(testkit.Must(testkit.Must(engine.Report(want.File)).Draw(report.PageFile))))
	if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") || page.header.Get("Content-Security-Policy") == "" {
		t.Errorf("the report comes with %v", page.header)
	}
	ask(t, s, "GET /v1/jobs/"+id+"/spec", "").want(t, 200, `"seed":1`)
	ask(t, s, "GET /v1/jobs/"+id+"/files/%00%ff", "").want(t, 404, "runs.csv")
	ask(t, s, "POST /v1/jobs/"+id+"/cancel", "").want(t, 200, `"succeeded"`)
	ask(t, s, "DELETE /v1/jobs/"+id, "").want(t, 204, "")
	ask(t, s, "GET /v1/jobs/"+id+"/result", "").want(t, 404, id)
}

func TestBadRequestsAreExplained(t *testing.T) {
	s := apitest.StartAPI(t, asIs)
	_, err := s.Client.Submit(t.Context(), []byte("{kind: design, sise: 2, parameters: [{name: a, min: 2, max: 1}]}"), client.SubmitOptions{})
	if faults, _ := errors.AsType[fault.List](err); len(faults) < 2 || faults[0].Field != "sise" || client.Status(err) != 422 {
		t.Errorf("got %v", err)
	}
	queued := submit(t, s.Client, smallDesign)
	for _, c := range []struct {
		request, body string
		status        int
		text          string
	}{
		{"POST /v1/jobs", "", 422, "empty"},
		{"POST /v1/jobs", "kind: \xff\x00", 422, ""},
		{"POST /v1/jobs", strings.Repeat("[", 100_000), 422, "depth"},
		{"POST /v1/jobs", "{kind: emulate, inputs: [a], outputs: [y], data: {file: runs.csv}}", 422, "reads no files"},
		{"POST /v1/jobs", `{kind: emulate, inputs: [a], outputs: [y], data: {dataset: "\0"}}`, 422, "data.dataset"},
		{"POST /v1/jobs", `{kind: design, size: 1, candidates: {job: ` + queued + `}}`, 422, "is queued"},
		{"POST /v1/jobs?priority=urgent", smallDesign, 422, "priority"},
		{"POST /v1/datasets", "", 422, "empty"},
		{"GET /v1/jobs?stat=queued", "", 422, `did you mean \"state\"`},
		{"GET /v1/jobs?state=queued,done&limit=0&since=today", "", 422, "and 2 more"},
		{"GET /v1/jobs?cursor=%00", "", 422, "cursor"},
		{"GET /v1/jobs?state=%zz", "", 400, "query"},
		{"GET /v1/jobs/%00%ff", "", 404, "no job"},
		{"GET /v1/jobs/none/events", "", 404, "no job"},
		{"GET /v1/jobs/" + queued + "?wait=30", "", 422, "such as 30s"},
		{"GET /v1/jobs/" + queued + "?wait=1ms", "", 200, `"queued"`},
		{"GET /v1/jobs/" + queued + "/result", "", 409, "is queued"},
		{"DELETE /v1/datasets/%00", "", 404, "no dataset"},
		{"PUT /v1/jobs", "", 405, "GET or POST"},
		{"GET /v2", "", 404, "/openapi.yaml"},
		{"POST /v1/jobs/" + queued + "/cancel", "", 200, `"cancelled"`},
	} {
		t.Run(c.request, func(t *testing.T) { ask(t, s, c.request, c.body).want(t, c.status, c.text) })
	}
	if page := testkit.Must(s.Client.Jobs(t.Context(), job.Filter{})); len(page.Jobs) != 1 {
		t.Errorf("refusals left %d jobs", len(page.Jobs))
	}
}

func TestARepeatedKeyGivesTheSameJob(t *testing.T) {
	s := apitest.StartAPI(t, asIs)
	first := testkit.Must(s.Client.Submit(t.Context(), []byte(smallDesign), client.SubmitOptions{Key: "once"}))
	ask(t, s, "POST /v1/jobs", smallDesign, "Idempotency-Key", "once").want(t, 202, first.ID)
	ask(t, s, "POST /v1/jobs", endlessDesign, "Idempotency-Key", "once").want(t, 422, "Idempotency-Key")
}

func TestCancelKeepsTheBestSoFar(t *testing.T) {
	s := apitest.Start(t)
	id := submit(t, s.Client, endlessDesign)
	series := fmt.Sprintf(`gamut_job_logdet{job_id=%q,kind="design"}`, id)
	var seen *float64
	last := testkit.Must(s.Client.Follow(t.Context(), id, func(status job.Status) {
		if seen == nil && status.Progress.LogDet != nil {
			seen = status.Progress.LogDet
			ask(t, s, "GET /metrics", "").want(t, 200, series)
			testkit.Must(s.Client.Cancel(t.Context(), id))
		}
	}))
	result := testkit.Must(kinds.All.Result(s.Client.Files(t.Context(), id))).(*job.DesignResult)
	if last.State != job.Cancelled || result.Stopped != driver.Cancelled || len(result.Indices) != 20 {
		t.Errorf("the job is %s, with the result %+v", last.State, result)
	}
	eventually(t, "the job's series go", func() bool {
		text := ask(t, s, "GET /metrics", "").body
		return !strings.Contains(text, series) && strings.Contains(text, `gamut_jobs_finished_total{kind="design",outcome="cancelled"} 1`)
	})
}

func TestTheServiceRecoversFromAnOutage(t *testing.T) {
	s := apitest.Start(t)
	id := s.Run(t, smallDesign)
	dataset := testkit.Must(s.Client.Upload(t.Context(), []byte("a\n0\n1\n")))
	ask(t, s, "GET /readyz", "").want(t, 200, "ok")
	up := s.Database.Down(t)
	for _, request := range []string{"GET /readyz", "GET /v1/jobs", "GET /v1/jobs/" + id + "/result", "POST /v1/jobs", "POST /v1/datasets"} {
		got := ask(t, s, request, designOn("table: {dataset: '"+dataset.ID+"'}, columns: [a]"))
		if got.want(t, 503, "database"); got.header.Get("Retry-After") == "" {
			t.Errorf("%s does not say when to retry", request)
		}
	}
	ask(t, s, "GET /healthz", "").want(t, 200, "ok")
	ask(t, s, "GET /metrics", "").want(t, 200, "gamut_database_up 0")
	up()
	s.Client.Patience = time.Minute
	s.Run(t, smallDesign)
}

func designOn(candidates string) string {
	return "{kind: design, size: 2, candidates: {" + candidates + "}}"
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("never: %s", what)
		}
	}
}
