// Package report tells a person what a job found: in words, in pictures and on
// one page. Nothing here is stored. It is all drawn on demand from the job's
// result, spec and data files, and the same files give the same bytes.
//
// Each kind of job gives an [Outline]: a list of sections, made from the result
// alone, whose pictures and tables are functions that read the data files when
// they are called. So [Report.Names] reads nothing, and [Report.Draw] only what one file
// needs. Package chart lays out and renders the figures.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/job"
)

// PageFile is the page that holds the whole report.
const PageFile = "report.html"

// ContentSecurityPolicy is the strictest policy under which every file shows.
const ContentSecurityPolicy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

const svgSuffix, pngSuffix = ".svg", ".png"

// Report is all that can be said and drawn of one finished job.
type Report struct {
	*job.Outcome
	outline Outline
	files   job.Files
	// Stream reads the data files. Unless it is replaced, each is held whole.
	Stream Stream
}

// New returns the report that an outline describes.
func New(head *job.Outcome, outline Outline, files job.Files) *Report {
	return &Report{head, outline, files, func(name string, begin func(int64) io.Writer) error {
		data, err := files(name)
		if err == nil {
			_, err = begin(int64(len(data))).Write(data)
		}
		return err
	}}
}

// Summary says what the job found, in a few short paragraphs of plain text. It
// leaves out the Notes, which are meant to be shown after it.
func (r *Report) Summary() []string {
	p := append(slices.Clone(r.outline.Summary), DescribeNetwork(r.Network)...)
	p.emulator(r.Emulator)
	switch r.Stopped {
	case job.ByUser:
		p.Say("The job was cancelled, so this is its best result up to then.")
	case job.OutOfTime:
		p.Say("The job ran until its time was up; a larger budget.seconds lets it go on.")
	}
	return p
}

func (p *Prose) emulator(use *job.EmulatorUse) {
	if use == nil || len(use.Outputs) == 0 {
		return
	}
	worst := slices.MaxFunc(use.Outputs, func(a, b job.EmulatedOutput) int {
		return cmp.Compare(*cmp.Or(a.Error, new(math.Inf(1))), *cmp.Or(b.Error, new(math.Inf(1))))
	})
	quality := "could not be checked on " + worst.Name
	if worst.Error != nil {
		quality = "is off by " + Percent(*worst.Error) + " of the standard deviation of " + worst.Name
	}
	if len(use.Outputs) > 1 {
		quality += ", its worst output"
	}
	p.Say("All this rests on the emulator of job %s, not on the model itself. It %s. No interval here counts that error, or any noise of the model.", use.Job, quality)
}

// DescribeNetwork returns a sentence on the network that was read, if there was one.
func DescribeNetwork(n *job.NetworkSize) []string {
	if n == nil {
		return nil
	}
	var p Prose
	edges := Count(n.Edges, "edge")
	if n.Directed {
		edges = Count(n.Edges, "directed edge")
	}
	if n.Weight != "" {
		edges += ", weighted by " + strconv.Quote(n.Weight)
	}
	p.Say("The network that was read has %s and %s.", Count(n.Agents, "agent"), edges)
	if n.UnusedWeight != "" {
		p.Say("Every edge counts as 1, though the table could hold weights. To use them, give the network weight: %q.", n.UnusedWeight)
	}
	return p
}

// Names lists the files that can be drawn: the page, and each picture as SVG
// and as PNG.
func (r *Report) Names() []string {
	names := []string{PageFile}
	for _, p := range r.outline.pictures() {
		names = append(names, p.name+svgSuffix, p.name+pngSuffix)
	}
	return names
}

// Draw returns one of the files that [Report.Names] lists. Any other name gives
// [fs.ErrNotExist].
func (r *Report) Draw(name string) ([]byte, error) {
	drawn, err := r.draw(func(file string) bool { return file == name })
	if err == nil && drawn[name] == nil {
		err = fmt.Errorf("the report has no %q: %w", name, fs.ErrNotExist)
	}
	return drawn[name], err
}

// DrawAll returns every file that [Report.Names] lists. It reads each table once, and
// uses all cores. With an error, it still returns the files that it could draw.
func (r *Report) DrawAll() (map[string][]byte, error) {
	return r.draw(func(string) bool { return true })
}

// A rendering is a figure in one format.
type rendering struct {
	file   string
	render func() []byte
}

func (r *Report) draw(wanted func(file string) bool) (map[string][]byte, error) {
	var (
		data, pictures = r.source(), r.outline.pictures()
		figures        = map[string]*Figure{}
		faults         []error
	)
	drawn := renderAll(2*len(pictures), func(render func(rendering)) {
		var quick []rendering // these go last, so that all cores end together
		for _, p := range pictures {
			svg, png := wanted(p.name+svgSuffix) || wanted(PageFile), wanted(p.name+pngSuffix)
			if !svg && !png {
				continue
			}
			f, err := data.read(p.plot)
			if err != nil {
				faults = append(faults, fmt.Errorf("drawing %s: %w", p.name, err))
				continue
			}
			if figures[p.name] = f; png {
				render(rendering{p.name + pngSuffix, f.PNG})
			}
			if svg {
				quick = append(quick, rendering{p.name + svgSuffix, f.SVG})
			}
		}
		for _, one := range quick {
			render(one)
		}
	})
	if err := errors.Join(faults...); err != nil || !wanted(PageFile) {
		return drawn, err
	}
	page, err := r.page(data, figures, drawn)
	if err == nil {
		drawn[PageFile] = page
	}
	return drawn, err
}

// renderAll makes the files that list gives it, which are at most the given number.
// Other cores begin on them while list still reads the data for the next.
func renderAll(most int, list func(render func(rendering))) map[string][]byte {
	var lock sync.Mutex
	drawn, queue := map[string][]byte{}, make(chan rendering, most)
	parallel.Each(parallel.Workers(), 1, func(_, task, _ int) {
		if task == 0 {
			func() {
				defer close(queue)
				list(func(r rendering) { queue <- r })
			}()
		}
		for r := range queue {
			content := r.render()
			lock.Lock()
			drawn[r.file] = content
			lock.Unlock()
		}
	})
	return drawn
}
