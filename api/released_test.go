package api_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// The first release wrote testdata/v1/database.sql.gz, and it is never written
// again. It has a finished job of each kind, two that are queued, and three
// that wait midway for their external model, y = x².
const releasedToken = "gamut_EZ4I6AOU4HU5NKUBZG5WRZ3LED"

func TestADatabaseOfTheFirstReleaseOpensWhole(t *testing.T) {
	ctx, database := t.Context(), pgtest.New(t)
	dump := testkit.Must(os.ReadFile("testdata/v1/database.sql.gz"))
	database.Exec(t, string(testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(dump)))))))
	s := apitest.StartOn(t, database, func(*api.Config) {})
	c := client.New(s.URL, releasedToken)
	jobs, datasets := testkit.Must(c.Jobs(ctx, job.Filter{})).Jobs, testkit.Must(c.Datasets(ctx, "", 0)).Datasets
	if len(jobs) != 10 || len(datasets) != 1 {
		t.Fatalf("%d jobs and %d datasets are left", len(jobs), len(datasets))
	}
	s.StartWorker(t, worker.Defaults())
	for _, status := range jobs {
		if text, spec := testkit.Must(c.Submitted(ctx, status.ID)), testkit.Must(c.Spec(ctx, status.ID)); !bytes.Equal(text, spec) {
			t.Errorf("the text of %s is %s", status.ID, text)
		}
		if status.State == job.Waiting {
			asked := answerSquares(t, c, status.ID)
			if first := slices.Min(asked); first < status.Progress.Runs {
				t.Errorf("the %s job had %d runs, and asked for run %d again", status.Kind, status.Progress.Runs, first)
			}
			runs := testkit.Must(c.File(ctx, status.ID, job.RunsFile))
			if rows := bytes.Count(runs, []byte("\n")) - 1; rows != status.Progress.Runs+len(asked) {
				t.Errorf("the %s job had %d runs and made %d more, but lists %d", status.Kind, status.Progress.Runs, len(asked), rows)
			}
		}
		if ended := testkit.Must(c.Wait(ctx, status.ID)); ended.State != job.Succeeded {
			t.Errorf("the %s %s job is now %s: %s", status.State, status.Kind, ended.State, ended.Error)
		} else if page, err := c.File(ctx, status.ID, report.PageFile); !bytes.Contains(page, []byte("<img")) {
			t.Errorf("the %s %s job has no report: %v", status.State, status.Kind, err)
		}
	}
}

// answerSquares answers a job to its end, and returns the ids that it asked for.
func answerSquares(t *testing.T, c *client.Client, id string) (asked []int) {
	for {
		offer := testkit.Must(c.Ask(t.Context(), id, job.Ask{Count: 1000}, time.Minute))
		if offer.State.Ended() {
			return asked
		}
		var replies []job.Reply
		for _, run := range offer.Runs {
			x := run.Parameters["x"].(float64)
			asked, replies = append(asked, run.ID), append(replies, job.Reply{ID: run.ID, Outputs: map[string]any{"y": x * x}})
		}
		testkit.Must(c.Tell(t.Context(), id, replies))
	}
}

func TestTheSubmittedTextIsKept(t *testing.T) {
	const text = "# Three on a line.\nkind: design\nsize: 3\nparameters: [{name: x, min: 0, max: 1}]\n"
	s := apitest.Start(t)
	id := s.Run(t, text)
	ask(t, s, "GET /v1/jobs/"+id+"/submitted", "").want(t, 200, text)
	ask(t, s, "GET /v1/jobs/"+id+"/spec", "").want(t, 200, `"seed":1`)
}
