package engine

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"runq/lang/compile"
	"runq/lang/jq"
	"runq/runs"
	"runq/runs/rawjson"
)

// A row is what a stage gets of each input row: its arguments, worked out by a lane, and the parts that it keeps.
type row struct {
	data           []byte // the key, the stage's extra bytes, the text
	keyEnd, textAt uint32
	origin         runs.Origin
	position       runs.Position
	at             runs.Time // for a time stage
}

const rowSize = int(unsafe.Sizeof(row{}))

func (r *row) key() rawjson.Value  { return r.data[:r.keyEnd] }
func (r *row) extra() []byte       { return r.data[r.keyEnd:r.textAt] }
func (r *row) text() rawjson.Value { return r.data[r.textAt:] }

// An intake says what a stage wants of each row.
type intake struct {
	label   string
	uses    []*variable
	prepare func() error
	held    bool // see task

	keep   *jq.Need
	second *jq.Need // for rows that play another part
	origin bool     // the row's time matters later

	keyed bool
	key   *compile.Arg // nil makes every key null

	untimed *atomic.Int64 // set for a time stage; it counts the rows that were left out
	at      *compile.Arg

	// extra compiles what else the stage wants to know. May be nil.
	extra func(*lane, *port) extractor

	// shortlist, if it is set once the task is prepared, says that most rows cannot matter.
	shortlist *shortlist
}

// An extractor appends a row's extra bytes, and says what becomes of the row.
type extractor func(dst []byte) ([]byte, fate)

type fate uint8

const (
	drop fate = iota
	keep
	keepAsSecond // with the parts that intake.second needs
)

// collect starts the task that takes a flow into a stage.
func (s *scope) collect(f flow, in intake) rowStream {
	return s.start(&task{label: in.label, flow: f, uses: in.uses, prepare: in.prepare, held: in.held, newSink: in.newSink})
}

// A collector makes the rows of one lane.
type collector struct {
	*intake
	lane    *lane
	port    *port
	key     *program
	clock   func() (runs.Time, bool)
	extra   extractor
	project [keepAsSecond + 1]func([]byte) []byte

	scratch []byte
	rows    []row
	order   []ranked
	slab    []byte
}

func (in *intake) newSink(l *lane, p *port) sink {
	c := &collector{intake: in, lane: l, port: p, key: l.argument(in.key, p)}
	c.project[keep], c.project[keepAsSecond] = p.projector(in.keep), p.projector(in.second)
	if in.untimed != nil {
		c.clock = l.clock(in.at, p)
	}
	if in.extra != nil {
		c.extra = in.extra(l, p)
	}
	if in.shortlist != nil && in.shortlist.applies() {
		return in.shortlist.newSink(c)
	}
	return sink{take: c.take, flush: c.flush}
}

// describe works out all but the row's text and origin, with its data appended to dst.
func (c *collector) describe(r *row, dst []byte) (result fate) {
	result, ok := keep, true
	if c.extra != nil {
		if c.scratch, result = c.extra(c.scratch[:0]); result == drop {
			return drop
		}
	}
	if c.clock != nil {
		if r.at, ok = c.clock(); ok && r.at == runs.NoTime {
			c.untimed.Add(1)
		}
		if !ok || r.at == runs.NoTime {
			return drop
		}
	}
	if c.keyed {
		if dst, ok = c.key.appendKey(dst); !ok {
			return drop
		}
	}
	r.keyEnd, r.textAt = uint32(len(dst)), uint32(len(dst)+len(c.scratch))
	r.data, r.position = append(dst, c.scratch...), c.lane.position()
	return result
}

func (c *collector) complete(r *row, result fate) {
	r.data, r.origin = c.project[result](r.data), c.port.where(c.origin)
}

// Rows are written one after another into slabs, which start small since most tasks get few.
const (
	minRoom = 1 << 10
	maxSlab = 1 << 20
)

func (c *collector) take() {
	if cap(c.slab)-len(c.slab) < minRoom {
		c.slab = make([]byte, 0, min(max(4*cap(c.slab), 4*minRoom), maxSlab))
	}
	room := c.slab[len(c.slab):]
	c.rows = append(c.rows, row{})
	r := &c.rows[len(c.rows)-1]
	result := c.describe(r, room)
	if result == drop {
		c.rows = c.rows[:len(c.rows)-1]
		return
	}
	if c.complete(r, result); cap(r.data) == cap(room) { // else it has outgrown the slab and moved
		c.slab = c.slab[:len(c.slab)+len(r.data)]
	}
}

// flush returns the rows in stream order. They are sorted here, where they are still in the cache.
func (c *collector) flush() []row {
	if len(c.rows) == 0 {
		return nil
	}
	c.order = c.order[:0]
	for i := range c.rows {
		c.order = append(c.order, ranked{int64(c.rows[i].position.Time), i})
	}
	sortRanked(c.order)
	rows := make([]row, len(c.rows))
	for i, o := range c.order {
		rows[i] = c.rows[o.index]
	}
	c.rows = c.rows[:0]
	return rows
}

func wrongType(v rawjson.Value, want string) error { return fmt.Errorf("got %.40s, want %s", v, want) }

// A keyTable numbers keys in order of first appearance.
type keyTable struct {
	numbers map[string]int
	keys    []string
}

// number returns the key's number, which is the table's former size if it is new.
func (t *keyTable) number(key []byte) int {
	n, ok := t.numbers[string(key)]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[string]int{}
		}
		n, t.keys = len(t.keys), append(t.keys, string(key))
		t.numbers[t.keys[n]] = n
	}
	return n
}

// perKey holds a stage's state for each key.
type perKey[T any] struct {
	table  keyTable
	states []T
}

// of returns the state for a row's key, which is valid until the next call.
func (p *perKey[T]) of(r *row) *T {
	n := p.table.number(r.key())
	if n == len(p.states) {
		p.states = slices.Grow(p.states, 1)[:n+1]
	}
	return &p.states[n]
}
