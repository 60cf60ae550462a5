package external

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// run answers a batch as a new process would.
func (b *bench) run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	command := Command
	if b.options.Batch > 0 {
		command = BatchCommand
	}
	newProgram, err := command(b.protocol, append([]string{os.Args[0], "model", b.dir}, b.style...), io.Discard)
	if err != nil {
		return nil, err
	}
	pool := NewPool(newProgram, b.options)
	defer pool.Close()
	local, err := OpenLocal(b.path("journal"), b.protocol, pool)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	local.Progress = b.progress
	return local.Run(ctx, batch)
}

// expect runs a batch. The listed rows must fail with reasons that hold the
// given text, and all others give 2x.
func (b *bench) expect(batch *sim.Batch, calls int, failures map[int]string) {
	b.t.Helper()
	answers, err := b.run(b.t.Context(), batch)
	if err != nil {
		b.t.Fatal(err)
	}
	if !maps.EqualFunc(answers.Failures, failures, strings.Contains) {
		b.t.Errorf("got the failures %v, want %v", answers.Failures, failures)
	}
	for row, y := range answers.Outputs.Data {
		if _, fails := failures[row]; fails == numeric.Finite(y) || !fails && y != 2*batch.Points.At(row, 1) {
			b.t.Errorf("run %d gave %v", row, y)
		}
	}
	if answers.Calls != calls {
		b.t.Errorf("counted %d calls, want %d", answers.Calls, calls)
	}
}

func TestARunThatGoesWrongFailsAlone(t *testing.T) {
	inBothStyles(t, func(t *testing.T, b *bench) {
		b.expect(batchOf("crash", "chat", "nan", "well", "rubbish", "flake", "refuse", "flood", acts[len(acts)-1]), 11, map[int]string{
			0: "exit status 3: ValueError: no licence", 2: "y is not a finite number", 4: "<fish>", 6: "out of range",
		})
		if calls := b.calls(); strings.Join(calls, "") != "00123455678" {
			t.Errorf("the calls were %v; only crashes are tried twice", calls)
		}
	})
}

func TestRubbishIsToldFromALogWithNoTimeLimit(t *testing.T) {
	t.Parallel()
	newBench(t).expect(batchOf("well", "babble", "muse", "well"), 4, map[int]string{1: `its last line is "<fish>"`})
}

func TestAProcessGroupEndsWithItsRun(t *testing.T) {
	inBothStyles(t, func(t *testing.T, b *bench) {
		// Each bad run leaves a child that holds a connection for as long as it lives.
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		b.write("address", listener.Addr().String())
		b.options.Timeout = 3 * time.Second
		batch := batchOf("hang", "well", "crash", "nan", "rubbish", "litter")
		batch.MaxCalls = 6
		b.expect(batch, 6, map[int]string{0: "no answer within 3s", 2: "exit status 3", 3: "finite", 4: "fish"})
		for range 5 {
			conn, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
			if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Error("a child outlived its run")
			}
			conn.Close()
		}
	})
}

func TestRetriesStayWithinTheBudget(t *testing.T) {
	b := newBench(t)
	batch := batchOf("well", "flake", "flake", "well", "flake")
	batch.MaxCalls = 6
	b.expect(batch, 6, map[int]string{2: "no licence", 4: "no licence"})
	if calls := b.calls(); len(calls) != 6 {
		t.Errorf("the calls were %v", calls)
	}
}

func TestABrokenProgramStopsTheJobAndSpendsNothing(t *testing.T) {
	inBothStyles(t, func(t *testing.T, b *bench) {
		for _, size := range []int{2, 20} {
			b.write("broken", "")
			batch := batchOf(slices.Repeat([]string{"well"}, size)...)
			batch.MaxCalls = size
			before := len(b.calls())
			_, err := b.run(t.Context(), batch)
			if _, broken := errors.AsType[*BrokenError](err); !broken || !strings.Contains(err.Error(), "Traceback:") || len(b.calls())-before > 4 {
				t.Fatalf("after %d calls: %v", len(b.calls())-before, err)
			}
			os.Remove(b.path("broken"))
			b.expect(batch, size, nil)
		}
	})
}

