//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// gatedModel notes each call. While the file gate exists, it stalls from the
// eleventh call on.
const gatedModel = `echo $1 >> calls
while [ -e gate ] && [ $(wc -l < calls) -gt 10 ]; do sleep 0.05; done
echo $1`

const twentyRuns = "{kind: simulate, points: {sobol: 20}, parameters: [{name: x, min: 0, max: 1}], model: {external: true, outputs: [{name: y}]}}"

// gatedJob is twenty runs of gatedModel, in a folder of their own.
type gatedJob struct{ localRun }

func newGatedJob(t *testing.T) gatedJob {
	j := gatedJob{localRun{t, t.TempDir()}}
	for name, text := range map[string]string{"spec.yaml": twentyRuns, "model.sh": gatedModel, "gate": ""} {
		if err := os.WriteFile(filepath.Join(j.dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return j
}

func (j gatedJob) start(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(j.Context(), "gamut", append(args, "--out", "out", "--", "sh", "model.sh", "{x}")...)
	cmd.Dir, cmd.Stderr = j.dir, new(bytes.Buffer)
	if err := cmd.Start(); err != nil {
		j.Fatal(err)
	}
	return cmd
}

func (j gatedJob) calls() int {
	noted, _ := os.ReadFile(filepath.Join(j.dir, "calls"))
	return bytes.Count(noted, []byte("\n"))
}

func (j gatedJob) until(what string, holds func() bool) {
	j.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			j.Fatalf("waited in vain until %s", what)
		}
	}
}

func (j gatedJob) submit(c *client.Client) string {
	status, err := c.Submit(j.Context(), []byte(twentyRuns), client.SubmitOptions{})
	if err != nil {
		j.Fatal(err)
	}
	return status.ID
}

// untilStalled returns once ten runs have been told, and the eleventh has begun.
func (j gatedJob) untilStalled(c *client.Client, id string) {
	j.until("ten runs were told", func() bool {
		status, _ := c.Job(j.Context(), id)
		return status.Progress.Runs == 10 && j.calls() == 11
	})
}

func (j gatedJob) openGate() {
	if err := os.Remove(filepath.Join(j.dir, "gate")); err != nil {
		j.Fatal(err)
	}
}

// finish waits for cmd, and compares its rows with those of an unbroken job. It
// returns the calls that were counted.
func (j gatedJob) finish(cmd *exec.Cmd, calls int) int {
	j.Helper()
	j.expect(cmd, cmd.Wait(), 0, "")
	unbroken := newGatedJob(j.T)
	unbroken.openGate()
	cmd = unbroken.start("run", "spec.yaml")
	unbroken.expect(cmd, cmd.Wait(), 0, "")
	if got, want := j.read("runs.csv"), unbroken.read("runs.csv"); !bytes.Equal(got, want) || strings.Count(string(got), "\n") != 21 {
		j.Errorf("got the rows\n%s\nwant\n%s", got, want)
	}
	var result struct{ Runs int }
	if err := json.Unmarshal(j.read("result.json"), &result); err != nil || j.calls() != calls || result.Runs < calls {
		j.Errorf("the model had %d calls, and %d were counted; want %d (%v)", j.calls(), result.Runs, calls, err)
	}
	return result.Runs
}

func TestAKilledRunRepeatsOnlyTheCallThatWasCutShort(t *testing.T) {
	t.Parallel()
	j := newGatedJob(t)
	cmd := j.start("run", "spec.yaml")
	j.until("the eleventh call", func() bool { return j.calls() == 11 })
	j.signal(cmd, syscall.SIGKILL)
	_ = cmd.Wait()
	j.openGate()
	if counted := j.finish(j.start("run", "spec.yaml"), 21); counted != 21 {
		t.Errorf("counted %d calls", counted)
	}
}

func TestAStoppedDriverLosesNoToldRun(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	// A driver that is interrupted hands its runs back, however long their lease.
	for signal, lease := range map[syscall.Signal]string{syscall.SIGKILL: "2s", syscall.SIGINT: "1h"} {
		j := newGatedJob(t)
		id := j.submit(s.Client)
		cmd := j.start("drive", id, "--url", s.URL, "--lease", lease)
		j.untilStalled(s.Client, id)
		j.signal(cmd, signal)
		_ = cmd.Wait()
		j.openGate()
		if counted := j.finish(j.start("drive", id, "--url", s.URL), 21); signal == syscall.SIGINT && counted != 21 {
			t.Errorf("counted %d calls", counted)
		}
	}
}

func TestADriverKeepsALongRunFromOthers(t *testing.T) {
	t.Parallel()
	s, j := apitest.Start(t), newGatedJob(t)
	id := j.submit(s.Client)
	cmd := j.start("drive", id, "--url", s.URL, "--lease", "2s")
	j.untilStalled(s.Client, id)
	time.Sleep(3 * time.Second)
	offer, err := s.Client.Ask(t.Context(), id, job.Ask{Count: 20, Client: "other"}, 0)
	for _, run := range offer.Runs {
		if run.ID <= 10 {
			t.Errorf("run %d was offered again", run.ID)
		}
	}
	if _, released := s.Client.Release(t.Context(), id, "other", nil); err != nil || released != nil {
		t.Fatal(err, released)
	}
	// Its program ends with the job, though the gate is still shut.
	if _, err := s.Client.Cancel(t.Context(), id); err != nil {
		t.Fatal(err)
	}
	j.expect(cmd, cmd.Wait(), exitCancelled, "best result")
}

func TestAKilledServerLosesNoToldRun(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	database, url := pgtest.New(t), fmt.Sprint("http://", listener.Addr())
	serve := func() *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "gamut", "serve", "--listen", listener.Addr().String())
		cmd.Env = append(os.Environ(), "DATABASE_URL="+database.URL)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		return cmd
	}
	server, c, j := serve(), client.New(url, ""), newGatedJob(t)
	c.Patience = time.Minute
	id := j.submit(c)
	cmd := j.start("drive", id, "--url", url)
	j.untilStalled(c, id)
	j.signal(server, syscall.SIGKILL)
	_ = server.Wait()
	j.openGate()
	serve()
	if counted := j.finish(cmd, 20); counted != 20 {
		t.Errorf("counted %d calls", counted)
	}
}

