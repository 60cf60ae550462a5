// Package chart draws figures in one style, as SVG or PNG.
// A figure is a grid of panels that line up, with one legend. Ticks
// and labels are fitted to the room that they have, and values that are not
// finite are left out.
//
// Of gonum/plot it uses only the geometry. The plotters' tick labels overlap on
// small panels, and they link megabytes of fonts. The canvases take several times
// as long, which is most of the time of a small job.
package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
)

// Figure is a grid of panels.
type Figure struct {
	// Title describes it to those who cannot see it.
	Title   string
	Panels  []Panel
	Columns int
	// Aspect is a panel's height over its width.
	Aspect float64
	Legend []Key
	// Ramp is the scale of a [Field], if there is one.
	Ramp *Axis
}

// Panel is a pair of axes and what is drawn on them, in order.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
}

// A Layer is something to draw on a panel.
type Layer interface{ draw(f *frame) }

// A figure is at most as wide as a page's text, and at least as wide as one
// column of a paper.
const (
	widest    = 6.5 * vg.Inch
	narrowest = 3.4 * vg.Inch
)

const (
	margin = 4
	// standOff keeps an axis' line clear of the marks at its end.
	standOff   = 5
	tickLength = 2.5
	// overhang is the room beside a panel for half of its last tick's label.
	overhang = 13

	titleRoom    = 18
	yLabelRoom   = 13
	xTickRoom    = standOff + tickLength + 10
	xAxisRoom    = xTickRoom + 13
	rowGap       = 9
	tallestPanel = 250
)

// A layout is where the parts of a figure go. It measures down from the top.
type layout struct {
	*Figure
	columns       int
	width, height vg.Length
	panel         vg.Point    // the size of each
	lefts, tops   []vg.Length // of each column and row
	gutters       []vg.Length // each column's room for its vertical axes
	shared        bool        // whether each row has one vertical axis
	yTicks        [][]tick    // by panel; nil if it shares its neighbour's axis
	footer        vg.Length   // where the ramp and the legend start
}

// Size returns the figure's width and height, in points.
func (f *Figure) Size() (width, height float64) {
	l := f.layOut()
	return l.width.Points(), l.height.Points()
}

func (f *Figure) layOut() *layout {
	l := &layout{Figure: f, columns: min(max(f.Columns, 1), len(f.Panels))}
	l.placeColumns()
	l.placeRows()
	return l
}

func (l *layout) placeColumns() {
	// Ticks need the panels' size, which needs the ticks' width: so guess it.
	const usualGutter = 42
	columns := vg.Length(l.columns)
	guess := min((widest/columns-usualGutter)*vg.Length(l.Aspect), tallestPanel)
	l.gutters, l.yTicks = make([]vg.Length, l.columns), make([][]tick, len(l.Panels))
	l.shared = true
	for i, p := range l.Panels {
		l.shared = l.shared && p.Y.equal(l.Panels[i-i%l.columns].Y)
	}
	for i, p := range l.Panels {
		gutter := vg.Length(standOff + tickLength)
		if i%l.columns == 0 || !l.shared {
			l.yTicks[i] = p.Y.ticks(guess, true)
			gutter = yTickRoom(l.yTicks[i]) + yLabelRoom
		}
		l.gutters[i%l.columns] = max(l.gutters[i%l.columns], gutter)
	}
	used := 2*margin + overhang*columns
	for _, gutter := range l.gutters {
		used += gutter
	}
	l.panel.X = min((widest-used)/columns, tallestPanel/vg.Length(l.Aspect))
	l.panel.Y = l.panel.X * vg.Length(l.Aspect)
	used += l.panel.X * columns
	l.width = vg.Length(math.Ceil(float64(min(max(used, narrowest), widest))))
	x := margin + (l.width-used)/2
	for _, gutter := range l.gutters {
		l.lefts = append(l.lefts, x+gutter)
		x += gutter + l.panel.X + overhang
	}
}

func yTickRoom(ticks []tick) (room vg.Length) {
	for _, t := range ticks {
		room = max(room, t.width())
	}
	return room + standOff + tickLength + 2.5
}

func (l *layout) placeRows() {
	y := vg.Length(margin)
	for first := 0; first < len(l.Panels); first += l.columns {
		above, below := vg.Length(standOff), vg.Length(xAxisRoom)
		for _, p := range l.Panels[first:min(first+l.columns, len(l.Panels))] {
			if below = max(below, xAxisRoom+p.X.stagger(l.panel.X)); p.Title != "" {
				above = titleRoom
			}
		}
		l.tops = append(l.tops, y+above)
		y += above + l.panel.Y + below + rowGap
	}
	l.footer = y
	l.height = vg.Length(math.Ceil(float64(y + l.footerHeight())))
	if l.footerHeight() == 0 {
		l.height -= rowGap - margin
	}
}

func (l *layout) draw(c surface) {
	for i, p := range l.Panels {
		corner := vg.Point{X: l.lefts[i%l.columns], Y: l.height - l.tops[i/l.columns] - l.panel.Y}
		f := newFrame(c, vg.Rectangle{Min: corner, Max: corner.Add(l.panel)}, p.X, p.Y)
		xTicks, owner := p.X.ticks(l.panel.X, false), i
		if l.shared {
			owner -= i % l.columns
		}
		f.drawGrid(xTicks, l.yTicks[owner])
		for _, layer := range p.Layers {
			layer.draw(f)
		}
		f.drawX(xTicks)
		f.drawY(l.yTicks[owner], owner == i, l.gutters[i%l.columns])
		title := titlePen.fit(p.Title, l.panel.X+overhang+standOff)
		titlePen.write(c, title, vg.Point{X: f.Min.X - standOff, Y: f.Max.Y + standOff + 4}, alignLeft)
	}
	l.drawFooter(c)
}
