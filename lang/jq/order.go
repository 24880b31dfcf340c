package jq

import (
	"slices"

	"runq/runs/rawjson"
)

// keyOrder puts the keys of an object that gojq made in the order that the
// user would expect: as the last constructor wrote them, else as the input had
// them, else by name.
type keyOrder struct {
	constructors [][]string // the last first
	leading      [][]string // those on the left of a +
}

// maxModels bounds the input objects that one new object is compared with.
const maxModels = 16

func newKeyOrder(uses *Uses) *keyOrder {
	o := &keyOrder{}
	for _, e := range slices.Backward(uses.all) {
		if e.Op == Object {
			o.constructors = append(o.constructors, e.Keys())
		} else if e.Op == Operator && e.Name == "+" && e.Args[0].Op == Object {
			o.leading = append(o.leading, e.Args[0].Keys())
		}
	}
	return o
}

// Keys returns the keys that an Object spells out, each once.
func (e *Expr) Keys() (keys []string) {
	for i := 0; i < len(e.Args); i += 2 {
		if key := e.Args[i]; key.Op == Literal && key.Value.Kind() == rawjson.KindString && !slices.Contains(keys, key.Value.Text()) {
			keys = append(keys, key.Value.Text())
		}
	}
	return keys
}

func (o *keyOrder) of(m map[string]any, c *codec) []string {
	for _, keys := range o.constructors {
		if len(keys) == len(m) && shared(keys, m) == len(m) {
			return keys
		}
	}
	rest := make(map[string]any, len(m))
	for key := range m {
		rest[key] = nil
	}
	ordered := make([]string, 0, len(m))
	place := func(keys []string) {
		for _, key := range keys {
			if _, ok := rest[key]; ok {
				delete(rest, key)
				ordered = append(ordered, key)
			}
		}
	}
	for _, keys := range o.leading {
		if shared(keys, m) == len(keys) {
			place(keys)
		}
	}
	for len(rest) > 1 {
		model := o.likest(rest, c)
		if model == nil {
			break
		}
		place(model)
	}
	for key := range rest {
		ordered = append(ordered, key)
	}
	slices.Sort(ordered[len(ordered)-len(rest):])
	return ordered
}

// likest returns the keys of the constructor or input object that has the most of rest's, or nil.
func (o *keyOrder) likest(rest map[string]any, c *codec) (keys []string) {
	most, text := 0, ""
	for _, constructor := range o.constructors {
		if n := shared(constructor, rest); n > most {
			most, keys = n, constructor
		}
	}
	consider := func(list []object) {
		for _, model := range list[:min(len(list), maxModels)] {
			if len(model.value) <= most {
				continue
			}
			n := 0
			for key := range rest {
				if _, ok := model.value[key]; ok {
					n++
				}
			}
			if n > most {
				most, text = n, model.text
			}
		}
	}
	consider(c.objects.list)
	for _, constant := range c.constants {
		consider(constant.objects.list)
	}
	if text != "" {
		keys = nil
		for key := range view(text).Fields() {
			keys = append(keys, string(key))
		}
	}
	return keys
}

func shared(keys []string, m map[string]any) (n int) {
	for _, key := range keys {
		if _, ok := m[key]; ok {
			n++
		}
	}
	return n
}
