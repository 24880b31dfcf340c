package engine

import (
	"encoding/binary"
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
	data     []byte // the stage's extra bytes, then the text
	textAt   int
	key      *key // nil if the stage has no by
	origin   runs.Origin
	position runs.Position
}

const rowSize = int(unsafe.Sizeof(row{}))

func (r *row) extra() []byte       { return r.data[:r.textAt] }
func (r *row) text() rawjson.Value { return r.data[r.textAt:] }

// at returns the row's time for a time stage, which follows the extra bytes.
func (r *row) at() runs.Time { return runs.Time(binary.LittleEndian.Uint64(r.data[r.textAt-8:])) }

// An intake says what a stage wants of each row.
type intake struct {
	label   string
	uses    []*variable
	prepare func() error
	held    bool // see task

	keep   *jq.Need
	second *jq.Need // for rows that play another part
	origin bool     // the row's time matters later

	key *compile.Arg // may be nil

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
	keys    laneKeys
	rows    []row
	order   []ranked
	slab    []byte
	spare   []row // room for the rows of later chunks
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
	result = keep
	if c.extra != nil {
		if dst, result = c.extra(dst); result == drop {
			return drop
		}
	}
	if c.clock != nil {
		at, ok := c.clock()
		if ok && at == runs.NoTime {
			c.untimed.Add(1)
		}
		if !ok || at == runs.NoTime {
			return drop
		}
		dst = binary.LittleEndian.AppendUint64(dst, uint64(at))
	}
	if c.key != nil {
		var ok bool
		if c.scratch, ok = c.key.appendKey(c.scratch[:0]); !ok {
			return drop
		}
		r.key = c.keys.intern(c.scratch)
	}
	r.data, r.textAt, r.position = dst, len(dst), c.lane.position()
	return result
}

func (c *collector) complete(r *row, result fate) {
	r.data, r.origin = c.project[result](r.data), c.port.where(c.origin)
}

// Rows are written one after another into slabs, which start small since most tasks get few.
const minRoom = 1 << 10

func (c *collector) take() {
	if cap(c.slab)-len(c.slab) < minRoom {
		c.slab = nextSlab(c.slab, 4*minRoom)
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
	if cap(c.spare)-len(c.spare) < len(c.rows) {
		c.spare = nextSlab(c.spare, len(c.rows))
	}
	c.spare = c.spare[:len(c.spare)+len(c.rows)]
	rows := slices.Clip(lastOf(c.spare, len(c.rows)))
	for i, o := range c.order {
		rows[i] = c.rows[o.index]
	}
	c.rows = c.rows[:0]
	return rows
}

func wrongType(v rawjson.Value, want string) error { return fmt.Errorf("got %.40s, want %s", v, want) }
