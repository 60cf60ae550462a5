package emulator

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
)

// packed is a long list that JSON holds as little-endian float32, in base64.
type packed []float32

func pack(values []float64) (p packed) {
	if values != nil {
		p = make(packed, len(values))
	}
	for i, x := range values {
		p[i] = float32(x)
	}
	return p
}

func (p packed) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []float32(p))
	return base64.StdEncoding.AppendEncode(nil, data), err
}

func (p *packed) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(data)%4 != 0 {
		return errors.New("a packed list is not float32 in base64")
	}
	*p = make(packed, len(data)/4)
	for i := range *p {
		(*p)[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return nil
}

// at returns an element, or a default if the list is empty.
func (p packed) at(i int, otherwise float64) float64 {
	if len(p) == 0 {
		return otherwise
	}
	return float64(p[i])
}
