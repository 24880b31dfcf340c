package runs

import (
	"math"
	"strconv"
	"time"

	"runq/runs/rawjson"
)

// A Time is microseconds since the Unix epoch. The zero Time is the epoch itself; see NoTime.
type Time int64

// NoTime is the time of an untimed record. It sorts first.
const NoTime Time = math.MinInt64

// Lengths of time.
const (
	Millisecond Time = 1000
	Second           = 1000 * Millisecond
	Day              = 86400 * Second
)

// TimeKeys are the fields that may hold a record's time, in order of preference.
var TimeKeys = [...]string{"ts", "time", "timestamp", "@timestamp", "@t"}

// FromMillis converts milliseconds, or returns NoTime if they are out of range.
func FromMillis(ms float64) Time {
	if !(math.Abs(ms) < 4e15) {
		return NoTime
	}
	return Time(math.Round(ms * 1000))
}

// Millis reads a JSON number of milliseconds. Any other value gives NoTime.
func Millis(v rawjson.Value) Time {
	if ms, ok := v.Int(); ok && len(v) < 16 {
		return Time(ms) * Millisecond
	}
	if ms, ok := v.Float(); ok {
		return FromMillis(ms)
	}
	return NoTime
}

// TimeOf reads a timestamp: text as ParseTime does, or a number since the epoch,
// whose size tells seconds (below 1e11) from milli-, micro- and nanoseconds.
func TimeOf(v rawjson.Value) Time {
	if v.Kind() == rawjson.KindString {
		if t := parseISO(v[1 : len(v)-1]); t != NoTime {
			return t
		}
		return ParseTime(v.Bytes())
	}
	n, ok := v.Float()
	switch size := math.Abs(n); {
	case !ok:
		return NoTime
	case size < 1e11:
		return FromMillis(n * 1e3)
	case size < 1e14:
		return FromMillis(n)
	case size < 1e17:
		return FromMillis(n / 1e3)
	}
	return FromMillis(n / 1e6)
}

// ParseTime reads ISO 8601 (also with a space for the T, slashes in the date or
// a decimal comma), RFC 1123, or an epoch number. No zone means UTC.
func ParseTime(text []byte) Time {
	if t := parseISO(text); t != NoTime {
		return t
	}
	if number, _ := rawjson.Parse(text); number.Kind() == rawjson.KindNumber {
		return TimeOf(number)
	}
	if len(text) > 3 && text[3] == ',' {
		for _, layout := range []string{time.RFC1123Z, time.RFC1123} {
			if t, err := time.ParseInLocation(layout, string(text), time.UTC); err == nil {
				return Time(t.UnixMicro())
			}
		}
	}
	return NoTime
}

// parseISO is written out because it runs for every event, and package time takes five times as long.
func parseISO(b []byte) Time {
	if len(b) < 10 || b[4] != b[7] || b[4] != '-' && b[4] != '/' {
		return NoTime
	}
	century, year, month, day := twoDigits(b), twoDigits(b[2:]), twoDigits(b[5:]), twoDigits(b[8:])
	if year += century * 100; century > 99 || year > 9999 || month-1 > 11 || day == 0 || day > 28 && day > daysIn(year, month) {
		return NoTime
	}
	t := Time(daysSinceEpoch(year, month, day)) * Day
	if len(b) == 10 {
		return t
	}
	if len(b) < 16 || b[10]|0x20 != 't' && b[10] != ' ' || b[13] != ':' {
		return NoTime
	}
	hour, minute, second, rest := twoDigits(b[11:]), twoDigits(b[14:]), uint(0), b[16:]
	if len(rest) >= 3 && rest[0] == ':' {
		second, rest = twoDigits(rest[1:]), rest[3:]
	}
	if hour > 23 || minute > 59 || second > 60 {
		return NoTime
	}
	t += Time(hour*3600+minute*60+second) * Second
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		i := 1
		for ; i < len(rest) && rest[i]-'0' <= 9; i++ {
			t += Time(rest[i]-'0') * fractionUnits[min(i, 7)]
		}
		rest = rest[i:]
	}
	if len(rest) == 0 || len(rest) == 1 && rest[0]|0x20 == 'z' {
		return t
	}
	return inZone(t, rest)
}

var fractionUnits = [8]Time{1: 100000, 10000, 1000, 100, 10, 1, 0}

func inZone(t Time, zone []byte) Time {
	if zone[0] == ' ' {
		zone = zone[1:]
	}
	if string(zone) == "UTC" || string(zone) == "GMT" || string(zone) == "Z" {
		return t
	}
	if len(zone) < 3 || len(zone) == 4 || len(zone) > 6 || len(zone) == 6 && zone[3] != ':' {
		return NoTime
	}
	hours, minutes := twoDigits(zone[1:]), uint(0)
	if len(zone) > 3 {
		minutes = twoDigits(zone[len(zone)-2:])
	}
	switch offset := Time(hours*3600+minutes*60) * Second; {
	case hours > 23 || minutes > 59:
		return NoTime
	case zone[0] == '+':
		return t - offset
	case zone[0] == '-':
		return t + offset
	}
	return NoTime
}

// twoDigits returns a number too large for any field if b does not start with two digits.
func twoDigits(b []byte) uint {
	tens, units := b[0]-'0', b[1]-'0'
	if tens > 9 || units > 9 {
		return 10000
	}
	return uint(tens)*10 + uint(units)
}

func daysIn(year, month uint) uint {
	return uint(daysSinceEpoch(year, month+1, 1) - daysSinceEpoch(year, month, 1))
}

// daysSinceEpoch counts in years that begin in March, so that a leap day comes last.
func daysSinceEpoch(year, month, day uint) int {
	if year += 400; month <= 2 {
		year, month = year-1, month+12
	}
	return int(year*365+year/4-year/100+year/400+(153*(month-3)+2)/5+day) - 865566
}

// Add returns the time that many milliseconds later. NoTime stays NoTime.
func (t Time) Add(ms float64) Time {
	span := FromMillis(ms)
	if t == NoTime || span == NoTime {
		return NoTime
	}
	return t + span
}

// AppendMillis appends t as a JSON number of milliseconds, or null.
func (t Time) AppendMillis(dst []byte) []byte {
	if t == NoTime {
		return append(dst, rawjson.Null...)
	}
	if t < 0 {
		dst, t = append(dst, '-'), -t
	}
	dst = strconv.AppendInt(dst, int64(t/Millisecond), 10)
	if micros := t % Millisecond; micros != 0 {
		dst = append(dst, '.', byte('0'+micros/100), byte('0'+micros/10%10), byte('0'+micros%10))
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

// AppendISO appends t as UTC text with three decimals, so that such texts sort by time.
func (t Time) AppendISO(dst []byte) []byte {
	utc := time.UnixMicro(int64(t)).UTC()
	dst = utc.AppendFormat(dst, time.RFC3339)
	ms := utc.Nanosecond() / 1e6
	return append(dst[:len(dst)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// String returns the text of AppendISO, or "" for NoTime.
func (t Time) String() string {
	if t == NoTime {
		return ""
	}
	return string(t.AppendISO(nil))
}
