package api_test

import (
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

func asIs(*api.Config) {}

func TestAnOpenServiceAnswersOnlyThisMachine(t *testing.T) {
	s := apitest.StartAPI(t, asIs)
	for host, status := range map[string]int{
		"localhost:1": 200, "LOCALHOST": 200, "[::1]:1": 200, "127.0.0.1": 200,
		"other.example": 403, "localhost.example": 403, "127.0.0.1.example:1": 403,
	} {
		ask(t, s, "GET /v1/jobs", "", "Host", host).want(t, status, "")
		ask(t, s, "GET /metrics", "", "Host", host).want(t, status, "")
		ask(t, s, "GET /healthz", "", "Host", host).want(t, 200, "")
	}
	for _, header := range []string{"Forwarded", "X-Forwarded-For", "x-forwarded-proto", "X-Real-IP", "Via"} {
		ask(t, s, "GET /v1/jobs", "", header, "192.0.2.1").want(t, 403, "through a proxy")
		ask(t, s, "GET /readyz", "", header, "192.0.2.1").want(t, 200, "")
	}
	ask(t, s, "GET /v1/jobs", "", "Referer", "https://lab.example/", "Sec-Fetch-Site", "same-origin").want(t, 403, "through a proxy")
	ask(t, s, "GET /v1/jobs", "", "Referer", "https://lab.example/", "Sec-Fetch-Site", "cross-site").want(t, 200, "")
	ask(t, s, "POST /v1/jobs", smallDesign, "Sec-Fetch-Site", "cross-site").want(t, 403, "another site")
	ask(t, s, "POST /v1/jobs", smallDesign, "Origin", "http://other.example").want(t, 403, "another site")
	ask(t, s, "POST /v1/jobs", smallDesign, "Origin", s.URL).want(t, 202, "")

	// The first token closes it, and revoking that does not open it again.
	bearer := "Bearer " + s.Token(t, "local")
	eventually(t, "a token is needed", func() bool { return ask(t, s, "GET /v1/jobs", "").status == 401 })
	ask(t, s, "GET /v1/jobs", "", "Authorization", bearer, "Host", "behind.a.proxy.example", "Via", "1.1 proxy").want(t, 200, "queued")
	ask(t, s, "GET /metrics", "").want(t, 404, "--metrics-listen")
	if err := s.Store.RevokeToken(t.Context(), testkit.Must(s.Store.Tokens(t.Context()))[0].ID); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the token ends", func() bool { return ask(t, s, "GET /v1/jobs", "", "Authorization", bearer).status == 401 })
	ask(t, s, "GET /v1/jobs", "").want(t, 401, "token")
}

func TestOwnersSeeOnlyTheirOwn(t *testing.T) {
	s := apitest.StartAPI(t, func(c *api.Config) { c.Loopback = false })
	s.StartWorker(t, worker.Defaults())
	ask(t, s, "GET /v1/jobs", "").want(t, 401, "gamut token create")
	ask(t, s, "GET /readyz", "").want(t, 200, "ok")
	ann, bob := client.New(s.URL, s.Token(t, "ann")), "Bearer "+s.Token(t, "bob")
	dataset := testkit.Must(ann.Upload(t.Context(), []byte("a\n0\n1\n2\n"))).ID
	fromDataset := designOn("table: {dataset: '" + dataset + "'}, columns: [a]")
	id := submit(t, ann, fromDataset)
	if status := testkit.Must(ann.Wait(t.Context(), id)); status.State != job.Succeeded {
		t.Fatal(status.Error)
	}

	for _, request := range []string{
		"GET /v1/jobs/ID", "GET /v1/jobs/ID?wait=1s", "GET /v1/jobs/ID/events", "GET /v1/jobs/ID/spec", "GET /v1/jobs/ID/result",
		"GET /v1/jobs/ID/files", "GET /v1/jobs/ID/files/design.csv", "GET /v1/jobs/ID/files/report.html",
		"POST /v1/jobs/ID/sample", "POST /v1/jobs/ID/density",
		"POST /v1/jobs/ID/predict", "POST /v1/jobs/ID/cancel", "DELETE /v1/jobs/ID",
		"GET /v1/datasets/" + dataset, "DELETE /v1/datasets/" + dataset,
	} {
		request = strings.Replace(request, "ID", id, 1)
		ask(t, s, request, "n: 1", "Authorization", bob).want(t, 404, "you have no")
		ask(t, s, request, "n: 1", "Authorization", "Bearer wrong").want(t, 401, "unknown")
	}
	ask(t, s, "GET /v1/jobs", "", "Authorization", bob).want(t, 200, `{"jobs":[]}`)
	ask(t, s, "GET /v1/datasets", "", "Authorization", bob).want(t, 200, `{"datasets":[]}`)
	ask(t, s, "POST /v1/jobs", fromDataset, "Authorization", bob).want(t, 422, "you have no dataset")
	ask(t, s, "POST /v1/jobs", designOn("job: "+id), "Authorization", bob).want(t, 422, "you have no job")
	testkit.Must(ann.File(t.Context(), id, "design.csv"))
}
