package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
)

func TestAJobsSeriesComeAndGo(t *testing.T) {
	m := New(func(context.Context) ([]Backlog, error) {
		return []Backlog{{State: job.Queued, Queue: "long", Jobs: 3, Oldest: time.Minute}}, nil
	})
	scrape := func() string {
		answer := httptest.NewRecorder()
		m.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		return answer.Body.String()
	}
	m.Request(http.MethodGet, "/v1/jobs", http.StatusOK)
	m.Latency(http.MethodGet, "/v1/jobs", time.Millisecond)
	resumed := m.Track("abc", "design", driver.Progress{Runs: 100})
	resumed.Report(driver.Progress{Runs: 130, Entropy: new(1.5), LogDet: new(-2.0), Gap: new(0.25)})
	during := scrape()
	for _, line := range []string{
		`gamut_job_entropy_nats{job_id="abc",kind="design"} 1.5`, `gamut_job_logdet{job_id="abc",kind="design"} -2`,
		`gamut_job_gap{job_id="abc",kind="design"} 0.25`, `gamut_runs_total{kind="design"} 30`,
		`gamut_jobs{lane="long",state="queued"} 3`, `gamut_queue_age_seconds{lane="long"} 60`,
	} {
		if !strings.Contains(during, line+"\n") {
			t.Errorf("%s is missing", line)
		}
	}
	if problems, err := promlint.New(strings.NewReader(during)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("the names break convention: %v %v", problems, err)
	}
	resumed.Close()
	if after := scrape(); strings.Contains(after, "job_id") {
		t.Errorf("an ended job keeps its series:\n%s", after)
	}
}
