package chart

import "gonum.org/v1/plot/vg"

// Key is an entry of a legend.
type Key struct {
	Label  string
	Colour Colour
	Shape  Shape
	// Number is written on the mark, if it is not 0.
	Number int
}

// Shape is the look of a mark or of a key.
type Shape int

// The shapes.
const (
	Disc Shape = iota
	Square
	Patch
	Solid
	Dashed
)

const (
	keyWidth  = 17
	keyGap    = 13
	keyHeight = 13.5
	rampRoom  = 6 + xAxisRoom + rowGap
)

// placeKeys returns where each key starts, from the legend's top left: in one
// line if they fit, and else in even columns.
func (l *layout) placeKeys() (places []vg.Point, room vg.Length) {
	room = l.width - 2*margin
	var total, longest vg.Length
	for _, key := range l.Legend {
		width := keyWidth + legendPen.width(legendPen.fit(key.Label, room-keyWidth)) + keyGap
		places = append(places, vg.Point{X: total})
		total, longest = total+width, max(longest, width)
	}
	if total-keyGap > room {
		columns := max(int((room+keyGap)/longest), 1)
		rows := (len(places) + columns - 1) / columns
		total = longest * vg.Length((len(places)+rows-1)/rows)
		for i := range places {
			places[i] = vg.Point{X: longest * vg.Length(i/rows), Y: keyHeight * vg.Length(i%rows)}
		}
	}
	for i := range places {
		places[i].X += margin + (room-total+keyGap)/2
	}
	return places, room - keyWidth
}

func (l *layout) footerHeight() (height vg.Length) {
	places, _ := l.placeKeys()
	for _, p := range places {
		height = max(height, p.Y+keyHeight+margin)
	}
	if l.Ramp != nil {
		height += rampRoom
	}
	return height
}

func (l *layout) drawFooter(c surface) {
	top := l.height - l.footer
	if l.Ramp != nil {
		drawRamp(c, *l.Ramp, box(vg.Point{X: l.width / 2, Y: top - 3}, 180, 6))
		top -= rampRoom
	}
	places, room := l.placeKeys()
	for i, key := range l.Legend {
		centre := vg.Point{X: places[i].X + 6.5, Y: top - places[i].Y - keyHeight/2}
		switch key.Shape {
		case Patch:
			c.fill(key.Colour, corners(box(centre, 12, 7)))
		case Solid, Dashed:
			c.stroke(key.Colour, 1.3, key.Shape, segment(centre.X-6, centre.Y, centre.X+6, centre.Y))
		default:
			drawMark(c, centre, markRadius, key)
		}
		at := vg.Point{X: places[i].X + keyWidth, Y: centre.Y - legendPen.capHeight()/2}
		legendPen.write(c, legendPen.fit(key.Label, room), at, alignLeft)
	}
}

func drawRamp(c surface, axis Axis, strip vg.Rectangle) {
	for shade := range shades { // each overlaps the next, so that no seam shows
		rest := strip
		rest.Min.X += strip.Size().X * vg.Length(shade) / shades
		c.fill(shadeColour(shade), corners(rest))
	}
	strip.Min.Y += standOff
	newFrame(c, strip, axis, axis).drawX(axis.ticks(strip.Size().X, false))
}
