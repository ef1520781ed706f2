package config

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"workbench/kernel/sys/textfile"
)

func (s setting) choices() []string {
	if s.kind.Kind() == reflect.Bool {
		return []string{"true", "false"}
	}
	return s.words("choices")
}

// words reads a tag that is a list: "choices", or "spelt", which spells each of those out.
func (s setting) words(tag string) []string {
	return strings.FieldsFunc(s.tags.Get(tag), func(r rune) bool { return r == ',' })
}

func (s setting) isDuration() bool { return s.kind == reflect.TypeFor[time.Duration]() }

// isFreeForm reports whether the setting takes any value, with tables to any depth.
func (s setting) isFreeForm() bool { return s.kind.Kind() == reflect.Interface }

func (s setting) isSecret() bool { return s.tags.Get("secret") != "" }

// takes describes the values that the setting may have.
func (s setting) takes() string {
	span := "from " + cmp.Or(s.tags.Get("min"), "0")
	if most := s.tags.Get("max"); most != "" {
		span += " to " + most
	}
	choices := s.choices()
	switch kind := s.kind.Kind(); {
	case kind == reflect.Pointer:
		return setting{s.key, s.kind.Elem(), s.tags}.takes()
	case len(choices) > 1:
		return strings.Join(choices[:len(choices)-1], ", ") + " or " + choices[len(choices)-1]
	case s.isFreeForm():
		return "any value"
	case s.isDuration():
		return `a duration such as "30s" or "2m"`
	case kind == reflect.Slice:
		return `a list such as ["a", "b"]`
	case kind == reflect.String:
		return "text in quotes"
	case kind == reflect.Float64:
		return "a number " + span
	}
	return "a whole number " + span
}

// parse reads a value as it is written on the command line: as in TOML, or without the quotes and brackets.
func (s setting) parse(text string) (reflect.Value, error) {
	text = strings.TrimSpace(text)
	var raw any = text
	if s.isFreeForm() || strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") || s.kind.Kind() == reflect.Slice && strings.HasPrefix(text, "[") {
		var line map[string]any
		if _, err := toml.Decode("v = "+text, &line); err == nil && len(line) == 1 {
			raw = line["v"]
		} else if strings.HasPrefix(text, "[") {
			return reflect.Value{}, s.refuse(text)
		}
	} else if s.kind.Kind() == reflect.Slice {
		items := []any{}
		for item := range strings.SplitSeq(text, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
		raw = items
	}
	return s.convert(raw)
}

// convert checks a value that TOML decoded, and gives it the setting's type.
func (s setting) convert(raw any) (reflect.Value, error) {
	value := reflect.New(s.kind).Elem()
	text, isText := raw.(string)
	if !isText {
		text = fmt.Sprint(raw)
	}
	var ok bool
	switch kind := s.kind.Kind(); {
	case s.isFreeForm():
		return reflect.ValueOf(raw), nil
	case kind == reflect.Pointer:
		if text == "" {
			return value, nil
		}
		inner, err := setting{s.key, s.kind.Elem(), s.tags}.convert(raw)
		if err != nil {
			return value, err
		}
		return inner.Addr(), nil
	case kind == reflect.Slice:
		items, isList := raw.([]any)
		if isText {
			items = []any{text}
		}
		ok = isList || isText
		for _, item := range items {
			element, err := setting{s.key, s.kind.Elem(), s.tags}.convert(item)
			ok = ok && err == nil
			value.Set(reflect.Append(value, element))
		}
	case kind == reflect.String:
		choices := s.choices()
		spellings := slices.Concat(choices, s.words("spelt"))
		at := slices.IndexFunc(spellings, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(text)) })
		if at >= 0 {
			text = choices[at%len(choices)]
		}
		ok = isText && (len(choices) == 0 || at >= 0 || text == "" && s.tags.Get("default") == "")
		value.SetString(text)
	case kind == reflect.Bool:
		var on bool
		on, ok = textfile.Bool(text)
		value.SetBool(on)
	case s.isDuration():
		duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		ok = err == nil && duration >= 0
		value.SetInt(int64(duration))
	default:
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		ok = err == nil && number >= s.bound("min", 0) && number <= s.bound("max", 1<<53)
		if value.CanFloat() {
			value.SetFloat(number)
		} else if number != math.Trunc(number) {
			ok = false
		} else {
			value.SetInt(int64(number))
		}
	}
	if !ok {
		return value, s.refuse(raw)
	}
	return value, nil
}

func (s setting) bound(tag string, otherwise float64) float64 {
	if bound, err := strconv.ParseFloat(s.tags.Get(tag), 64); err == nil {
		return bound
	}
	return otherwise
}

func (s setting) refuse(raw any) error {
	if s.isSecret() {
		return fmt.Errorf("%s takes %s", s.key, s.takes())
	}
	return fmt.Errorf("%s takes %s, not %.80s", s.key, s.takes(), Literal(raw))
}

// Literal writes a value as TOML, which Set and Save take too.
func Literal(value any) string {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return `""`
	case v.Kind() == reflect.Map:
		return "a table"
	case v.Kind() == reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = Literal(v.Index(i).Interface())
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	if duration, ok := value.(time.Duration); ok {
		value = strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(duration.String())
	}
	line, _ := toml.Marshal(map[string]any{"v": value}) // any scalar can be written
	return strings.TrimSpace(strings.TrimPrefix(string(line), "v = "))
}
