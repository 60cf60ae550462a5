//go:build linux

package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

const legend = `
- CPU: of the whole process on one core, with reading, writing and the report. A kernel's is that of one call, and a published ODE's that of one run.
- wall, MB: the time and the peak memory on all cores. cores: how many times faster that is than one core, for work over a third of a second.
- REST: the same through the service, up to the downloaded files. CPU adds client, service and PostgreSQL; MB is the service's.
- baseline: the CPU time of the part that it times itself, without start-up, compiling and reading.
- process: how many times more CPU the baseline's whole process takes, Python's start included.
- inner: how many times more that part alone takes than Gamut's whole process.
`

// columns have a width so that the table can be read as it is printed. Text has a negative one.
var columns = []struct {
	title string
	width int
}{
	{"work", -31}, {"size", -16}, {"input", -31}, {"CPU", 8}, {"wall", 8}, {"cores", 5}, {"MB", 5},
	{"REST CPU", 8}, {"REST wall", 9}, {"REST MB", 7}, {"baseline", -15}, {"process", 7}, {"inner", 6}, {"notes", -5},
}

func printHead(w io.Writer) {
	processor := runtime.GOARCH
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if info, err := fs.CPUInfo(); err == nil && len(info) > 0 {
			processor = info[0].ModelName
		}
	}
	fmt.Fprintf(w, "%s, %d cores, %s\n\n", processor, runtime.NumCPU(), runtime.Version())
	var titles, rules []string
	for _, c := range columns {
		rule := strings.Repeat("-", max(c.width, -c.width))
		if c.width > 0 {
			rule = rule[1:] + ":"
		}
		titles, rules = append(titles, c.title), append(rules, rule)
	}
	printCells(w, titles...)
	printCells(w, rules...)
}

func printRow(w io.Writer, r row, found result) {
	var speedUp, baseline string
	if found.oneCore.CPU > time.Second/3 {
		speedUp = ratio(found.oneCore.Wall, found.allCores.Wall)
	}
	if found.peerWork > 0 {
		baseline = r.peer.name + " " + duration(found.peerWork)
	}
	printCells(w, r.work, r.size, r.input,
		duration(found.oneCore.CPU), duration(found.allCores.Wall), speedUp, megabytes(max(found.oneCore.Peak, found.allCores.Peak)),
		duration(found.rest.CPU), duration(found.rest.Wall), megabytes(found.rest.Peak),
		baseline, ratio(found.peerProcess, found.oneCore.CPU), ratio(found.peerWork, found.oneCore.CPU), strings.Join(found.notes, "; "))
}

func printCells(w io.Writer, cells ...string) {
	for i, cell := range cells {
		fmt.Fprintf(w, "| %*s ", columns[i].width, cell)
	}
	fmt.Fprintln(w, "|")
}

// duration, ratio and megabytes leave a cell empty for what was not measured.
func duration(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < time.Millisecond:
		return fmt.Sprintf("%.1f µs", 1e6*d.Seconds())
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", 1e3*d.Seconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2fx", a.Seconds()/b.Seconds())
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f", float64(bytes)/1e6)
}
