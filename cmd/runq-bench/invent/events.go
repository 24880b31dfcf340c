package invent

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
)

// The harness trims the fractions of events' times, but not those in its documents.
const (
	trimmedTime = "2006-01-02T15:04:05.9999999Z"
	paddedTime  = "2006-01-02T15:04:05.0000000Z"
)

// An origin is the optional part of an event's envelope.
type origin struct {
	test    *test
	request string
	phase   string
}

func (v *inventor) format(at time.Duration, layout string) string {
	return v.zero.Add(at).Format(layout)
}

func (v *inventor) stamp(at time.Duration) string { return v.format(at, trimmedTime) }

// emit queues an event of the child process; data is the members of its payload, if it has one.
// Threads race for the log, so it lands a little late.
func (v *inventor) emit(at time.Duration, o origin, event, data string) {
	v.events++
	v.queue(v.main, at+v.upTo(2*ms), v.native(at, at-childStart, o, event, data))
}

func (v *inventor) emitParent(at time.Duration, event, data string) {
	v.queue(v.parent, at, v.native(at, at, origin{}, event, data))
}

func (v *inventor) native(at, clock time.Duration, o origin, event, data string) []byte {
	b := fmt.Appendf(make([]byte, 0, 448), `{"ts":"%s","runMs":%d`, v.stamp(at), clock.Milliseconds())
	b = append(appendText(b, "requestId", o.request), `,"service":"test-harness"`...)
	if o.test != nil {
		b = append(append(b, `,"test":`...), o.test.identity...)
	}
	return append(appendPayload(appendText(b, "phase", o.phase), event, data), '}')
}

// forward queues an event of a test's server: at once in the container's log, and late in the main one.
func (v *inventor) forward(at time.Duration, o origin, event, data string) {
	b := appendText(fmt.Appendf(make([]byte, 0, 384), `{"ts":"%s"`, v.stamp(at)), "requestId", o.request)
	b = appendText(appendText(b, "testId", o.test.escaped), "service", "server")
	b = appendPayload(b, event, data)
	v.queue(o.test.server.log, at, fmt.Appendf(nil, "SDVD_EVENT %s}", b))
	v.events++
	v.queue(v.main, at+4*ms+v.upTo(280*ms), append(appendText(b, "forwardedVia", o.test.server.slug), '}'))
}

// appendText adds a member whose value is already escaped, unless that is empty.
func appendText(b []byte, key, value string) []byte {
	if value == "" {
		return b
	}
	return append(b, `,"`+key+`":"`+value+`"`...)
}

func appendPayload(b []byte, event, data string) []byte {
	if b = appendText(b, "event", event); data == "" {
		return b
	}
	return append(append(append(b, `,"data":{`...), data...), '}')
}

// escape spells the inside of a JSON string as .NET does. The text has no backslashes or control characters.
func escape(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit > '~' || strings.ContainsRune("\"'+<>&`", rune(unit)) {
			fmt.Fprintf(&b, `\u%04X`, unit)
		} else {
			b.WriteByte(byte(unit))
		}
	}
	return b.String()
}
