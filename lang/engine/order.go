package engine

import (
	"runq/lang/compile"
	"runq/runs/rawjson"
)

var orderStage = &stage{
	Signature: compile.Signature{
		Name: "order", Usage: "order(asc: f; desc: g; …)",
		Params: []*compile.Param{{Name: "asc", Bare: true, Repeated: true}, {Name: "desc", Repeated: true}},
		Doc:    "The rows, stably sorted, with nulls last in both directions. order(f) is ascending.",
		Check: func(s *compile.Stage) error {
			if len(s.Args) == 0 {
				return s.Name.Errorf("order lacks something to sort by").WithHint("write order(.) or order(desc: .n)")
			}
			return nil
		},
	},
	keeps: keepsRows,
	build: buildOrder,
}

const nullsLast = 0xff // above the first byte of every sort key, inverted or not

func buildOrder(u *use, f flow) flow {
	in := u.intake()
	in.extra = func(l *lane, p *port) extractor { return sortKeyOf(u.Args, l, p) }
	if limit := u.takenNext(); limit != nil && !u.Reference {
		in.shortlist, in.uses = &shortlist{}, append(in.uses, u.uses(limit.Arg("n").Expr)...)
		if by := limit.Arg("by"); by != nil {
			in.key, in.uses = by, append(in.uses, u.uses(by.Expr)...)
		}
		in.prepare = func() (err error) {
			in.shortlist.size, err = u.count(limit.Arg("n"))
			return err
		}
	}
	rows := u.collect(f, in)
	return flow{rows: func(yield func(batch) bool) error {
		var all []*row
		err := rows.each(func(r *row) { all = append(doubling(all, 1), r) })
		if err != nil || len(all) == 0 {
			return err
		}
		if all = arranged(all, sortByBytes(len(all), func(i int) []byte { return all[i].extra() })); all[0].extra()[0] == nullsLast {
			u.allNull.Store(true)
		}
		newEmitter(yield, asItIs).addAll(all)
		return nil
	}}
}

// takenNext returns the next step if that is take.
func (u *use) takenNext() *compile.Stage {
	if len(u.later) > 0 && u.later[0].Stage != nil && u.later[0].Stage.Name.Text() == "take" {
		return u.later[0].Stage
	}
	return nil
}

func sortKeyOf(args []*compile.Arg, l *lane, p *port) extractor {
	keys, descending := make([]*program, len(args)), make([]bool, len(args))
	for i, arg := range args {
		keys[i], descending[i] = l.argument(arg, p), arg.Param.Name == "desc"
	}
	return func(dst []byte) ([]byte, fate) {
		for i, key := range keys {
			v, err := key.One()
			if !key.ok(err) {
				return dst, drop
			}
			if v.IsNull() {
				dst = append(dst, nullsLast)
				continue
			}
			start := len(dst)
			dst = rawjson.AppendSortKey(dst, v)
			for j := start; descending[i] && j < len(dst); j++ {
				dst[j] = ^dst[j]
			}
		}
		return dst, keep
	}
}
