package chart

import (
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// Colour is a colour and its opacity.
type Colour = color.NRGBA

func rgb(hex uint32) Colour {
	return Colour{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// The colours that pictures name.
var (
	Ink       = rgb(0x1f2430)
	Grey      = rgb(0x6b7280)
	Pale      = rgb(0xd5d9df)
	Vermilion = rgb(0xd55e00)
	Blue      = rgb(0x0072b2)
	White     = rgb(0xffffff)

	gridColour = rgb(0xe9ebef)
)

// palette is Okabe and Ito's set for colour-blind readers, and then the hues of
// Paul Tol's muted set that lie furthest from it.
var palette = [...]uint32{
	0xd55e00, 0x0072b2, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9,
	0x332288, 0x999933, 0x882255, 0x777777, 0x117733, 0xddcc77,
}

// GroupColour returns the colour of a group, counted from 1. Group 0 stands for
// none, and is grey.
func GroupColour(group int) Colour {
	if group < 1 {
		return Grey
	}
	return rgb(palette[(group-1)%len(palette)])
}

// Faded returns c with the given opacity.
func Faded(c Colour, opacity float64) Colour {
	c.A = uint8(255 * opacity)
	return c
}

// ramp darkens steadily, so it keeps its order in grey and for any reader.
var ramp = [...]uint32{0xf7fbd9, 0xd3eeb8, 0x97d6b9, 0x52bcc2, 0x2498c1, 0x2166ac, 0x253a97}

// shades is how many steps of the ramp are used. Steps read as contours.
const shades = 14

// shadeOf returns the step of the ramp for a level from 0 to 1.
func shadeOf(level float64) int { return min(max(int(level*shades), 0), shades-1) }

func shadeColour(shade int) Colour {
	at, part := math.Modf(float64(shade*(len(ramp)-1)) / (shades - 1))
	a, b := rgb(ramp[int(at)]), rgb(ramp[min(int(at)+1, len(ramp)-1)])
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-part) + float64(b)*part) }
	return Colour{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 0xff}
}

// A pen is a way of writing text.
type pen struct {
	size   vg.Length
	bold   bool
	colour Colour
}

var (
	titlePen  = pen{9.5, true, Ink}
	labelPen  = pen{9, false, Ink}
	legendPen = pen{8, false, Ink}
	tickPen   = pen{8, false, rgb(0x434a57)}
	notePen   = pen{7.5, false, Ink}
	powerPen  = pen{6, false, tickPen.colour}
)

// The fonts are parsed at first use, so that a command which draws nothing does
// not wait for them.
var regularFont, boldFont = lazyFont(liberationsansregular.TTF), lazyFont(liberationsansbold.TTF)

func lazyFont(ttf []byte) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		parsed, err := sfnt.Parse(ttf)
		if err != nil {
			panic(err) // it is compiled in
		}
		return parsed
	})
}

func (p pen) font() *sfnt.Font {
	if p.bold {
		return boldFont()
	}
	return regularFont()
}

// capHeight is the height of a digit or a capital.
func (p pen) capHeight() vg.Length { return 0.69 * p.size }

var fontBuffers = sync.Pool{New: func() any { return new(sfnt.Buffer) }}

// typeset calls place with each glyph of a text and where it starts, and returns
// the width. A character that the font lacks gets a box, and a full square of
// room, as an SVG's viewer will take it from another font.
func (p pen) typeset(text string, place func(glyph sfnt.GlyphIndex, along vg.Length)) (width vg.Length) {
	face, buffer := p.font(), fontBuffers.Get().(*sfnt.Buffer)
	defer fontBuffers.Put(buffer)
	em := fixed.Int26_6(face.UnitsPerEm())
	scale := p.size / vg.Length(em)
	var previous sfnt.GlyphIndex
	for _, letter := range text { // the font is compiled in, so an error can only mean that it has no such entry
		glyph, _ := face.GlyphIndex(buffer, letter)
		advance, _ := face.GlyphAdvance(buffer, glyph, em, font.HintingNone)
		if glyph == 0 {
			glyph, _ = face.GlyphIndex(buffer, '□')
			advance = em
		}
		kern, _ := face.Kern(buffer, previous, glyph, em, font.HintingNone)
		place(glyph, width+scale*vg.Length(kern))
		width, previous = width+scale*vg.Length(kern+advance), glyph
	}
	return width
}

func (p pen) width(text string) vg.Length {
	return p.typeset(text, func(sfnt.GlyphIndex, vg.Length) {})
}

// oneLine blanks the characters that have no glyph, some of which XML forbids.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// fit returns a user's text as one printable line, cut in the middle if it is
// wider than room: names that are alike tend to differ at their ends.
func (p pen) fit(text string, room vg.Length) string {
	const longest = 200
	runes := []rune(oneLine(text))
	if len(runes) <= longest && p.width(string(runes)) <= room {
		return string(runes)
	}
	for keep := min(len(runes)-1, longest); keep > 0; keep -= 1 + keep/16 {
		tail := keep / 3
		if cut := string(runes[:keep-tail]) + "…" + string(runes[len(runes)-tail:]); p.width(cut) <= room {
			return cut
		}
	}
	return "…"
}

// Alignments of text: the share of its width that lies before its anchor.
const (
	alignLeft   = 0
	alignCentre = 0.5
	alignRight  = 1
)

// write draws text with its baseline through at.
func (p pen) write(c surface, text string, at vg.Point, align vg.Length) {
	if text == "" {
		return
	}
	if align != alignLeft {
		at.X -= align * p.width(text)
	}
	c.text(p, text, at, false)
}
