package job

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Each function here sets a field from text. If the text will not do, it
// returns what is wanted, in words that follow "give".

func setScalar(field reflect.Value, k key, s setting) (wanted string) {
	text := s.node.Value
	switch {
	case field.Kind() == reflect.String:
		return setText(field, k, s)
	case field.Kind() == reflect.Bool:
		return setBool(field, text)
	case field.Type() == reflect.TypeFor[time.Duration]():
		return setDuration(field, text)
	}
	return setNumber(field, k, text)
}

func setText(field reflect.Value, k key, s setting) (wanted string) {
	text := s.node.Value
	words := k.words()
	switch {
	case s.node.Tag == respelled && !k.is("secret"):
		return "it in quotes, so that it keeps its spelling"
	case words != nil:
		text = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-")
		if !slices.Contains(words, text) {
			return "one of " + strings.Join(words, ", ")
		}
	case text == "" && (k.is("required") || k.is("path")):
		return "a value that is not empty"
	case k.is("path"):
		var err error
		if text, err = storage.Abs(storage.Resolve(s.folder, text)); err != nil {
			return "an absolute path"
		}
	case !k.is("secret"):
		text = strings.TrimSpace(text)
	}
	field.SetString(text)
	return ""
}

// words returns the words that the key takes, or nil if it takes any text.
func (k key) words() []string {
	if k.is("model") {
		return item.Names()
	}
	if words := k.Tag.Get("oneof"); words != "" {
		return strings.Split(words, "|")
	}
	return nil
}

func setBool(field reflect.Value, text string) (wanted string) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		field.SetBool(true)
	case "false", "no", "off", "0":
		field.SetBool(false)
	default:
		return "true or false"
	}
	return ""
}

func setDuration(field reflect.Value, text string) (wanted string) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return "a time with its unit, such as 30s or 5m"
	}
	field.SetInt(int64(duration))
	return ""
}

// largestWhole is where float64 stops holding every integer.
const largestWhole = 1 << 53

func setNumber(field reflect.Value, k key, text string) (wanted string) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if exact, err := strconv.ParseUint(text, 10, 64); err == nil && field.CanUint() {
		field.SetUint(exact)
		return ""
	}
	bounds := k.bounds()
	if field.CanUint() {
		bounds.low = 0
	}
	x, err := strconv.ParseFloat(text, 64)
	isDefault := text == k.Tag.Get("default") // which alone may be infinite
	valid := isDefault || err == nil && !math.IsInf(x, 0) && bounds.contain(x)
	switch {
	case field.CanFloat() && !valid:
		return "a number" + bounds.String()
	case field.CanFloat():
		field.SetFloat(x)
	case !valid || x != math.Trunc(x) || math.Abs(x) > largestWhole:
		return "a whole number" + bounds.String()
	default:
		field.Set(reflect.ValueOf(x).Convert(field.Type()))
	}
	return ""
}

// An interval holds the numbers that a key takes.
type interval struct {
	low, high         float64
	lowOpen, highOpen bool
}

// bounds parses the key's range tag.
func (k key) bounds() interval {
	bounds := interval{low: math.Inf(-1), high: math.Inf(1)}
	low, high, ok := strings.Cut(k.Tag.Get("range"), ",")
	if !ok {
		return bounds
	}
	if x, err := strconv.ParseFloat(low[1:], 64); err == nil {
		bounds.low, bounds.lowOpen = x, low[0] == '('
	}
	if x, err := strconv.ParseFloat(high[:len(high)-1], 64); err == nil {
		bounds.high, bounds.highOpen = x, high[len(high)-1] == ')'
	}
	return bounds
}

func (i interval) contain(x float64) bool {
	return (x > i.low || x == i.low && !i.lowOpen) && (x < i.high || x == i.high && !i.highOpen)
}

// String returns words to follow "a number".
func (i interval) String() string {
	var limits []string
	limit := func(x float64, open bool, strictly, weakly string) {
		if open {
			weakly = strictly
		}
		if !math.IsInf(x, 0) {
			limits = append(limits, " "+weakly+" "+strconv.FormatFloat(x, 'f', -1, 64))
		}
	}
	limit(i.low, i.lowOpen, "above", "from")
	limit(i.high, i.highOpen, "below", "up to")
	return strings.Join(limits, "")
}
