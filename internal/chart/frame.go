package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A frame is the rectangle of a canvas that a panel's data go in.
type frame struct {
	draw.Canvas // for its geometry alone
	surface
	xAxis, yAxis   Axis
	xPlace, yPlace func(float64) float64
	// taken holds what labels must keep clear of.
	taken []vg.Rectangle
}

func newFrame(c surface, r vg.Rectangle, x, y Axis) *frame {
	return &frame{Rectangle: r, surface: c, xAxis: x, yAxis: y, xPlace: x.Placer(), yPlace: y.Placer()}
}

// at returns where a pair of values lies, or the nearest point of the frame.
func (f *frame) at(x, y float64) vg.Point {
	return vg.Point{X: f.X(clamp(f.xPlace(x))), Y: f.Y(clamp(f.yPlace(y)))}
}

// beyond is at for a point that may lie outside, to be clipped.
func (f *frame) beyond(x, y float64) vg.Point {
	const far = 1e3
	return vg.Point{X: f.X(min(max(f.xPlace(x), -far), far)), Y: f.Y(min(max(f.yPlace(y), -far), far))}
}

const hairline = 0.5

func (f *frame) drawGrid(xTicks, yTicks []tick) {
	var lines [][]vg.Point
	for _, t := range xTicks {
		if x := f.at(t.value, 0).X; f.xAxis.Names == nil {
			lines = append(lines, segment(x, f.Min.Y, x, f.Max.Y))
		}
	}
	for _, t := range yTicks {
		y := f.at(0, t.value).Y
		lines = append(lines, segment(f.Min.X, y, f.Max.X, y))
	}
	f.stroke(gridColour, hairline, Solid, lines...)
}

func (f *frame) drawX(ticks []tick) {
	y := f.Min.Y - standOff
	lines := [][]vg.Point{segment(f.Min.X, y, f.Max.X, y)}
	stagger := f.xAxis.stagger(f.Size().X)
	for i, t := range ticks {
		x, drop := f.at(t.value, 0).X, stagger*vg.Length(i%2)
		lines = append(lines, segment(x, y, x, y-tickLength))
		inset := t.width()/2 - overhang
		x = max(min(x, f.Max.X-inset), f.Min.X+inset)
		t.write(f, vg.Point{X: x, Y: f.Min.Y - xTickRoom - drop + 0.5}, alignCentre)
	}
	f.stroke(Grey, hairline, Solid, lines...)
	title := labelPen.fit(f.xAxis.title(), f.Size().X+overhang)
	labelPen.write(f, title, vg.Point{X: f.Center().X, Y: f.Min.Y - xAxisRoom - stagger + 2}, alignCentre)
}

// drawY draws the vertical axis, with its labels in the gutter if it has its own.
func (f *frame) drawY(ticks []tick, labelled bool, gutter vg.Length) {
	x := f.Min.X - standOff
	lines := [][]vg.Point{segment(x, f.Min.Y, x, f.Max.Y)}
	for _, t := range ticks {
		y := f.at(0, t.value).Y
		if lines = append(lines, segment(x, y, x-tickLength, y)); labelled {
			t.write(f, vg.Point{X: x - tickLength - 2, Y: y - tickPen.capHeight()/2}, alignRight)
		}
	}
	f.stroke(Grey, hairline, Solid, lines...)
	switch title := oneLine(f.yAxis.title()); {
	case labelled && labelPen.width(title) < yLabelRoom-2: // a lone I on its side would be a dash
		labelPen.write(f, title, vg.Point{X: f.Min.X - gutter + 5, Y: f.Center().Y - labelPen.capHeight()/2}, alignCentre)
	case labelled:
		title = labelPen.fit(title, f.Size().Y+2*(margin+standOff))
		f.text(labelPen, title, vg.Point{X: f.Min.X - gutter + labelPen.size - 1, Y: f.Center().Y - labelPen.width(title)/2}, true)
	}
}

// claim reserves a rectangle for a label, if it is in the frame and free.
func (f *frame) claim(r vg.Rectangle) bool {
	const slack = standOff - 1
	if r.Min.X < f.Min.X-slack || r.Max.X > f.Max.X+slack || r.Min.Y < f.Min.Y-slack || r.Max.Y > f.Max.Y+slack {
		return false
	}
	if slices.ContainsFunc(f.taken, func(o vg.Rectangle) bool {
		return r.Min.X < o.Max.X && o.Min.X < r.Max.X && r.Min.Y < o.Max.Y && o.Min.Y < r.Max.Y
	}) {
		return false
	}
	f.taken = append(f.taken, r)
	return true
}

// beside finds room of the given size next to a mark of the given radius.
func (f *frame) beside(mark vg.Point, radius, width, height vg.Length) (centre vg.Point, found bool) {
	for _, way := range [...]vg.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}} {
		centre = mark.Add(vg.Point{X: way.X * (radius + width/2 + 0.5), Y: way.Y * (radius + height/2 + 0.5)})
		if f.claim(box(centre, width, height)) {
			return centre, true
		}
	}
	return mark, false
}

// annotate writes text next to a mark, unless there is no room.
func (f *frame) annotate(mark vg.Point, radius vg.Length, text string) {
	text = notePen.fit(text, 90)
	width, height := notePen.width(text)+3, notePen.size+1.5
	if centre, found := f.beside(mark, radius, width, height); found {
		f.fill(Faded(White, 0.8), corners(box(centre, width, height)))
		notePen.write(f, text, centre.Sub(vg.Point{Y: notePen.capHeight() / 2}), alignCentre)
	}
}
