package engine

import (
	"hash/maphash"

	"runq/runs/rawjson"
)

// A keyTable numbers keys in order of first appearance. Unlike a map it holds
// no pointers and allocates nothing for a key, of which there can be one for each row.
type keyTable struct {
	slots []uint64 // the hash above, the number plus one below; 0 if free
	text  []byte
	ends  []int // of each key in text
}

var keySeed = maphash.MakeSeed()

func hashOf(key []byte) uint32 { return uint32(maphash.Bytes(keySeed, key)) }

func (t *keyTable) size() int { return len(t.ends) }

// key returns the key with that number, which stays valid.
func (t *keyTable) key(number int) rawjson.Value {
	start := 0
	if number > 0 {
		start = t.ends[number-1]
	}
	return t.text[start:t.ends[number]]
}

// number returns the key's number, which is the table's former size if it is new.
func (t *keyTable) number(key []byte, hash uint32) int {
	if 2*t.size() >= len(t.slots) {
		t.grow()
	}
	for i := int(hash); ; i++ {
		switch slot := &t.slots[i&(len(t.slots)-1)]; {
		case *slot == 0:
			t.text = append(doubling(t.text, len(key)), key...)
			t.ends = append(doubling(t.ends, 1), len(t.text))
			*slot = uint64(hash)<<32 | uint64(t.size())
			return t.size() - 1
		case uint32(*slot>>32) == hash && string(t.key(int(uint32(*slot))-1)) == string(key):
			return int(uint32(*slot)) - 1
		}
	}
}

func (t *keyTable) grow() {
	old := t.slots
	t.slots = slab[uint64](max(4*len(old), 64))
	t.slots = t.slots[:cap(t.slots)]
	for _, slot := range old {
		for i := int(slot >> 32); slot != 0; i++ {
			if free := &t.slots[i&(len(t.slots)-1)]; *free == 0 {
				*free = slot
				break
			}
		}
	}
}

// A key is one lane's record of a value of a stage's by. The lane's rows share
// it, so the stage's serial part has to look it up only once.
type key struct {
	text rawjson.Value // as rawjson.AppendKey spells it
	hash uint32

	index int32     // the key's number in
	table *keyTable // this table of the serial part
}

func (k *key) value() rawjson.Value {
	if k == nil {
		return rawjson.Null
	}
	return k.text
}

// laneKeys are the keys that one lane has met.
type laneKeys struct {
	table keyTable
	keys  []*key
	spare []key
}

func (l *laneKeys) intern(text []byte) *key {
	hash := hashOf(text)
	n := l.table.number(text, hash)
	if n == len(l.keys) {
		if len(l.spare) == cap(l.spare) {
			l.spare = nextSlab(l.spare, 8)
		}
		l.spare = append(l.spare, key{text: l.table.key(n), hash: hash})
		l.keys = append(doubling(l.keys, 1), &l.spare[len(l.spare)-1])
	}
	return l.keys[n]
}

// perKey holds a stage's state for each key, in order of first appearance.
type perKey[T any] struct {
	states []T
	table  keyTable
}

// of returns the state for a row's key, which is valid until the next call.
func (p *perKey[T]) of(r *row) *T {
	n := 0
	if k := r.key; k != nil {
		if k.table != &p.table {
			k.table, k.index = &p.table, int32(p.table.number(k.text, k.hash))
		}
		n = int(k.index)
	}
	if n == len(p.states) {
		p.states = doubling(p.states, 1)[:n+1]
	}
	return &p.states[n]
}