func TestQuickFailuresDoNotCondemnASlowModel(t *testing.T) {
	b := newBench(t)
	b.options.Parallel = 2
	names, failures := []string{"slowly"}, map[int]string{}
	for row := 1; row < 10; row++ {
		names, failures[row] = append(names, "refuse"), "out of range"
	}
	b.expect(batchOf(names...), 10, failures)
}

func TestFailuresStandOnceAJobHasBegunOrIfTheUserSaysSo(t *testing.T) {
	b := newBench(t)
	b.expect(batchOf("well"), 1, nil)
	b.expect(batchOf("refuse", "refuse"), 2, map[int]string{0: "range", 1: "range"})

	b = newBench(t)
	b.options.GiveUpAfter = 0
	b.expect(batchOf("refuse"), 1, map[int]string{0: "range"})
}

func TestStoppingAndStartingAgainRepeatsNoRun(t *testing.T) {
	b := newBench(t)
	batch := batchOf(slices.Repeat([]string{"well"}, 20)...)
	ctx, stop := context.WithCancel(t.Context())
	b.progress = func(answered int) {
		if answered == 10 {
			stop()
		}
	}
	answers, err := b.run(ctx, batch)
	if !errors.Is(err, context.Canceled) || len(answers.Failures) != 10 || answers.Failures[10] != sim.NotRun || answers.Outputs.At(9, 0) != 18 {
		t.Fatalf("stopping gave %v, %v", answers, err)
	}
	journal, _ := os.ReadFile(b.path("journal"))
	b.write("journal", string(journal)+`{"run":"110-12","answer":{"id":110,"outp`)
	for range 2 {
		b.expect(batch, 20, nil)
	}
	if calls := b.calls(); len(calls) != 20 {
		t.Errorf("the calls were %v", calls)
	}
	batch.Seeds[3]++
	if b.expect(batch, 20, nil); len(b.calls()) != 21 {
		t.Error("a run was answered by another with the same id")
	}
}

func TestACallThatAKillCutShortCounts(t *testing.T) {
	for maxCalls, failures := range map[int]map[int]string{3: {1: sim.NotRun}, 4: nil} {
		b := newBench(t)
		batch := batchOf("well", "well", "well")
		batch.MaxCalls = maxCalls
		b.write("journal", `{"version":1}`+"\n"+`{"run":"`+nameOf(b.protocol.Runs(batch)[1])+`","calls":1}`+"\n")
		if b.expect(batch, maxCalls, failures); len(b.calls()) != maxCalls-1 {
			t.Errorf("with a cap of %d the calls were %v", maxCalls, b.calls())
		}
	}
}

func TestJournalsThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{`{"version":2}`: "format 2", "{\"version\":1}\n\x00\x00\n{}": "line 2 is damaged"} {
		b := newBench(t)
		b.write("journal", text+"\n")
		if _, err := b.run(t.Context(), batchOf("well")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCommandsThatCannotWork(t *testing.T) {
	p := newBench(t).protocol
	for want, args := range map[string][]string{
		`"no-such-program" cannot be run`: {"no-such-program"},
		`did you mean "seed"?`:            {os.Args[0], "--seed={sed}"},
	} {
		if _, err := Command(p, args, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	o := oneShot{protocol: p, args: []string{"{x}", "x={x},{seed}", `{"a": {x}} { x } {} {1}`}}
	if got := o.fill(Run{Seed: 9, Point: []float64{0, 2}}); !slices.Equal(got, []string{"{x}", "x=2,9", `{"a": 2} { x } {} {1}`}) {
		t.Errorf("got the arguments %q", got)
	}
}

func BenchmarkResidentRun(b *testing.B) {
	if _, err := newBench(b).run(b.Context(), batchOf(slices.Repeat([]string{"well"}, b.N)...)); err != nil {
		b.Fatal(err)
	}
}
