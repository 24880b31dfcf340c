package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
)

// ranked is an item to be sorted, by its index in some slice.
type ranked struct {
	rank  int64
	index int
}

// sortRanked sorts by rank, stably. Events come nearly in time order, for
// which insertion is by far the quickest; if they turn out not to, it gives up on that.
func sortRanked(items []ranked) {
	moves := 0
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		for ; j > 0 && items[j-1].rank > item.rank; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
		if moves += i - j; moves > 32*i+1024 {
			radixSort(items)
			return
		}
	}
}

func radixSort(items []ranked) {
	const bits, mask = 11, 1<<11 - 1
	least := slices.MinFunc(items, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) }).rank
	var differing uint64
	for _, item := range items {
		differing |= uint64(item.rank - least)
	}
	from, to := items, slab[ranked](len(items))[:len(items)]
	for shift := 0; differing>>shift != 0; shift += bits {
		if differing>>shift&mask == 0 {
			continue
		}
		var starts [mask + 2]int
		for _, item := range from {
			starts[uint64(item.rank-least)>>shift&mask+1]++
		}
		for i := range mask {
			starts[i+1] += starts[i]
		}
		for _, item := range from {
			digit := uint64(item.rank-least) >> shift & mask
			to[starts[digit]] = item
			starts[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}

// merge yields the rows of sorted lists in stream order, without copying them.
// Chunks of one log hardly overlap, so most rows go in long stretches.
func merge(lists [][]row, yield func([]row) bool) {
	h := &heapOf[[]row]{
		items: slices.DeleteFunc(lists, func(rows []row) bool { return len(rows) == 0 }),
		less:  func(a, b []row) bool { return a[0].position.Before(b[0].position) },
	}
	for h.init(); len(h.items) > 0; {
		rows := h.items[0]
		n := len(rows)
		for _, rival := range h.items[1:min(3, len(h.items))] { // the second in order is one of these
			after := func(i int) bool { return rival[0].position.Before(rows[i].position) }
			if n > 1 && after(1) {
				n = 1
			} else if after(n - 1) {
				n = sort.Search(n, after)
			}
		}
		if !yield(rows[:n]) {
			return
		}
		if h.items[0] = rows[n:]; n < len(rows) {
			h.down(0)
		} else {
			h.pop()
		}
	}
}

// A heapOf has its least item first. Unlike container/heap it boxes nothing.
type heapOf[T any] struct {
	items []T
	less  func(a, b T) bool
}

func (h *heapOf[T]) init() {
	for i := len(h.items)/2 - 1; i >= 0; i-- {
		h.down(i)
	}
}

func (h *heapOf[T]) pop() {
	last := len(h.items) - 1
	h.items[0], h.items = h.items[last], h.items[:last]
	h.down(0)
}

// down moves an item that has grown to its place.
func (h *heapOf[T]) down(i int) {
	for {
		child := 2*i + 1
		if child+1 < len(h.items) && h.less(h.items[child+1], h.items[child]) {
			child++
		}
		if child >= len(h.items) || !h.less(h.items[child], h.items[i]) {
			return
		}
		h.items[i], h.items[child] = h.items[child], h.items[i]
		i = child
	}
}

// sortByBytes returns the order of n items by their keys, stably. It sorts by
// eight bytes at a time, and looks further only where those are equal.
func sortByBytes(n int, key func(int) []byte) []ranked {
	items := slab[ranked](n)[:n]
	for i := range items {
		items[i].index = i
	}
	sortFrom(items, key, 0)
	return items
}

func sortFrom(items []ranked, key func(int) []byte, offset int) {
	if len(items) < 12 || offset > 1024 {
		slices.SortStableFunc(items, func(a, b ranked) int { return bytes.Compare(key(a.index), key(b.index)) })
		return
	}
	first := key(items[0].index)
	common := len(first)
	for _, item := range items[1:] {
		other, i := key(item.index), offset
		for i < min(common, len(other)) && other[i] == first[i] {
			i++
		}
		if common = i; common == offset {
			break
		}
	}
	if common >= len(first) { // no key begins another, so all are equal
		return
	}
	for i, item := range items {
		var word [8]byte
		copy(word[:], key(item.index)[common:])
		items[i].rank = int64(binary.BigEndian.Uint64(word[:]) ^ 1<<63)
	}
	sortRanked(items)
	for start, end := 0, 1; start < len(items); start, end = end, end+1 {
		for end < len(items) && items[end].rank == items[start].rank {
			end++
		}
		if end-start > 1 {
			sortFrom(items[start:end], key, common+8)
		}
	}
}
