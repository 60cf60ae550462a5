package external

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

func TestTheBatchForm(t *testing.T) {
	f := form{protocolOf(t, []space.Parameter{{Name: "act", Choices: acts}, within("x")}, sim.Output{Name: "y"}, sim.Output{Name: "s", Length: 2}), Batch}
	runs := []Run{{7, 70, []float64{0, 0.5}, []int{1}}, {8, 80, []float64{1, 2}, []int{1}}}
	const line = `{"id":[7,8],"seed":[70,80],"parameters":{"act":["well","slowly"],"x":[0.5,2]},"derivatives":["x"]}` + "\n"
	if got := string(f.appendLine(nil, runs)); got != line {
		t.Errorf("got %s", got)
	}
	packed := func(numbers ...float64) string { return string(appendPacked(nil, numbers)) }
	for _, c := range []struct {
		runs        int
		reply, want string
	}{
		{2, `"id":[7,8],"outputs":{"y":[1,2],"s":[[3,4],[5,6]]},"derivatives":{"y":{"x":[9,null]}}`, "[{7 [1 3 4] [NaN 9 NaN NaN NaN NaN]  } {8 [2 5 6] []  }]"},
		{2, `"id":[7,8],"outputs":{"y":[NaN,2],"s":[[3,4],null]},"error":[null,"stiff"]`, "[{7 [] [] y is not a finite number } {8 [] [] stiff }]"},
		{2, `"id":[7,8],"error":"no licence"`, "[{7 [] [] no licence } {8 [] [] no licence }]"},
		{1, `"id":7,"outputs":{"y":1,"s":[3,4]}`, "[{7 [1 3 4] []  }]"},
		{2, `"id":[7,8],"outputs":{"y":1,"s":[[3,4],[5,6]]}`, "y has 1 value, and the batch has 2 runs"},
		{2, `"id":[7,8],"outputs":{"y":{"float64":"AAAAAAAA8D8AAAAAAAAAQA=="},"s":` + packed(3, 4, 5, math.NaN()) + `}`, "[{7 [1 3 4] []  } {8 [] [] s[1] is not a finite number }]"},
		{1, `"id":[7],"outputs":{"y":` + packed(1) + `,"s":` + packed(3, 4) + `},"derivatives":{"y":{"x":` + packed(9) + `}}`, "[{7 [1 3 4] [NaN 9 NaN NaN NaN NaN]  }]"},
		{2, `"id":[7,8],"outputs":{"y":` + packed(1, 2, 3) + `,"s":[[3,4],[5,6]]}`, "y has 3 values, and the batch has 2 runs"},
		{2, `"id":[7,8],"outputs":{"y":{"float64":"AAAA"},"s":[[3,4],[5,6]]}`, "y has 1 value, and the batch has 2 runs"},
		{2, `"id":[8,7],"outputs":{"y":[1,2],"s":[[3,4],[5,6]]}`, "in their order"},
	} {
		var reply object
		if err := newDecoder(nullify([]byte("{" + c.reply + "}"))).Decode(&reply); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(f.readAnswers(runs[:c.runs], reply)); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s, want %s", c.reply, got, c.want)
		}
	}
}

func TestARunThatCrashesItsBatchFailsAlone(t *testing.T) {
	b := newBench(t, "batch", "of", "runs")
	b.options.Batch = 3
	b.expect(batchOf("well", "crash", "well", "well", "nan"), 5+3, map[int]string{1: "no licence", 4: "not a finite number"})
	before := len(b.calls())
	if b.expect(batchOf("well", "crash", "well", "well", "nan"), 8, map[int]string{1: "no licence", 4: "finite"}); len(b.calls()) != before {
		t.Error("the journal lacked some of the batch")
	}

	b = newBench(t, "batch", "of", "runs")
	b.options.Batch = 50
	b.write("broken", "")
	_, err := b.run(t.Context(), batchOf(slices.Repeat([]string{"well"}, 100)...))
	if _, broken := errors.AsType[*BrokenError](err); !broken || len(b.calls()) != 1+b.options.GiveUpAfter {
		t.Errorf("after %d calls: %v", len(b.calls()), err)
	}
}

func TestACallerAnswersInAnyOrderUntilItHangsUp(t *testing.T) {
	b := newBench(t)
	asked, runs := io.Pipe()
	answers, told := io.Pipe()
	caller := NewCaller(b.protocol, Plain, runs, answers)
	lines := bufio.NewScanner(asked)
	rest := make(chan string)
	go func() {
		lines.Scan()
		lines.Scan()
		fmt.Fprint(told, `{"id": 101, "outputs": {"y": 2}}`+"\n"+`{"id": 100, "outputs": {"y": 0}}`+"\n")
		lines.Scan()
		lines.Scan()
		told.Close()
		lines.Scan()
		rest <- lines.Text()
	}()
	pool := NewPool(func() Program { return caller }, Options{Parallel: 2})
	local := testkit.Must(OpenLocal(b.path("journal"), b.protocol, pool))
	defer local.Close()
	if _, err := local.Run(t.Context(), batchOf("well", "well", "well", "well")); !errors.Is(err, errHungUp) {
		t.Errorf("got %v", err)
	}
	if pool.Close(); <-rest != "" {
		t.Error("no blank line ended the runs")
	}
	if journal := string(testkit.Must(os.ReadFile(b.path("journal")))); !strings.Contains(journal, `{"id":101,"outputs":{"y":2}}`) || strings.Count(journal, "answer") != 2 {
		t.Errorf("the journal has\n%s", journal)
	}
}
