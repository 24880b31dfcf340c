package engine

import (
	"slices"
	"sync/atomic"

	"runq/lang/compile"
	"runq/runs"
	"runq/runs/rawjson"
)

var aroundStage = &stage{
	Signature: compile.Signature{
		Name: "around", Usage: "around(COND; before: DUR; after: DUR; at: TIME)",
		Params: []*compile.Param{
			{Name: "condition", Bare: true, Required: true}, {Name: "before", Kind: compile.Constant}, {Name: "after", Kind: compile.Constant}, atParam,
		},
		Doc: "Each row, once, that lies that close to a row which meets COND.",
	},
	keeps: keepsRows,
	timed: true,
	build: buildAround,
}

// buildAround reads its input twice, so that it keeps only the rows that it yields.
func buildAround(u *use, f flow) flow {
	f = u.reusable(f, u.in)
	anchors := map[string][]runs.Time{} // by run, sorted
	found := u.findAnchors(f, anchors)
	var before, after runs.Time
	in := u.intake()
	in.uses = append(in.uses, found)
	in.prepare = func() (err error) {
		if before, err = u.duration("before", 0); err == nil {
			after, err = u.duration("after", 0)
		}
		return err
	}
	in.extra = func(l *lane, p *port) extractor {
		clock := l.clock(u.Arg("at"), p)
		var place *runs.Place
		times := anchors[""]
		return func(dst []byte) ([]byte, fate) {
			t, ok := clock()
			if origin := p.where(false); origin.Place != place {
				place, times = origin.Place, anchors[origin.Run()]
			}
			if ok && t == runs.NoTime {
				return dst, keep // to be counted as left out
			}
			if i, _ := slices.BinarySearch(times, t-after); ok && i < len(times) && times[i] <= t+before {
				return dst, keep
			}
			return dst, drop
		}
	}
	byRun := u.inTimeOrder(f, in)
	return flow{rows: func(yield func(batch) bool) error { return byRun(newEmitter(yield, asItIs).addAll) }}
}

// findAnchors returns a variable whose evaluation fills in the times of the rows that meet the condition.
func (u *use) findAnchors(f flow, anchors map[string][]runs.Time) *variable {
	in := intake{label: u.label(), uses: u.variablesUsed(), held: true, at: u.Arg("at"), untimed: &atomic.Int64{}}
	in.extra = func(l *lane, p *port) extractor { return stepsMet([]*compile.Arg{u.Arg("condition")}, l, p) }
	rows := u.collect(f, in)
	return &variable{reads: func() bool { return true }, evaluate: func() (rawjson.Value, error) {
		err := rows.each(func(r *row) { anchors[r.origin.Run()] = append(anchors[r.origin.Run()], r.at()) })
		for _, times := range anchors {
			slices.Sort(times)
		}
		return rawjson.Null, err
	}}
}
