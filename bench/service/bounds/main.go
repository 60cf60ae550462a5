// Command bounds measures how far one job or owner can hold up the service, and
// what a second worker gains. It needs two quiet cores for two minutes:
//
//	go run ./bench/service/bounds
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/gamut-sim/gamut/bench/service"
)

func main() {
	binary := flag.String("binary", "", "the gamut to measure (default a fresh build)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	see := func(b service.Bound) { fmt.Printf("%-56s %-11s %s\n", b.What, b.Target, b.Measured) }
	see(service.Bound{What: "WORK", Target: "TARGET", Measured: "MEASURED"})
	err := service.MeasureBounds(ctx, *binary, see)
	if stop(); err != nil {
		log.Fatal(err)
	}
}