func TestAnEditedModelNeverGivesTheOldResult(t *testing.T) {
	j := newGatedJob(t)
	run := func(script string, flags ...string) string {
		t.Helper()
		if err := os.WriteFile(filepath.Join(j.dir, "model.sh"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := j.start(append([]string{"run", "spec.yaml"}, flags...)...)
		return fmt.Sprint(cmd.Wait(), " ", cmd.Stderr)
	}
	const model, refusal = "echo $1 >> calls; echo $1", "model.sh changed after the job's first run"
	const editing = model + "; [ $(wc -l < calls) = 5 ] && echo >> model.sh; true"
	for i, c := range []struct {
		script, want string
		flags        []string
		calls        int
	}{
		{"exit 1", "failed on all", nil, 0},
		{editing, refusal, nil, 5},
		{model, refusal, nil, 5},
		{model, "<nil>", []string{"--ignore-changes", "model.sh"}, 21},
		{model, "already finished", nil, 21},
		{model + "0", refusal, nil, 21},
		{model, "already finished", nil, 21},
	} {
		if got := run(c.script, c.flags...); !strings.Contains(got, c.want) || j.calls() != c.calls {
			t.Fatalf("step %d: got %s after %d calls, want %s after %d", i, got, j.calls(), c.want, c.calls)
		}
	}
}

func TestAMistypedFolderCallsNoService(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the service was called") }))
	defer service.Close()
	cmd := exec.CommandContext(t.Context(), "gamut", "predict", "emulatr", "points.csv")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "GAMUT_URL="+service.URL)
	if said, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(said), "no folder emulatr") {
		t.Errorf("got %v: %s", err, said)
	}
}
