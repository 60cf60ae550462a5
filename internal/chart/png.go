package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// dpi is the resolution that journals ask for.
const dpi = 300

// raster writes its dots and pictures straight to the pixels, as the general
// rasteriser takes many times longer.
type raster struct {
	*vgimg.Canvas
	pixels *image.RGBA
}

func newRaster(width, height vg.Length) raster {
	pixels := image.NewRGBA(image.Rect(0, 0, int(math.Round(width.Dots(dpi))), int(math.Round(height.Dots(dpi)))))
	context := gg.NewContextForRGBA(pixels)
	context.InvertY()
	return raster{vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dpi)), pixels}
}

// FillString draws a box for each character that the font lacks, which would
// otherwise vanish.
func (r raster) FillString(face font.Face, at vg.Point, text string) {
	r.Canvas.FillString(face, at, strings.Map(func(letter rune) rune {
		if lacks(face, letter) {
			return '□'
		}
		return letter
	}, text))
}

// pixel returns where a point lies, from the image's top left.
func (r raster) pixel(p vg.Point) (x, y float64) {
	return p.X.Dots(dpi), float64(r.pixels.Rect.Dy()) - p.Y.Dots(dpi)
}

func (r raster) dots(centres []vg.Point, radius vg.Length, colour Colour) {
	reach, opacity := radius.Dots(dpi)+0.5, float64(colour.A)/0xff
	ink := [3]float64{float64(colour.R), float64(colour.G), float64(colour.B)}
	for _, centre := range centres {
		cx, cy := r.pixel(centre)
		square := image.Rect(int(cx-reach), int(cy-reach), int(cx+reach)+1, int(cy+reach)+1).Intersect(r.pixels.Rect)
		for y := square.Min.Y; y < square.Max.Y; y++ {
			for x := square.Min.X; x < square.Max.X; x++ {
				dx, dy := float64(x)+0.5-cx, float64(y)+0.5-cy
				if cover := reach - math.Sqrt(dx*dx+dy*dy); cover > 0 {
					part, old := opacity*min(cover, 1), r.pixels.Pix[r.pixels.PixOffset(x, y):][:3]
					for i, value := range old {
						old[i] = uint8(float64(value) + part*(ink[i]-float64(value)) + 0.5)
					}
				}
			}
		}
	}
}

func (r raster) paint(where vg.Rectangle, picture func(width, height int) *image.Paletted) {
	left, bottom := r.pixel(where.Min)
	right, top := r.pixel(where.Max)
	target := image.Rect(int(left), int(top), int(right)+1, int(bottom)+1)
	source := picture(target.Dx(), target.Dy())
	colours := make([][4]uint8, len(source.Palette))
	for i, c := range source.Palette {
		red, green, blue, _ := c.RGBA()
		colours[i] = [4]uint8{uint8(red >> 8), uint8(green >> 8), uint8(blue >> 8), 0xff}
	}
	for y := range target.Dy() {
		row := r.pixels.Pix[r.pixels.PixOffset(target.Min.X, target.Min.Y+y):]
		for x, index := range source.Pix[y*source.Stride:][:target.Dx()] {
			*(*[4]uint8)(row[4*x:]) = colours[index]
		}
	}
}

// PNG draws the figure at 300 dots to the inch.
func (f *Figure) PNG() ([]byte, error) {
	l := f.layOut()
	c := newRaster(l.width, l.height)
	l.draw(c)
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, paletted(c.pixels)); err != nil {
		return nil, err
	}
	return withResolution(out.Bytes()), nil
}

// withResolution adds a pHYs chunk after the header, so that a document sets
// the picture at its intended size.
func withResolution(file []byte) []byte {
	const headerEnd, unitIsMetre = 33, 1
	perMetre := uint32(math.Round(dpi / 0.0254))
	order := binary.BigEndian
	body := append(order.AppendUint32(order.AppendUint32([]byte("pHYs"), perMetre), perMetre), unitIsMetre)
	chunk := append(order.AppendUint32(nil, uint32(len(body)-4)), body...)
	return slices.Insert(file, headerEnd, order.AppendUint32(chunk, crc32.ChecksumIEEE(body))...)
}
