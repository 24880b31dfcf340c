package engine

import "runq/lang/compile"

var takeStage = &stage{
	Signature: compile.Signature{
		Name: "take", Usage: "take(N; by: KEY)", Params: []*compile.Param{countParam, byParam},
		Doc: "The first N rows, or the first N of each key, in stream order.",
	},
	keeps:   keepsRows,
	follows: true,
	build: func(u *use, f flow) flow {
		rows, limit := u.limited(f, false)
		return flow{rows: func(yield func(batch) bool) error {
			var taken perKey[int]
			out, stops := newEmitter(yield, asItIs), u.Arg("by") == nil && !u.drains
			return u.pass(rows, out, func(r *row) bool {
				n := taken.of(r)
				if *n++; *n <= *limit && !out.add(r) {
					return false
				}
				return *n < *limit || !stops
			})
		}}
	},
}

// limited starts the task of take or tail. The limit is known once rows come.
func (u *use) limited(f flow, last bool) (rows rowStream, limit *int) {
	in, limit := u.intake(), new(int)
	in.shortlist = &shortlist{last: last}
	in.prepare = func() (err error) {
		// Rows that come in order are better streamed through take, which can stop them.
		if *limit, err = u.count(u.Arg("n")); !u.Reference && (last || u.sortsFiles(f)) {
			in.shortlist.size = *limit
		}
		return err
	}
	return u.collect(f, in), limit
}

// sortsFiles reports whether none of a flow's rows can be passed on before its whole run is read.
func (s *scope) sortsFiles(f flow) bool {
	if f.source == nil || s.Follow {
		return false
	}
	chosen, err := f.source.runs()
	return err == nil && len(chosen) > 0 && !s.Reader.InFileOrder(chosen[0])
}
