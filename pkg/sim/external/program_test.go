package external

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// TestMain lets the test binary stand in for a user's program.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "model" {
		model(os.Args[2], os.Args[3:])
		return
	}
	goleak.VerifyTestMain(m)
}

// acts are the choices of the parameter act, which tells the model how to behave.
var acts = []string{"well", "slowly", "chat", "refuse", "nan", "rubbish", "hang", "crash", "flake", "flood", "litter", "babble", "muse", `$(echo) "{x}"; *`}

// model puts out y = 2x. It notes each call in dir, and fails while dir holds a
// file named broken.
func model(dir string, args []string) {
	switch {
	case len(args) == 1: // a child that the model has left behind
		if conn, err := net.Dial("tcp", args[0]); err == nil {
			fmt.Println("connected")
			_, _ = io.Copy(io.Discard, conn)
		}
	case len(args) == 2:
		x, _ := strconv.ParseFloat(args[1], 64)
		act(dir, args[0], x, func(y string) { fmt.Println(y) }, `{"error": "out of range"}`)
	case len(args) == 3:
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var r struct {
				ID         json.RawMessage
				Parameters struct {
					Act []string
					X   []float64
				}
			}
			_ = json.Unmarshal(lines.Bytes(), &r)
			var ys []string
			for i, how := range r.Parameters.Act {
				act(dir, how, r.Parameters.X[i], func(y string) { ys = append(ys, y) }, "")
			}
			fmt.Printf(`{"id": %s, "outputs": {"y": [%s]}}`+"\n", r.ID, strings.Join(ys, ","))
		}
	default:
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var r job.Run
			_ = json.Unmarshal(lines.Bytes(), &r)
			act(dir, r.Parameters["act"].(string), r.Parameters["x"].(float64),
				func(y string) { fmt.Printf(`{"id": %d, "outputs": {"y": %s}}`+"\n", r.ID, y) },
				fmt.Sprintf(`{"id": %d, "error": "out of range"}`, r.ID))
		}
	}
}

func act(dir, how string, x float64, answer func(y string), refusal string) {
	calls, _ := os.OpenFile(filepath.Join(dir, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	fmt.Fprintln(calls, x)
	calls.Close()
	if _, err := os.Stat(filepath.Join(dir, "broken")); err == nil {
		how = "crash"
	}
	if address, err := os.ReadFile(filepath.Join(dir, "address")); err == nil && how != "well" {
		child := exec.Command(os.Args[0], "model", dir, string(address))
		said, _ := child.StdoutPipe()
		child.Stderr = os.Stderr
		_ = child.Start()
		_, _ = said.Read(make([]byte, 1))
	}
	switch how {
	case "slowly":
		time.Sleep(300 * time.Millisecond)
	case "chat":
		fmt.Print("starting {now}\n", `{"level": "warn", "error": "no cache"}`, "\n42\n")
	case "babble":
		fmt.Println("<fish>")
		return
	case "muse":
		fmt.Println("thinking")
		time.Sleep(shortestIdle + 300*time.Millisecond)
	case "flood":
		fmt.Println(strings.Repeat("x", 2*longestAnswer+1))
		fmt.Fprintln(os.Stderr, strings.Repeat("x", 1<<20))
	case "refuse":
		fmt.Println(refusal)
		return
	case "nan":
		answer("NaN")
		return
	case "rubbish":
		answer("<fish>")
		return
	case "hang":
		time.Sleep(time.Hour)
	case "crash", "flake":
		if how == "crash" || os.Mkdir(filepath.Join(dir, fmt.Sprint("flaked", x)), 0o777) == nil {
			fmt.Fprintln(os.Stderr, "Traceback:\nValueError: no licence")
			os.Exit(3)
		}
	default:
		if !strings.Contains(strings.Join(acts, "\n"), how) {
			os.Exit(4)
		}
	}
	answer(fmt.Sprint(2 * x))
}

// bench is a job's folder, with the model to answer it.
type bench struct {
	t        testing.TB
	dir      string
	protocol *Protocol
	style    []string
	options  Options
	progress func(answered int)
}

func newBench(t testing.TB, style ...string) *bench {
	return &bench{t: t, dir: t.TempDir(), style: style, options: Options{Parallel: 1, GiveUpAfter: 4},
		protocol: protocolOf(t, []space.Parameter{{Name: "act", Choices: acts}, within("x")}, sim.Output{Name: "y"})}
}

func inBothStyles(t *testing.T, test func(*testing.T, *bench)) {
	for name, style := range map[string][]string{"resident": nil, "per run": {"{act}", "{x}"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBench(t, style...))
		})
	}
}

func within(name string) space.Parameter {
	return space.Parameter{Name: name, Min: new(0.0), Max: new(100.0)}
}

func protocolOf(t testing.TB, parameters []space.Parameter, outputs ...sim.Output) *Protocol {
	t.Helper()
	p, err := NewProtocol(parameters, &sim.Model{External: true, Outputs: outputs})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// batchOf returns a run for each act, whose x is its row.
func batchOf(names ...string) *sim.Batch {
	batch := &sim.Batch{First: 100, Points: rows.New(len(names), 2), Seeds: make([]int32, len(names))}
	for row, name := range names {
		for i, act := range acts {
			if act == name {
				copy(batch.Points.Row(row), []float64{float64(i), float64(row)})
			}
		}
	}
	return batch
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) write(name, text string) {
	if err := os.WriteFile(b.path(name), []byte(text), 0o666); err != nil {
		b.t.Fatal(err)
	}
}

// calls returns the x of each call that the model has had.
func (b *bench) calls() []string {
	noted, _ := os.ReadFile(b.path("calls"))
	return strings.Fields(string(noted))
}
