package engine

import (
	"sync/atomic"

	"runq/lang/compile"
	"runq/runs/rawjson"
)

var noteStage = &stage{
	Signature: compile.Signature{
		Name: "note", Usage: "note(TEXT), or note(TEXT; unless: COND)",
		Params: []*compile.Param{{Name: "text", Bare: true, Required: true}, {Name: "unless"}},
		Doc: "Its input, unchanged. The first form prints each distinct TEXT that is not null once, on standard error. " +
			"The second prints TEXT, which then sees no row, if no row meets COND, and marks the answer as having a blind spot.",
	},
	keeps:   keepsRows,
	follows: true,
	build: func(u *use, f flow) flow {
		if u.quiet {
			return f
		}
		o := u.op()
		o.bind = u.noteEach
		if u.Arg("unless") != nil {
			u.noteUnless(o)
		}
		return f.then(o, true)
	},
}

func (u *use) noteEach(l *lane, in *port, next func(*port) func()) func() {
	text, seen := l.argument(u.Arg("text"), in), map[string]bool{}
	l.looksAt(in, text.Passes)
	add := func(v rawjson.Value) bool {
		if !v.IsNull() && !seen[string(v)] {
			seen[string(v)], l.notes = true, append(l.notes, noteText(v))
		}
		return true
	}
	pass := next(in)
	return func() {
		text.ok(text.Each(add))
		pass()
	}
}

func (u *use) noteUnless(o *op) {
	var met atomic.Bool
	var failure atomic.Pointer[func()] // which rows are tried before one meets the condition is chance, so an error counts only if none does
	o.bind = func(l *lane, in *port, next func(*port) func()) func() {
		if met.Load() { // in an earlier pass
			return next(in)
		}
		condition := l.argument(u.Arg("unless"), in)
		l.looksAt(in, condition.Holds)
		pass := next(in)
		return func() {
			if !met.Load() {
				if holds, err := condition.True(); holds {
					met.Store(true)
				} else if err != nil && failure.Load() == nil {
					at := in.where(false)
					failure.Store(new(func() { u.fail(condition.span, at, err) }))
				}
			}
			pass()
		}
	}
	o.finish = func() error {
		if met.Load() {
			return nil
		}
		if report := failure.Swap(nil); report != nil {
			(*report)()
		}
		texts, err := u.values(u.Arg("text").Expr, u.Arg("text").Span)
		for _, text := range texts {
			if !text.IsNull() {
				u.note(noteText(text), true)
			}
		}
		return err
	}
}

func noteText(v rawjson.Value) string {
	if v.Kind() == rawjson.KindString {
		return v.Text()
	}
	return string(v)
}
