package parallel

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestTeamFinishesEachLoopBeforeTheNext(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	visits := make([]int, 23)
	Team(3, func(each Loop) {
		for round := range 2000 {
			if round%500 == 0 {
				time.Sleep(time.Millisecond) // the helpers fall asleep
			}
			each(len(visits), 2, func(_, lo, hi int) {
				if round < 2 {
					time.Sleep(time.Millisecond) // so that help seems to pay
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			})
			for i, v := range visits {
				if v != round+1 {
					t.Errorf("round %d: index %d visited %d times", round, i, v)
					return
				}
			}
		}
	})
}

func TestHelpersPanicEndsTheTeam(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer func() {
		if p, _ := recover().(string); !strings.Contains(p, "broken") {
			t.Errorf("recovered %q", p)
		}
	}()
	helping := make(chan struct{}, 2)
	Team(2, func(each Loop) {
		for range 2 { // the leader takes these alone
			each(1, 1, func(_, _, _ int) {})
		}
		each(2, 1, func(worker, _, _ int) {
			if worker == 0 {
				<-helping
				return
			}
			helping <- struct{}{}
			panic("broken")
		})
		t.Error("the leader went on")
	})
}

func TestPaceRestsLongerWhileHelpDoesNotPay(t *testing.T) {
	sharedRounds := func(withHelp time.Duration) (shared int) {
		p := pace{rest: trialRounds, alone: 100}
		for range 1000 {
			if p.solo > 0 {
				p.record(100)
				continue
			}
			p.record(withHelp)
			shared++
		}
		return shared
	}
	if quiet, busy := sharedRounds(60), sharedRounds(130); quiet != 1000 || busy > 60 {
		t.Errorf("shared %d rounds when quiet, and %d when busy", quiet, busy)
	}
}
