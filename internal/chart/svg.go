package chart

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
)

// SVG draws the figure. Its text stays text.
func (f *Figure) SVG() []byte {
	l := f.layOut()
	v := &vector{height: l.height}
	fmt.Fprintf(v, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" `+
		`width="%[1]gpt" height="%[2]gpt" viewBox="0 0 %[1]g %[2]g" stroke-linecap="round" stroke-linejoin="round" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif">`+"\n<title>%[3]s</title>\n",
		l.width.Points(), l.height.Points(), html.EscapeString(oneLine(f.Title)))
	v.fill(White, corners(vg.Rectangle{Max: vg.Point{X: l.width, Y: l.height}}))
	l.draw(v)
	v.WriteString("</svg>\n")
	return v.Bytes()
}

// vector is a surface that writes the elements of an SVG.
type vector struct {
	bytes.Buffer
	height vg.Length
}

// short drops the digits that no eye could see.
func short(length vg.Length) float64 { return math.Round(100*float64(length)) / 100 }

// place returns where a point lies, from the top left.
func (v *vector) place(p vg.Point) (x, y float64) { return short(p.X), short(v.height - p.Y) }

// inked returns the attributes that give a colour to the fill or the stroke.
func inked(part string, c Colour) string {
	attributes := fmt.Sprintf(`%s="#%02x%02x%02x"`, part, c.R, c.G, c.B)
	if c.A < 0xff {
		attributes += fmt.Sprintf(` %s-opacity="%.2f"`, part, float64(c.A)/0xff)
	}
	return attributes
}

// path writes lines as one element. end follows each.
func (v *vector) path(attributes string, lines [][]vg.Point, end string) {
	if len(lines) == 0 {
		return
	}
	v.WriteString(`<path d="`)
	for _, line := range lines {
		command := byte('M')
		for _, p := range line {
			x, y := v.place(p)
			pair := strconv.AppendFloat(append(v.AvailableBuffer(), command), x, 'f', -1, 64)
			v.Write(strconv.AppendFloat(append(pair, ','), y, 'f', -1, 64))
			command = 'L'
		}
		v.WriteString(end)
	}
	fmt.Fprintf(v, "\" %s/>\n", attributes)
}

func (v *vector) fill(colour Colour, polygons ...[]vg.Point) {
	v.path(inked("fill", colour), polygons, "")
}

func stroked(colour Colour, width vg.Length) string {
	return fmt.Sprintf(`fill="none" %s stroke-width="%g"`, inked("stroke", colour), short(width))
}

func (v *vector) stroke(colour Colour, width vg.Length, shape Shape, lines ...[]vg.Point) {
	attributes := stroked(colour, width)
	if shape == Dashed {
		attributes += fmt.Sprintf(` stroke-dasharray="%g,%g"`, dashLength, dashGap)
	}
	v.path(attributes, lines, "")
}

// dots strokes lines of no length, whose round ends make a dot in a dozen bytes.
func (v *vector) dots(centres []vg.Point, radius vg.Length, colour Colour) {
	if len(centres) == 1 {
		x, y := v.place(centres[0])
		fmt.Fprintf(v, `<circle cx="%g" cy="%g" r="%g" %s/>`+"\n", x, y, short(radius), inked("fill", colour))
		return
	}
	lines := make([][]vg.Point, len(centres))
	for i := range lines {
		lines[i] = centres[i : i+1]
	}
	v.path(stroked(colour, 2*radius), lines, "Z")
}

func (v *vector) text(p pen, text string, at vg.Point, upwards bool) {
	x, y := v.place(at)
	fmt.Fprintf(v, `<text x="%g" y="%g" font-size="%g" %s`, x, y, short(p.size), inked("fill", p.colour))
	if p.bold {
		v.WriteString(` font-weight="bold"`)
	}
	if width := p.width(text); width > vg.Inch { // in a wider font than those named, it would run into its neighbour
		fmt.Fprintf(v, ` textLength="%g" lengthAdjust="spacingAndGlyphs"`, short(width))
	}
	if upwards {
		fmt.Fprintf(v, ` transform="rotate(-90 %g %g)"`, x, y)
	}
	fmt.Fprintf(v, ">%s</text>\n", html.EscapeString(text))
}

func (v *vector) paint(g grid) {
	const dpi = 200
	r := g.bounds
	size := image.Pt(int(r.Size().X.Dots(dpi))+1, int(r.Size().Y.Dots(dpi))+1)
	file := encodePNG(size, dpi, gridPalette(), g.rows(size))
	x, y := v.place(vg.Point{X: r.Min.X, Y: r.Max.Y})
	fmt.Fprintf(v, `<image x="%g" y="%g" width="%g" height="%g" preserveAspectRatio="none" xlink:href="data:image/png;base64,%s"/>`+"\n",
		x, y, short(r.Size().X), short(r.Size().Y), base64.StdEncoding.EncodeToString(file))
}
