package engine

import (
	"encoding/binary"
	"sort"

	"runq/lang/compile"
	"runq/lang/jq"
	"runq/runs"
	"runq/runs/rawjson"
)

var pairStage = &stage{
	Signature: compile.Signature{
		Name: "pair", Usage: "pair(by: KEY; open: COND; close: COND; opened: TIME; at: TIME)",
		Params: []*compile.Param{byParam, {Name: "open", Required: true}, {Name: "close", Required: true}, {Name: "opened"}, atParam},
		Doc: "{key, open, close, ms} as each pair closes, and at the end of each run those never closed, oldest first, with close null. " +
			"A close with nothing open has open null. It takes the oldest open row of its key or, with opened, the one nearest that time. " +
			"A row that meets both conditions closes first, then opens.",
	},
	keeps: func(out *jq.Need) *jq.Need { return out.Field("open").Or(out.Field("close")) },
	timed: true,
	build: buildPair,
}

// A row's extra bytes are its roles, then for a close the time at which it was opened.
const (
	opens = 1 << iota
	closes
)

type pair struct{ open, close *row }

func buildPair(u *use, f flow) flow {
	in := u.intake()
	in.second, in.extra = u.out.value.Field("close"), u.pairRoles
	byRun, build := u.inTimeOrder(f, in), u.pairBuilder()
	wanted := new(runs.Everything)
	return flow{wanted: wanted, rows: func(yield func(batch) bool) error {
		out := newEmitter(yield, build)
		closedMatter := wanted.AllowsFilled("close") // a search for the unclosed need not see millions of others
		return byRun(func(rows []*row) bool {
			var open perKey[openRows]
			var spare [][]openRow // of keys that have nothing open now
			for i, r := range rows {
				roles, list := r.extra()[0], open.of(r)
				if roles&closes != 0 {
					opener := list.take(runs.Time(binary.LittleEndian.Uint64(r.extra()[1:])), &spare)
					if closedMatter && !out.add(pair{opener, r}) {
						return false
					}
				}
				if roles&opens != 0 {
					list.add(numbered{r, i}, &spare)
				}
			}
			var left []numbered
			for i := range open.states {
				left = open.states[i].appendRemaining(left)
			}
			for _, r := range inOrder(left) {
				out.add(pair{open: r})
			}
			return out.flush()
		})
	}}
}

func (u *use) pairRoles(l *lane, in *port) extractor {
	open, shut, opened := l.argument(u.Arg("open"), in), l.argument(u.Arg("close"), in), l.argument(u.Arg("opened"), in)
	l.narrow(in, open.Holds.Or(shut.Holds))
	return func(dst []byte) ([]byte, fate) {
		roles, result := byte(0), drop
		if shut.holds() {
			roles, result = closes, keepAsSecond
		}
		if open.holds() {
			roles, result = roles|opens, keep
		}
		if dst = append(dst, roles); roles&closes == 0 {
			return dst, result
		}
		when := runs.NoTime
		if opened != nil {
			var ok bool
			if when, ok = opened.time(); !ok {
				return dst, drop
			}
		}
		return binary.LittleEndian.AppendUint64(dst, uint64(when)), result
	}
}

func (u *use) pairBuilder() func([]byte, pair) ([]byte, runs.Origin) {
	open, timed := u.keyOpener(), u.out.value.Field("ms") != nil
	side := func(dst []byte, r *row) []byte {
		if r == nil {
			return append(dst, rawjson.Null...)
		}
		return append(dst, r.text()...)
	}
	return func(dst []byte, p pair) ([]byte, runs.Origin) {
		first, length := p.open, runs.NoTime
		if first == nil {
			first = p.close
		} else if p.close != nil && timed {
			length = p.close.at() - p.open.at()
		}
		dst = side(append(open(dst, first), `,"open":`...), p.open)
		dst = side(append(dst, `,"close":`...), p.close)
		return append(length.AppendMillis(append(dst, `,"ms":`...)), '}'), first.origin
	}
}

// openRows are the open rows of one key, in time order. Taking one leaves a
// gap with pointers past it, so that any can be taken without moving the others.
type openRows struct {
	slots []openRow
	count int
}

type openRow struct {
	numbered   // its row is nil once taken
	at         runs.Time
	next, prev int32 // for a gap, slots nearer to the next open rows
}

func (o *openRows) add(r numbered, spare *[][]openRow) {
	if last := len(*spare) - 1; o.slots == nil && last >= 0 {
		o.slots, *spare = (*spare)[last], (*spare)[:last]
	}
	o.slots, o.count = append(o.slots, openRow{numbered: r, at: r.at()}), o.count+1
}

// take removes and returns the row nearest the time, the older on a tie, or nil. NoTime is before all.
func (o *openRows) take(when runs.Time, spare *[][]openRow) *row {
	if o.count == 0 {
		return nil
	}
	from := func(t runs.Time) int {
		return sort.Search(len(o.slots), func(i int) bool { return o.slots[i].at >= t })
	}
	split := 0
	if o.count > 1 {
		split = from(when)
	}
	i, before := o.skip(split, true), o.skip(split-1, false)
	if i == len(o.slots) || before >= 0 && when-o.slots[before].at <= o.slots[i].at-when {
		i = o.skip(from(o.slots[before].at), true)
	}
	slot := &o.slots[i]
	r := slot.row
	slot.row, slot.next, slot.prev = nil, int32(i+1), int32(i-1)
	if o.count--; o.count == 0 {
		o.slots, *spare = nil, append(*spare, o.slots[:0])
	}
	return r
}

// skip returns the first slot from i on, in one direction, that is no gap, and shortens the way there.
func (o *openRows) skip(i int, forward bool) int {
	link := func(i int) *int32 {
		if forward {
			return &o.slots[i].next
		}
		return &o.slots[i].prev
	}
	end := i
	for 0 <= end && end < len(o.slots) && o.slots[end].row == nil {
		end = int(*link(end))
	}
	for i != end {
		next := link(i)
		i, *next = int(*next), int32(end)
	}
	return end
}

func (o *openRows) appendRemaining(dst []numbered) []numbered {
	for _, slot := range o.slots {
		if slot.row != nil {
			dst = append(dst, slot.numbered)
		}
	}
	return dst
}
