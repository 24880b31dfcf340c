package rawjson

import (
	"bytes"
	"cmp"
	"slices"
)

// A Bitmap has a bit for each byte of a text.
type Bitmap []uint64

// Reset returns an empty bitmap for a text of that size, in m's memory.
func (m Bitmap) Reset(size int) Bitmap {
	m = slices.Grow(m[:0], size/64+1)[:size/64+1]
	clear(m)
	return m
}

// Set sets the bit of an offset.
func (m Bitmap) Set(offset int) { m[offset/64] |= 1 << (offset % 64) }

// A Probe looks for a literal by four of its bytes, so it finds every
// occurrence and a few other places.
type Probe struct {
	offsets [4]int // the rarest byte first
	bytes   [4]byte
}

// NewProbe picks the bytes of a literal that are rarest in a sample of the text.
func NewProbe(literal string, sample []byte) Probe {
	var counts [256]int
	for _, c := range sample {
		counts[c]++
	}
	offsets := make([]int, len(literal))
	for i := range offsets {
		offsets[i] = i
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return cmp.Compare(counts[literal[a]], counts[literal[b]]) })
	// The last byte tells a name from the longer ones that it begins.
	offsets = append(offsets[:min(3, len(offsets))], len(literal)-1)
	var p Probe
	for i := range p.offsets {
		p.offsets[i] = offsets[min(i, len(offsets)-1)]
		p.bytes[i] = literal[p.offsets[i]]
	}
	return p
}

// Mark sets the bits of the places in text where the literal may start.
func (p *Probe) Mark(marks Bitmap, text []byte) {
	done := markBlocks(marks, text, p)
	p.markPortable(marks, text, done)
}

// Reach returns how many bytes after the start of a match the probe looks.
func (p *Probe) Reach() int { return slices.Max(p.offsets[:]) }

func (p *Probe) markPortable(marks Bitmap, text []byte, from int) {
	for last := len(text) - p.Reach(); from < last; from++ {
		i := bytes.IndexByte(text[from+p.offsets[0]:last+p.offsets[0]], p.bytes[0])
		if i < 0 {
			return
		}
		from += i
		if at := text[from:]; at[p.offsets[1]] == p.bytes[1] && at[p.offsets[2]] == p.bytes[2] && at[p.offsets[3]] == p.bytes[3] {
			marks.Set(from)
		}
	}
}

// Escapes looks for \u escapes of a set of ASCII characters, which would hide a literal from a Probe.
type Escapes struct {
	// An escape may be in the set if the entries for its last two hex digits share a bit.
	high [16]byte // by the value of a decimal digit
	low  [16]byte // by the low four bits of the digit's character
}

// Add adds the characters of a printable ASCII text to the set.
func (e *Escapes) Add(text string) {
	for _, c := range []byte(text) {
		bit := byte(1) << (c >> 4)
		e.high[c>>4] = bit
		e.low["0123456789abcdef"[c&15]&15] |= bit
	}
}

// Mark sets the bits of the places in text where such an escape may start.
func (e *Escapes) Mark(marks Bitmap, text []byte) {
	done := markEscapeBlocks(marks, text, e)
	e.markPortable(marks, text, done)
}

const escapeReach = len(`\u0000`) - 1

func (e *Escapes) markPortable(marks Bitmap, text []byte, from int) {
	for last := len(text) - escapeReach; from < last; from++ {
		i := bytes.IndexByte(text[from:last], '\\')
		if i < 0 {
			return
		}
		from += i
		if high, low := text[from+4]-'0', text[from+5]; high < 16 && low < 0x80 && e.high[high]&e.low[low&15] != 0 {
			marks.Set(from)
		}
	}
}
