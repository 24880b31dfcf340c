package runs

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"runq/runs/rawjson"
)

// A prefilter finds the lines of a chunk that hold one of a filter's literals,
// or an escape that could hide one, without looking at the lines as JSON.
type prefilter struct {
	probes  []rawjson.Probe
	escapes rawjson.Escapes
}

var newlineProbe = rawjson.NewProbe("\n", nil)

// Literals returns the texts of which a line must hold one to pass the filter,
// the rarest in the sample where there is a choice. It returns nil if there are
// none, or so many that scanning every line is quicker.
func (f Filter) Literals(sample []byte) []string {
	var literals []string
	for _, c := range f {
		best, fewest := "", len(sample)+1
		for _, t := range c {
			literal := t.literal()
			if n := bytes.Count(sample, []byte(literal)); literal != "" && (n < fewest || n == fewest && len(literal) > len(best)) {
				best, fewest = literal, n
			}
		}
		if best == "" {
			return nil
		}
		literals = append(literals, best)
	}
	if literals = withSharedStarts(literals, sample); len(literals) > 9 || len(literals) > 2 && !rawjson.Vectorized {
		return nil
	}
	return literals
}

// withSharedStarts replaces literals by the start that they share, where that is
// still rare. Related events are named alike, and each literal costs a search.
func withSharedStarts(literals []string, sample []byte) (fewer []string) {
	const shortest, bytesPerMatch = 8, 8 << 10
	slices.Sort(literals)
	for _, literal := range literals {
		last, n := "", 0
		if len(fewer) > 0 {
			last = fewer[len(fewer)-1]
		}
		for n < min(len(last), len(literal)) && last[n] == literal[n] {
			n++
		}
		if n > 0 && n == len(last) || n >= shortest && bytes.Count(sample, []byte(last[:n])) <= len(sample)/bytesPerMatch {
			fewer[len(fewer)-1] = last[:n]
		} else {
			fewer = append(fewer, literal)
		}
	}
	return fewer
}

// literal returns the longest stretch of the test's text that only a \u escape
// of an ASCII character can spell otherwise, with the quotes that must adjoin it.
func (t Test) literal() string {
	madeForBadLines := t.on("event") && t.accepts(unparsed) || slices.Equal(t.Path, []string{"data", "line"})
	if t.Op == NotNull || t.added() || madeForBadLines {
		return ""
	}
	const quote = "\x00"
	text := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '"' || r == '\\' || r == '/' {
			return '\n'
		}
		return r
	}, t.Text)
	if t.Op == Equals {
		text = quote + text + quote
	}
	longest := slices.MaxFunc(strings.Split(text, "\n"), func(a, b string) int { return len(a) - len(b) })
	if len(longest) < 3 {
		return ""
	}
	return strings.ReplaceAll(longest, quote, `"`)
}

func newPrefilter(f Filter, text []byte) *prefilter {
	literals := f.Literals(text)
	if literals == nil {
		return nil
	}
	p := &prefilter{}
	for _, literal := range literals {
		p.probes = append(p.probes, rawjson.NewProbe(literal, text[len(text)-min(len(text), 16<<10):]))
		p.escapes.Add(strings.Trim(literal, `"`))
	}
	return p
}

// candidates steps through the lines of a chunk that a prefilter marked.
type candidates struct {
	hits, newlines rawjson.Bitmap
	word, lines    int // that many newlines lie before that word of the bitmap
}

// search returns the number of newlines in the text.
func (c *candidates) search(p *prefilter, text []byte) (newlines int) {
	*c = candidates{hits: c.hits.Reset(len(text)), newlines: c.newlines.Reset(len(text))}
	// In pieces, so that every probe but the first finds the text in the nearest cache.
	const piece = 16 << 10
	for from := 0; from < len(text); from += piece {
		part := text[from:min(from+piece, len(text))]
		newlineProbe.Mark(c.newlines[from/64:], part)
		p.escapes.Mark(c.hits[from/64:], text[from:min(from+piece+8, len(text))])
		for i := range p.probes {
			probe := &p.probes[i]
			probe.Mark(c.hits[from/64:], text[from:min(from+piece+probe.Reach(), len(text))])
		}
	}
	for _, word := range c.newlines {
		newlines += bits.OnesCount64(word)
	}
	return newlines
}

// next returns the offset and index of the first marked line that starts at from or later.
func (c *candidates) next(from int) (start, index int, ok bool) {
	w := from / 64
	word := c.hits[w] &^ (1<<(from%64) - 1)
	for word == 0 {
		if w++; w == len(c.hits) {
			return 0, 0, false
		}
		word = c.hits[w]
	}
	for ; c.word < w; c.word++ {
		c.lines += bits.OnesCount64(c.newlines[c.word])
	}
	before := c.newlines[w] & (word&-word - 1)
	index = c.lines + bits.OnesCount64(before)
	for before == 0 && w > 0 {
		w--
		before = c.newlines[w]
	}
	return w*64 + bits.Len64(before), index, true
}
