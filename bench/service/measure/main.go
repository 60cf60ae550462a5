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
	"text/tabwriter"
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
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "WORK\tTARGET\tMEASURED\tCOST OF EACH")
	fmt.Fprintf(out, "small jobs, submit to result\t200/s\t%.0f/s over %d\t%s\n", f.Jobs.PerSecond, f.Jobs.Count, cost(f.JobCost))
	fmt.Fprintf(out, "6-point design\tmedian 50 ms\t%s\t%s\n", latency(f.Design), cost(f.DesignCost))
	fmt.Fprintf(out, "polls\t5000/s\t%.0f/s over %d\t%s\n", f.Polls.PerSecond, f.Polls.Count, cost(f.PollCost))
	fmt.Fprintf(out, "busy cores: poll\tp99 100 ms\t%s\t\n", latency(f.BusyPolls))
	fmt.Fprintf(out, "busy cores: submit\tp99 100 ms\t%s\t\n", latency(f.BusySubmits))
	fmt.Fprintf(out, "busy cores: submit to result\t\t%s\t\n", latency(f.BusyJobs))
	fmt.Fprintf(out, "listing, the slowest filter\t20 ms\t%s, among %d jobs\t%s\n", latency(f.Listing), f.Stored, cost(f.ListingCost))
	fmt.Fprintf(out, "memory over the small jobs\tflat\t%d MB after a fifth, %d MB after all\n", f.EarlyMemory/1e6, f.LateMemory/1e6)
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

func cost(c service.Cost) string {
	return fmt.Sprintf("%v of CPU in Gamut and %v in PostgreSQL, %.1f commits",
		c.Gamut.Round(time.Microsecond), c.PostgreSQL.Round(time.Microsecond), c.Commits)
}

func latency(t service.Timing) string {
	return fmt.Sprintf("median %.1f ms, p99 %.1f ms", t.Median.Seconds()*1e3, t.P99.Seconds()*1e3)
}
