package engine

import (
	"bytes"
	"slices"
)

// A shortlist says that a stage will use only the first or last few rows of each
// key, by their extra bytes and then in stream order. Each lane then keeps only
// its own few, and the stage still does all of its work on those.
type shortlist struct {
	size int // 0 while there is none
	last bool
}

const maxShortlist = 10_000

func (s *shortlist) applies() bool { return 0 < s.size && s.size <= maxShortlist }

// A finalist is a row and its number among those that its lane has taken, which orders the outputs for one event.
type finalist struct {
	row
	number int
}

func (a *finalist) before(b *finalist) bool {
	return a.position.Before(b.position) || a.position == b.position && a.number < b.number
}

func (s *shortlist) newSink(c *collector) sink {
	worse := func(a, b *finalist) bool {
		if order := bytes.Compare(a.extra(), b.extra()); order != 0 {
			return order > 0
		}
		return a.before(b) == s.last
	}
	lists := map[*key]*heapOf[*finalist]{}
	next, taken := &finalist{}, 0
	take := func() {
		if c.describe(&next.row, next.data[:0]) == drop {
			return
		}
		taken++
		next.number = taken
		list := lists[next.key]
		if list == nil {
			list = &heapOf[*finalist]{less: worse}
			lists[next.key] = list
		}
		switch {
		case len(list.items) < s.size:
			c.complete(&next.row, keep)
			list.items, next = append(list.items, next), &finalist{}
			if len(list.items) == s.size {
				list.init()
			}
		case worse(list.items[0], next):
			c.complete(&next.row, keep)
			list.items[0], next = next, list.items[0]
			list.down(0)
		}
	}
	finish := func() []row {
		var all []*finalist
		for _, list := range lists {
			all = append(all, list.items...)
		}
		slices.SortFunc(all, func(a, b *finalist) int {
			if a.before(b) {
				return -1
			}
			return 1
		})
		rows := make([]row, len(all))
		for i, f := range all {
			rows[i] = f.row
		}
		return rows
	}
	return sink{take: take, finish: finish}
}
