// Command measure loads the service and prints its figures:
//
//	go run ./bench/service/measure
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/gamut-sim/gamut/bench/service"
)

func main() {
	sizes := service.Full
	binary := flag.String("binary", "", "the gamut to measure (default a fresh build)")
	flag.IntVar(&sizes.Jobs, "jobs", sizes.Jobs, "small jobs to run")
	flag.IntVar(&sizes.Polls, "polls", sizes.Polls, "statuses to get")
	flag.IntVar(&sizes.Stored, "stored", sizes.Stored, "jobs to list among")
	flag.IntVar(&sizes.Probes, "probes", sizes.Probes, "times to take each latency")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	f, err := service.Measure(ctx, *binary, sizes)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("small jobs, submit to result  %.0f a second over %d; each %s\n", f.Jobs.PerSecond, f.Jobs.Count, cost(f.JobCost))
	fmt.Printf("memory                        %d MB after a fifth of them, %d MB after all\n", f.EarlyMemory/1e6, f.LateMemory/1e6)
	fmt.Printf("6-point design                %s\n", latency(f.Design))
	fmt.Printf("polls                         %.0f a second; each %s\n", f.Polls.PerSecond, cost(f.PollCost))
	fmt.Printf("busy cores: poll              %s\n", latency(f.BusyPolls))
	fmt.Printf("busy cores: submit            %s\n", latency(f.BusySubmits))
	fmt.Printf("busy cores: submit to result  %s\n", latency(f.BusyJobs))
	fmt.Printf("listing, the slowest filter   %s, among %d jobs\n", latency(f.Listing), f.Stored)
}

func cost(c service.Cost) string {
	return fmt.Sprintf("%v of CPU in Gamut and %v in PostgreSQL, %.1f commits",
		c.Gamut.Round(time.Microsecond), c.PostgreSQL.Round(time.Microsecond), c.Commits)
}

func latency(t service.Timing) string {
	return fmt.Sprintf("median %.1f ms, p99 %.1f ms", t.Median.Seconds()*1e3, t.P99.Seconds()*1e3)
}
