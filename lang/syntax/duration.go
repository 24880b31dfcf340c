package syntax

import (
	"math/big"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

var units = map[string]int64{"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}

// Millis returns a duration such as 2.01s as a JSON number of milliseconds. It scales in decimal, so that is 2010.
func Millis(duration string) (number string, ok bool) {
	s := scanner{(&Source{Text: duration}).Whole()}
	if kind, end := s.token(0); kind != tokenDuration || end != len(duration) {
		return "", false
	}
	digits := strings.TrimRight(duration, "mshd")
	if _, exponent, _ := strings.Cut(strings.ToLower(digits), "e"); len(exponent) > 3 {
		return "", false
	}
	n, ok := new(big.Rat).SetString(digits)
	if !ok {
		return "", false
	}
	decimals, _ := n.Mul(n, big.NewRat(units[duration[len(digits):]], 1)).FloatPrec()
	return n.FloatString(decimals), true
}

// JQ returns the span as text for gojq, with durations as numbers, and a
// function from offsets in that text back to the source.
func (s Span) JQ() (text string, offsetOf func(int) int) {
	type shift struct{ from, by int }
	var shifts []shift
	var out strings.Builder
	copied := s.Start
	eachToken(s, func(kind lexer.TokenType, token Span) {
		if kind != tokenDuration {
			return
		}
		if number, ok := Millis(token.Text()); ok {
			out.WriteString(s.Source.Text[copied:token.Start])
			out.WriteString(number)
			copied = token.End
			shifts = append(shifts, shift{out.Len(), copied - out.Len()})
		}
	})
	out.WriteString(s.Source.Text[copied:s.End])
	return out.String(), func(offset int) int {
		by := s.Start
		for _, shift := range shifts {
			if offset >= shift.from {
				by = shift.by
			}
		}
		return min(max(offset+by, s.Start), s.End)
	}
}
