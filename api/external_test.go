package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds/simulate"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// externalJob simulates the points x = 0, 1, 2..., so that a run's id is its x.
type externalJob struct {
	*testing.T
	*apitest.Service
	id string
}

func submitExternal(t *testing.T, s *apitest.Service, points int, more string) externalJob {
	t.Helper()
	lines := []string{"x"}
	for x := range points {
		lines = append(lines, fmt.Sprint(x))
	}
	spec := `{kind: simulate, parameters: [{name: x, min: 0, max: 1000}], model: {external: true, outputs: [{name: y}]}, points: {csv: "` + strings.Join(lines, `\n`) + `"}` + more + `}`
	status, err := s.Client.Submit(t.Context(), []byte(spec), client.SubmitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return externalJob{t, s, status.ID}
}

// post checks the status of a request about the job, and that its answer holds want.
func (j externalJob) post(path, body string, status int, want string) {
	j.Helper()
	response, err := http.Post(j.URL+"/v1/jobs/"+j.id+"/"+path, "application/x-www-form-urlencoded", strings.NewReader(body))
	if err != nil {
		j.Fatal(err)
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(text), want) {
		j.Errorf("%s gave %d %s, want %d %s", path, response.StatusCode, text, status, want)
	}
}

// ask waits for runs if any are expected, and checks their ids.
func (j externalJob) ask(name string, count int, want ...int) {
	j.Helper()
	offer, err := j.Client.Ask(j.Context(), j.id, job.Ask{Count: count, Client: name}, time.Duration(min(len(want), 1))*time.Minute)
	var ids []int
	for _, run := range offer.Runs {
		ids = append(ids, run.ID)
	}
	if err != nil || !slices.Equal(ids, want) {
		j.Fatalf("was offered %v, %v; want %v", ids, err, want)
	}
}

// tell answers runs with y = 10x, and returns how many were new.
func (j externalJob) tell(ids ...int) int {
	j.Helper()
	replies := []external.Reply{}
	for _, id := range ids {
		replies = append(replies, external.Reply{ID: id, Outputs: map[string]any{"y": 10 * id}})
	}
	receipt, err := j.Client.Tell(j.Context(), j.id, replies)
	if err != nil {
		j.Error(err)
	}
	return receipt.Stored
}

// end waits for the job, and checks its state, its calls and the y of each row.
func (j externalJob) end(state job.State, calls int, ys string) {
	j.Helper()
	ctx, cancel := context.WithTimeout(j.Context(), time.Minute)
	defer cancel()
	if status, err := j.Client.Wait(ctx, j.id); err != nil || status.State != state {
		j.Fatalf("the job is %s: %s %v", status.State, status.Error, err)
	}
	var result simulate.Result
	text, _ := j.Client.File(ctx, j.id, job.ResultFile)
	_ = json.Unmarshal(text, &result)
	runs, _ := j.Client.File(ctx, j.id, job.RunsFile)
	var got []string
	for line := range strings.Lines(string(runs)) {
		got = append(got, strings.Split(line, ",")[1])
	}
	if result.Runs != calls || ys != "" && strings.Join(got, ",") != "y,"+ys {
		j.Errorf("got %d calls, want %d, and the rows\n%s", result.Runs, calls, runs)
	}
}

func TestAskAndTell(t *testing.T) {
	s := apitest.Start(t)

	t.Run("each run is stored once, in any order", func(t *testing.T) {
		j := submitExternal(t, s, 8, "")
		j.ask("", 4, 0, 1, 2, 3)
		j.ask("", 4, 4, 5, 6, 7)
		j.ask("", 4)
		if stored := j.tell(7, 6, 5, 4, 4); stored != 4 {
			t.Errorf("stored %d", stored)
		}
		j.post("tell", `{"id": 5, "outputs": {"y": -1}}`, http.StatusOK, `"stored":0,"failed":0,"ignored":1`)
		status, _ := s.Client.Job(t.Context(), j.id)
		if p := status.Progress; status.State != job.Waiting || status.Starts != 1 || p.Runs != 4 || p.Fraction != 0.5 {
			t.Errorf("half way, the job is %+v", status)
		}
		j.tell(3, 2, 1, 0)
		j.end(job.Succeeded, 8, "0,10,20,30,40,50,60,70")
		j.post("tell", `{"id": 0, "y": 0}`, http.StatusOK, `"ignored":1`)
		j.post("ask?wait=1m", "", http.StatusOK, `{"runs":[],"state":"succeeded"}`)
	})

	t.Run("in CSV, with derivatives", func(t *testing.T) {
		j := submitExternal(t, s, 3, ", derivatives: true")
		j.post("ask?wait=1m", "{}", http.StatusOK, `"parameters":{"x":0},"derivatives":["x"]}]`)
		j.post("ask?format=csv&count=9", "", http.StatusOK, "id,seed,x\n1,")
		j.post("tell", "id;y;dy/dx;error\r\n0;0,5;7;\r\n1;;;lost\r\n2;NaN;;\r\n", http.StatusOK, `"stored":3,"failed":2`)
		j.end(job.Succeeded, 3, "0.5,,")
		if runs, _ := s.Client.File(t.Context(), j.id, job.RunsFile); !strings.Contains(string(runs), "\n0,0.5,7,") {
			t.Errorf("got %s", runs)
		}
	})

	t.Run("a refusal stores nothing", func(t *testing.T) {
		j := submitExternal(t, s, 3, "")
		j.ask("", 2, 0, 1)
		j.post("tell", "id,y\n0,1\n2,1", http.StatusUnprocessableEntity, "run 2 of this job has not been handed out")
		j.post("tell", "id,y\n0,1\n99,1", http.StatusUnprocessableEntity, "run 99")
		j.post("tell", `{"id":0,"y":1} {"id":1,"z":1}`, http.StatusUnprocessableEntity, "[1]")
		j.post("tell", "", http.StatusUnprocessableEntity, "")
		j.post("ask", `{"count": 2}`, http.StatusUnprocessableEntity, "takes no body")
		j.post("ask?count=0&lease=3d", "", http.StatusUnprocessableEntity, "and 1 more")
		j.post("renew", `{"ids": [0]}`, http.StatusUnprocessableEntity, "must list ids")
		if stored := j.tell(0, 1); stored != 2 {
			t.Errorf("stored %d", stored)
		}
		externalJob{t, s, s.Run(t, smallDesign)}.post("ask", "", http.StatusConflict, "not external")
	})

	t.Run("runs are offered again within the budget", func(t *testing.T) {
		j := submitExternal(t, s, 4, ", budget: {runs: 6}")
		j.ask("ada", 3, 0, 1, 2)
		j.post("renew?client=bob&lease=0s", `{"runs": [0, 1, 2]}`, http.StatusOK, `"runs":[]`)
		j.post("renew?client=ada&lease=0s", `{"runs": [0, 1, 2]}`, http.StatusOK, `"runs":[0,1,2]`)
		j.ask("bob", 2, 3, 0)
		j.post("retry?client=bob", `{"runs": [3, 0]}`, http.StatusOK, `"runs":[3]`)
		j.ask("bob", 9)
		j.tell(1) // late, but wanted
		j.tell(0, 3)
		j.ask("bob", 9) // finds that run 2 cannot be paid for
		j.end(job.Succeeded, 6, "0,10,,30")
	})

	t.Run("runs that are handed back do not count", func(t *testing.T) {
		j := submitExternal(t, s, 3, ", budget: {runs: 4}")
		j.ask("ada", 3, 0, 1, 2)
		j.post("retry?client=ada", `{"runs": [0]}`, http.StatusOK, `"runs":[0]`)
		j.post("release?client=ada", `{"runs": [1]}`, http.StatusOK, `"runs":[0,2]`)
		j.post("release?client=ada", `{"runs": [1]}`, http.StatusOK, `"runs":[]`)
		j.ask("bob", 3, 0, 2)
		j.post("retry?client=bob", `{"runs": [2]}`, http.StatusOK, `"runs":[2]`)
		j.tell(0, 1, 2)
		j.end(job.Succeeded, 4, "0,10,20")
	})

	t.Run("a cancelled job keeps what it was told", func(t *testing.T) {
		j := submitExternal(t, s, 3, "")
		j.ask("", 2, 0, 1)
		j.tell(1)
		j.post("cancel", "", http.StatusOK, "")
		if j.tell(0) != 0 {
			t.Error("an answer was acknowledged after the cancel")
		}
		j.end(job.Cancelled, 2, ",10,")

		j = submitExternal(t, s, 3, "")
		j.ask("", 1, 0)
		j.post("cancel?wait=1m", "", http.StatusOK, `"state":"cancelled"`)
	})

	t.Run("a deleted job is gone", func(t *testing.T) {
		j := submitExternal(t, s, 1, "")
		j.ask("", 1, 0)
		var asking sync.WaitGroup
		asking.Go(func() { j.post("ask?wait=1m", "", http.StatusNotFound, "") })
		if err := s.Client.Delete(t.Context(), j.id); err != nil {
			t.Error(err)
		}
		asking.Wait()
		j.post("tell", "id,y\n0,1", http.StatusNotFound, "")
	})

	t.Run("many clients share a job", func(t *testing.T) {
		j := submitExternal(t, s, 200, "")
		var clients sync.WaitGroup
		for range 6 {
			clients.Go(func() {
				for {
					offer, err := s.Client.Ask(t.Context(), j.id, job.Ask{Count: 7}, time.Minute)
					if err != nil || offer.State.Ended() {
						return
					}
					var ids []int
					for _, run := range offer.Runs {
						ids = append(ids, run.ID)
					}
					if j.tell(ids...) != len(ids) {
						t.Errorf("some of %v went to two clients", ids)
					}
				}
			})
		}
		clients.Wait()
		j.end(job.Succeeded, 200, "")
	})
}

func TestAWaitingJobNeedsNoWorkerAndIsItsOwners(t *testing.T) {
	s := apitest.StartAPI(t, func(c *api.Config) { c.Limits.Table = 100 })
	ada, bob := s.Token(t, "ada"), s.Token(t, "bob")
	s.Client = client.New(s.URL, ada)
	j := submitExternal(t, s, 8, "")
	j.ask("", 8)
	stop := s.StartWorker(t, worker.Defaults())
	j.ask("", 8, 0, 1, 2, 3, 4, 5, 6, 7)
	stop()

	other := client.New(s.URL, bob)
	_, asked := other.Ask(t.Context(), j.id, job.Ask{}, 0)
	_, told := other.Tell(t.Context(), j.id, []external.Reply{{Error: "forged"}})
	_, released := other.Release(t.Context(), j.id, "", nil)
	_, large := s.Client.Tell(t.Context(), j.id, []external.Reply{{Error: strings.Repeat("long", 100)}})
	if got := fmt.Sprint(client.Status(asked), client.Status(told), client.Status(released), client.Status(large)); got != "404 404 404 413" {
		t.Errorf("got the statuses %s", got)
	}

	for id := range 8 {
		j.tell(id)
	}
	s.StartWorker(t, worker.Defaults())
	j.end(job.Succeeded, 8, "0,10,20,30,40,50,60,70")
}
