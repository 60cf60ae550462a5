package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// dpi is the resolution that journals ask for.
const dpi = 300

// PNG draws the figure at 300 dots to the inch.
func (f *Figure) PNG() []byte {
	l := f.layOut()
	r := newRaster(l.width, l.height)
	defer r.release()
	l.draw(r)
	return r.png()
}

var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return compressor
}}

// encodePNG returns a paletted picture, whose rows it asks for one by one. Package
// image/png would need them all at once, and cannot state the resolution, by
// which a document sets the picture at its intended size.
func encodePNG(size image.Point, dpi float64, palette []Colour, row func(y int, indices []uint8)) []byte {
	var data bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&data)
	line := make([]byte, 1+size.X) // the first byte says that it is not filtered
	for y := range size.Y {
		row(y, line[1:])
		_, _ = compressor.Write(line) // a buffer takes all
	}
	_ = compressor.Close()

	var colours []byte
	for _, c := range palette {
		colours = append(colours, c.R, c.G, c.B)
	}
	const bitDepth, indexedColour, unitIsMetre = 8, 3, 1
	order, perMetre := binary.BigEndian, int(math.Round(dpi/0.0254))
	pair := func(x, y int) []byte { return order.AppendUint32(order.AppendUint32(nil, uint32(x)), uint32(y)) }
	file := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(name string, body []byte) {
		file = append(append(order.AppendUint32(file, uint32(len(body))), name...), body...)
		file = order.AppendUint32(file, crc32.ChecksumIEEE(file[len(file)-len(body)-len(name):]))
	}
	chunk("IHDR", append(pair(size.X, size.Y), bitDepth, indexedColour, 0, 0, 0))
	chunk("pHYs", append(pair(perMetre, perMetre), unitIsMetre))
	chunk("PLTE", colours)
	chunk("IDAT", data.Bytes())
	chunk("IEND", nil)
	return file
}
