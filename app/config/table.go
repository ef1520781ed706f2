package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// anyName stands in a setting's key for a name that the user chooses.
const anyName = "NAME"

// key is the path to a setting or a section.
type key []string

func (k key) String() string { return toml.Key(k).String() }

// within reports whether k is section, or lies in it.
func (k key) within(section key) bool {
	return len(k) >= len(section) && slices.Equal(k[:len(section)], section)
}

// parseKey reads a dotted key as TOML does, and takes a name with odd characters without quotes too.
func parseKey(text string) key {
	if strings.ContainsAny(text, `"'`) {
		if meta, err := toml.Decode(text+" = 0", new(any)); err == nil && len(meta.Keys()) == 1 {
			return key(meta.Keys()[0])
		}
	}
	return strings.Split(text, ".")
}

// Key joins the parts of a key, with quotes around a name that needs them.
func Key(parts ...string) string { return key(parts).String() }

// setting is one row of the table.
type setting struct {
	key  key
	kind reflect.Type
	tags reflect.StructTag
}

var table = sync.OnceValue(func() []setting { return describe(nil, reflect.TypeFor[Settings](), "") })

func describe(at key, kind reflect.Type, tags reflect.StructTag) []setting {
	switch kind.Kind() {
	case reflect.Map:
		return describe(slices.Concat(at, key{anyName}), kind.Elem(), tags)
	case reflect.Struct:
		var rows []setting
		for _, field := range keyedFields(kind) {
			rows = append(rows, describe(slices.Concat(at, key{field.Tag.Get("toml")}), field.Type, field.Tag)...)
		}
		return rows
	}
	return []setting{{at, kind, tags}}
}

func keyedFields(kind reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(kind), func(f reflect.StructField) bool { return f.Tag.Get("toml") == "" })
}

// fill returns the setting's key with the names that k has.
func (s setting) fill(k key) key {
	filled := slices.Clone(s.key)
	for i, part := range filled {
		if part == anyName && i < len(k) {
			filled[i] = k[i]
		}
	}
	return filled
}

// locate finds the first setting at or under k, and spells k as the table does.
func locate(k key) (setting, key, bool) {
	matches := func(part, typed string) bool { return part == anyName && typed != "" || strings.EqualFold(part, typed) }
	for _, s := range table() {
		if len(s.key) >= len(k) && slices.EqualFunc(s.key[:len(k)], k, matches) {
			return s, s.fill(k)[:len(k)], true
		}
		if s.isFreeForm() && len(k) > len(s.key) && slices.EqualFunc(s.key, k[:len(s.key)], matches) {
			return s, slices.Concat(s.fill(k), k[len(s.key):]), true
		}
	}
	return setting{}, k, false
}

// lookup finds the setting with the key k.
func lookup(k key) (setting, key, error) {
	s, k, found := locate(k)
	if !found {
		return s, k, fmt.Errorf("there is no setting %s; the nearest is %s", k, nearest(k))
	}
	if len(k) < len(s.key) {
		return s, k, fmt.Errorf("%s is a section, with settings such as %s", k, s.fill(k))
	}
	return s, k, nil
}

// nearest is the key that was most likely meant: misspelt, or put in the wrong section.
func nearest(k key) key {
	typed := fmt.Sprintf("%.100s", strings.ToLower(k.String()))
	leaf := fmt.Sprintf("%.100s", strings.ToLower(k[len(k)-1]))
	var best key
	least := 1 << 30
	for _, s := range table() {
		misspelt := distance(typed, strings.ToLower(fmt.Sprintf("%.100s", s.fill(k))))
		misplaced := distance(leaf, s.key[len(s.key)-1]) + 5
		if misspelt < least {
			best = s.fill(k)
			least = misspelt
		}
		if misplaced < least {
			best, least = s.key, misplaced
		}
	}
	return best
}

// IsTypo reports whether typed differs from meant by one mistake in typing.
func IsTypo(typed, meant string) bool {
	return len(typed) <= len(meant)+1 && distance(typed, meant) <= edit
}

// The costs of edits.
const edit, swap = 2, 1

// distance counts the edits between two strings. A swap of neighbours is half of one, being the commonest mistake.
func distance(a, b string) int {
	costs := make([][]int, len(a)+1)
	for i := range costs {
		costs[i] = make([]int, len(b)+1)
		for j := range costs[i] {
			switch {
			case i == 0 || j == 0:
				costs[i][j] = (i + j) * edit
			case a[i-1] == b[j-1]:
				costs[i][j] = costs[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				costs[i][j] = costs[i-2][j-2] + swap
			default:
				costs[i][j] = min(costs[i-1][j-1], costs[i-1][j], costs[i][j-1]) + edit
			}
		}
	}
	return costs[len(a)][len(b)]
}

// defaults returns Settings, or one of its sections, with no value but the defaults.
func defaults[Section any]() Section {
	var section Section
	applyDefaults(reflect.ValueOf(&section).Elem())
	return section
}

func applyDefaults(section reflect.Value) {
	for _, field := range keyedFields(section.Type()) {
		if field.Type.Kind() == reflect.Struct {
			applyDefaults(section.FieldByIndex(field.Index))
		} else if text := field.Tag.Get("default"); text != "" {
			value, err := setting{key{field.Name}, field.Type, field.Tag}.parse(text)
			if err != nil {
				panic(err) // the table itself is wrong
			}
			section.FieldByIndex(field.Index).Set(value)
		}
	}
}

// assign stores a value under a key from lookup, and makes the named sections on the way.
func assign(section reflect.Value, k key, value reflect.Value) {
	switch {
	case len(k) == 0:
		section.Set(value)
	case section.Kind() == reflect.Interface:
		table := map[string]any{}
		if old, isTable := section.Interface().(map[string]any); isTable {
			maps.Copy(table, old)
		}
		assign(reflect.ValueOf(table), k, value)
		section.Set(reflect.ValueOf(table))
	case section.Kind() == reflect.Map:
		if section.IsNil() {
			section.Set(reflect.MakeMap(section.Type()))
		}
		name := reflect.ValueOf(k[0])
		named := reflect.New(section.Type().Elem()).Elem()
		if old := section.MapIndex(name); old.IsValid() {
			named.Set(old)
		} else if named.Kind() == reflect.Struct {
			applyDefaults(named)
		}
		assign(named, k[1:], value)
		section.SetMapIndex(name, named)
	default:
		for _, field := range keyedFields(section.Type()) {
			if field.Tag.Get("toml") == k[0] {
				assign(section.FieldByIndex(field.Index), k[1:], value)
			}
		}
	}
}

// walk visits every value, in the order of the table.
func walk(at key, value reflect.Value, visit func(key, reflect.Value)) {
	switch value.Kind() {
	case reflect.Interface:
		walk(at, value.Elem(), visit)
	case reflect.Map:
		named := map[string]reflect.Value{}
		for name, section := range value.Seq2() {
			named[name.String()] = section
		}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			walk(slices.Concat(at, key{name}), named[name], visit)
		}
	case reflect.Struct:
		for _, field := range keyedFields(value.Type()) {
			walk(slices.Concat(at, key{field.Tag.Get("toml")}), value.FieldByIndex(field.Index), visit)
		}
	default:
		visit(at, value)
	}
}
