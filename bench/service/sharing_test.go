//go:build unix

package service

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/api/apitest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

func onlyIfLong(t *testing.T) {
	testkit.Study(t)
}

// sharedSpecs have runs that are slow enough to share: one with every kind of
// answer, and one whose batches each follow from the last.
var sharedSpecs = []string{
	`{kind: simulate, points: {lhs: 200}, derivatives: true, model: {builtin: voter, steps: 100, agents: {network: {complete: {nodes: 5000}}}}}`,
	`{kind: explore, budget: {runs: 600}, samples: 100, model: {builtin: voter, steps: 100, agents: {network: {complete: {nodes: 10000}}}}}`,
}

func TestASharedJobHasTheFilesOfOneMachineThroughKills(t *testing.T) {
	onlyIfLong(t)
	c := newCluster(t, 2*time.Second)
	database := c.connect()
	for _, spec := range sharedSpecs {
		status := testkit.Must(c.client.Submit(t.Context(), []byte(spec), client.SubmitOptions{}))
		for _, offset := range []int{1, 2, 0} { // each helper, and then the job's own worker
			await(t, "a helper holds runs", func() (held bool) {
				c.check(database.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM runs WHERE job_id = $1 AND lease_until > now())`, status.ID).Scan(&held))
				return held
			})
			c.kill((c.workerOf(status.ID) + offset) % len(c.workers))
		}
		c.verify(status.ID, spec)
	}
}

const slurmConfig = `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=%[2]d
SlurmdPort=%[3]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=%[1]s/munge.socket
SlurmUser=root
StateSaveLocation=%[1]s
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
ProctrackType=proctrack/pgid
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
`

// startSlurm runs a cluster of this one machine, which its commands find by a variable.
func startSlurm(t *testing.T) {
	if testkit.Must(user.Current()).Uid != "0" {
		t.Skip("Slurm's daemons need root")
	}
	dir := publicFolder(t)
	config := filepath.Join(dir, "slurm.conf")
	write(t, config, fmt.Sprintf(slurmConfig, dir, freePort(t), freePort(t)))
	t.Setenv("SLURM_CONF", config)
	testkit.Check(t, os.WriteFile(dir+"/munge.key", []byte(strings.Repeat("a key for one test ", 4)), 0o600))
	daemon(t, "munged", "--foreground", "--force", "--socket", dir+"/munge.socket", "--key-file", dir+"/munge.key", "--pid-file", dir+"/munge.pid", "--seed-file", dir+"/munge.seed")
	await(t, "munge listens", func() bool { _, err := os.Stat(dir + "/munge.socket"); return err == nil })
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D", "-N", "localhost")
}

func TestSlurmDrivesAJob(t *testing.T) {
	onlyIfLong(t)
	startSlurm(t)
	api := serve(t, "")
	c, dir := client.New(api.url, ""), t.TempDir()
	t.Setenv("GAMUT_URL", api.url)
	t.Setenv("PATH", filepath.Dir(binary)+":"+os.Getenv("PATH"))
	sbatch := func(spec string, args ...string) (printed string) {
		status := testkit.Must(c.Submit(t.Context(), []byte(spec), client.SubmitOptions{}))
		script := testkit.Must(filepath.Abs("../../deploy/slurm/drive.sbatch"))
		cmd := exec.CommandContext(t.Context(), apitest.Program(t, "sbatch"),
			append([]string{"--wait", "--array=1-2", "--open-mode=append", "--output", status.ID, script, status.ID}, args...)...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		log, _ := os.ReadFile(filepath.Join(dir, status.ID))
		if status = testkit.Must(c.Job(t.Context(), status.ID)); err != nil || status.State != job.Succeeded {
			t.Fatalf("the job is %s: %v\n%s%s", status.State, err, output, log)
		}
		return string(log)
	}
	sbatch(`{kind: simulate, points: {lhs: 50}, `+square+`, model: {external: true, outputs: [{name: y}]}}`, "--", "echo", "{a}")
	if log := sbatch(fmt.Sprintf(slowSpec, 400)); strings.Count(log, "This machine made") != 2 || strings.Count(log, "made 0 ") == 2 {
		t.Errorf("the drivers did not help:\n%s", log)
	}
}
