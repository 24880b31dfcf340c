package runs

import (
	"bytes"
	"io"
	"sync/atomic"
)

// A Tail reads a live run again and again, and passes on each record once.
//
// It counts lines, not bytes, because the harness rewrites its logs at the end
// of a run with secrets masked, which moves every line and changes none's number.
type Tail struct {
	reader *Reader
	run    *Run
	parts  map[partKey]*partTail
	final  bool
}

type partKey struct{ source, path string }

// Tail starts to follow a run.
func (r *Reader) Tail(run *Run) *Tail {
	return &Tail{reader: r, run: run, parts: map[partKey]*partTail{}}
}

// Read is Reader.Read for the records that are new since the last call.
// It reports whether the run is over, so that no more will come.
func (t *Tail) Read(filter Filter, newWorker func() Worker) (ended bool, err error) {
	t.final = t.run.Ended != nil && t.run.Ended()
	return t.final, t.reader.read(t.run, filter, t, newWorker)
}

// growing reports whether the files may be half written. A nil Tail reads finished files.
func (t *Tail) growing() bool { return t != nil && !t.final }

func (t *Tail) of(part *Part) *partTail {
	if t == nil {
		return nil
	}
	key := partKey{source: part.Source}
	if part.File != nil {
		key.path = part.File.Name
	}
	p := t.parts[key]
	if p == nil {
		p = &partTail{of: t, events: map[eventKey]int{}}
		t.parts[key] = p
	}
	p.oldLines, p.repeated = int(p.lines.Load()), map[eventKey]int{}
	return p
}

// A partTail is how far one part has been passed on. Its methods do nothing on nil.
type partTail struct {
	of *Tail

	// JSON Lines.
	lines    atomic.Int64
	oldLines int      // lines when this pass began
	offset   int64    // where the last pass ended,
	ending   []byte   // after this text,
	state    handover // and in this state

	// A reader's events.
	events   map[eventKey]int
	repeated map[eventKey]int // in this pass
}

type eventKey struct {
	name, path string
	line       int
	time       Time
}

func (p *partTail) growing() bool { return p != nil && p.of.growing() }

// passed reports whether an earlier pass had the line, counted from 0.
func (p *partTail) passed(line int) bool {
	for {
		seen := p.lines.Load()
		if int64(line) < seen || p.lines.CompareAndSwap(seen, int64(line)+1) {
			return line < p.oldLines
		}
	}
}

// repeats reports whether an earlier pass had the event.
func (p *partTail) repeats(r *record) bool {
	if p == nil {
		return false
	}
	key := eventKey{r.name, r.origin.Place.Path, r.origin.Line, r.origin.Time}
	if p.repeated[key]++; p.repeated[key] <= p.events[key] {
		return true
	}
	p.events[key]++
	return false
}

// resume returns the range of a file to read, and sets the state at its start.
// That is from where the last pass ended, unless the file has been rewritten,
// to the last whole line.
func (p *partTail) resume(file io.ReaderAt, size int64, state *handover) (from, to int64, err error) {
	if p == nil {
		return 0, size, nil
	}
	if ending, err := textBefore(file, p.offset); err == nil && p.offset > 0 && bytes.Equal(ending, p.ending) {
		from, state.lines, state.time = p.offset, p.state.lines, p.state.time
	}
	for to = size; p.growing() && to > from; {
		ending, err := textBefore(file, to)
		if err != nil {
			return 0, 0, err
		}
		i := bytes.LastIndexByte(ending, '\n')
		if to -= int64(len(ending) - i - 1); i >= 0 {
			break
		}
	}
	return from, max(from, to), nil
}

func (p *partTail) reached(file io.ReaderAt, offset int64, state *handover) (err error) {
	if p != nil {
		p.offset, p.state.lines, p.state.time = offset, state.lines, state.time
		p.ending, err = textBefore(file, offset)
	}
	return err
}

func textBefore(file io.ReaderAt, offset int64) ([]byte, error) {
	n := min(offset, overread)
	return (&slice{file: file, size: offset}).appendNext(nil, offset-n, int(n))
}
