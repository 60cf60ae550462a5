package chart

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A surface is a canvas with a quick way to draw the two things that come in bulk.
type surface interface {
	vg.Canvas
	dots(centres []vg.Point, radius vg.Length, colour Colour)
	// paint fills a rectangle with a picture, made at the size that suits it.
	paint(r vg.Rectangle, picture func(width, height int) *image.Paletted)
}

type vector struct{ *vgsvg.Canvas }

// dots strokes lines of no length, whose round ends make a dot in a dozen bytes.
func (v vector) dots(centres []vg.Point, radius vg.Length, colour Colour) {
	if len(centres) == 0 {
		return
	}
	path := make(vg.Path, 0, 2*len(centres))
	for _, centre := range centres {
		path.Move(centre)
		path.Close()
	}
	v.SetColor(colour)
	v.SetLineWidth(2 * radius)
	v.Stroke(path)
}

func (v vector) paint(r vg.Rectangle, picture func(width, height int) *image.Paletted) {
	const dpi = 200
	v.DrawImage(r, picture(int(r.Size().X.Dots(dpi))+1, int(r.Size().Y.Dots(dpi))+1))
}

// amendments give vgsvg's text fonts of the same widths to fall back on, and
// its images their true type. Each holds a quote, which no user's text can.
var amendments = strings.NewReplacer(
	`"font-family:Liberation Sans;font-variant:normal;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`"data:image/jpg;`, `"data:image/png;`,
)

// SVG draws the figure. Its text stays text.
func (f *Figure) SVG() ([]byte, error) {
	l := f.layOut()
	c := vector{vgsvg.New(l.width, l.height)}
	fill(c, White, vg.Rectangle{Max: vg.Point{X: l.width, Y: l.height}}.Path())
	l.draw(c)
	var drawn strings.Builder
	if _, err := c.WriteTo(&drawn); err != nil {
		return nil, err
	}
	_, body, _ := strings.Cut(drawn.String(), "<g ") // its own header has no room for a title or round ends

	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" `+
		`width="%[1]gpt" height="%[2]gpt" viewBox="0 0 %[1]g %[2]g" stroke-linecap="round" stroke-linejoin="round">`+
		"\n<title>%[3]s</title>\n<g ", l.width.Points(), l.height.Points(), html.EscapeString(oneLine(f.Title)))
	_, err := amendments.WriteString(&out, body)
	return out.Bytes(), err
}
