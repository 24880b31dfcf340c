package engine

import "unsafe"

// Touching fresh memory costs more than working out the rows that go into it,
// so what grows with the input is allocated here, in few and large pieces.

// slab returns an empty slice with room for n items.
func slab[T any](n int) []T {
	items := make([]T, 0, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= 64<<10 {
		prefault(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), size))
	}
	return items
}

// nextSlab returns an empty slab, larger than the last up to a point, with room for at least n items.
func nextSlab[T any](last []T, n int) []T {
	const largest = 6 << 20
	return slab[T](max(n, min(2*cap(last), largest/int(unsafe.Sizeof(*new(T))))))
}

// doubling returns the items with room for n more. append grows a long slice by only a quarter.
func doubling[T any](items []T, n int) []T {
	if cap(items)-len(items) >= n {
		return items
	}
	return append(slab[T](2*len(items)+n), items...)
}
