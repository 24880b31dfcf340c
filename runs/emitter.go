package runs

import (
	"bytes"
	"math"

	"runq/runs/rawjson"
)

// An Event is a record that a reader makes, in the harness's envelope.
type Event struct {
	Name    string
	Time    Time          // NoTime if it has none; mind that this is not the zero value
	Stamp   rawjson.Value // ts as the file spells it; if nil, ts is made from Time
	Test    string        // test.displayName
	Phase   string
	Attempt rawjson.Value
	Data    rawjson.Value // may span lines and need not be canonical

	Line   int    // where it begins in its file, from 1
	File   *File  // if not the part's
	Source string // if not the part's
	Last   bool   // it comes after the run's other events, whatever its time
}

// An Emitter takes the events of one part, in file order. It is not safe for concurrent use.
type Emitter struct {
	feed  *feed
	chunk *chunk
	place *Place
	last  Time // where the previous event stands in the stream
	stamp struct {
		of   Time
		text []byte
	}
}

// Wants reports whether an event of that name can matter to the query.
// A reader may use it to save work; it may also emit such events anyway.
func (e *Emitter) Wants(event string) bool { return e.feed.filter.allowsEvent(event) }

// Stopped reports whether the query needs no more events, so that a reader of endless input can return.
func (e *Emitter) Stopped() bool { return e.feed.stopped() }

// Growing reports whether the run is being followed and is not over, so that its files may yet change.
func (e *Emitter) Growing() bool { return e.feed.tail.growing() }

// Warn reports bad content that reading gets past. Line may be 0.
func (e *Emitter) Warn(file *File, line int, cause string) {
	if !e.feed.tail.growing() { // a file may be half written
		e.feed.reader.warn(Origin{Place: &Place{Path: file.Name}, Line: line}.At() + ": " + cause)
	}
}

// Emit adds an event, and keeps none of its memory. An untimed event stays after the one before it.
func (e *Emitter) Emit(ev Event) {
	text := append(e.buffer(), '{')
	if ev.Time != NoTime {
		text = append(append(append(text, `"ts":`...), e.stampOf(&ev)...), ',')
	}
	if ev.Test != "" {
		text = append(rawjson.AppendString(append(text, `"test":{"displayName":`...), ev.Test), "},"...)
	}
	if ev.Attempt != nil {
		text = append(append(append(text, `"attempt":`...), ev.Attempt...), ',')
	}
	if ev.Phase != "" {
		text = append(rawjson.AppendString(append(text, `"phase":`...), ev.Phase), ',')
	}
	text = rawjson.AppendString(append(text, `"event":`...), ev.Name)
	if ev.Data != nil {
		text = appendOnOneLine(append(text, `,"data":`...), ev.Data)
	}
	if ev.Time != NoTime && (!e.feed.part.KeepOrder || ev.Time > e.last) {
		e.last = ev.Time
	}
	if ev.Last {
		e.last = math.MaxInt64
	}
	e.add(append(text, '}'), record{name: ev.Name, origin: Origin{Place: e.placeOf(&ev), Line: ev.Line, Time: ev.Time}})
}

// StandAt puts the untimed events that follow at a time in the stream, without giving them that time.
func (e *Emitter) StandAt(t Time) { e.last = t }

// Unparsed adds an unparsed event for a line that should have been JSON, and counts it in the warning.
func (e *Emitter) Unparsed(file *File, line int, text []byte) {
	origin := Origin{Place: e.placeOf(&Event{File: file}), Line: line, Time: NoTime}
	e.add(appendUnparsed(e.buffer(), text), record{name: unparsed, origin: origin})
}

// Flush passes on the events so far. A reader of a stream calls it before it waits for input.
func (e *Emitter) Flush() {
	if e.chunk != nil && len(e.chunk.records) > 0 {
		e.feed.send(e.chunk)
		e.chunk = nil
	}
}

func (e *Emitter) stampOf(ev *Event) []byte {
	if ev.Stamp != nil {
		return ev.Stamp
	}
	if s := &e.stamp; s.text == nil || s.of != ev.Time {
		s.of, s.text = ev.Time, append(ev.Time.AppendISO(append(s.text[:0], '"')), '"')
	}
	return e.stamp.text
}

func (e *Emitter) placeOf(ev *Event) *Place {
	place := Place{Run: e.feed.run.ID, Source: e.feed.part.Source}
	if ev.Source != "" {
		place.Source = ev.Source
	}
	if ev.File != nil {
		place.Path = ev.File.Name
	} else if e.feed.part.File != nil {
		place.Path = e.feed.part.File.Name
	}
	if e.place == nil || *e.place != place {
		e.place = new(place)
	}
	return e.place
}

// buffer returns the text of the current chunk, for one record to be appended and given to add.
func (e *Emitter) buffer() []byte {
	if e.chunk == nil {
		e.chunk = e.feed.newChunk()
	}
	return e.chunk.text
}

func (e *Emitter) add(text []byte, r record) {
	if e.feed.tail.repeats(&r) {
		return
	}
	c := e.chunk
	r.order = e.last
	c.records, c.text = append(c.records, r), append(text, '\n')
	if len(c.text) >= e.feed.reader.chunkSize() {
		e.Flush()
	}
}

// Lines calls visit with each line of a file, counted from 1 and without its
// line end, until the query has enough. A line over MaxRecord is cut to its
// first 4 KiB. The text is valid only during the call.
func (e *Emitter) Lines(file *File, visit func(line int, text []byte)) error {
	r, err := e.feed.tail.open(file)
	if err != nil {
		return err
	}
	defer r.Close()
	blocks := e.feed.blocks(file, r)
	var block []byte
	for line := 1; !e.Stopped(); {
		if block, err = blocks.next(block[:0]); err != nil || len(block) == 0 {
			return err
		}
		for text := range bytes.Lines(block) {
			visit(line, trimLineEnd(text))
			line++
		}
		if blocks.eager {
			e.Flush()
		}
	}
	return nil
}

// appendOnOneLine appends v, which becomes canonical if it spans lines.
func appendOnOneLine(dst []byte, v rawjson.Value) []byte {
	if bytes.IndexByte(v, '\n') >= 0 {
		return rawjson.AppendCanonical(dst, v)
	}
	return append(dst, v...)
}
