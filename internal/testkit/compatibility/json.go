package compatibility

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// AddJSON adds the keys that encoding/json writes for a type. In a path, [] stands for
// the elements of a list and * for the keys of a map. "always" means neither left out nor a nil pointer.
func (in Interface) AddJSON(document string, of reflect.Type) {
	in.addValue("json "+document+" $", of, nil)
}

// parent is a struct on the way to a value. It ends the walk through a type that contains itself.
type parent struct {
	item string
	of   reflect.Type
}

func (in Interface) addValue(item string, of reflect.Type, parents []parent) {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	in.Add(item, jsonType(of))
	switch jsonType(of) {
	case "list":
		in.addValue(item+"[]", of.Elem(), parents)
	case "map":
		in.addValue(item+".*", of.Elem(), parents)
	case "object":
		if at := slices.IndexFunc(parents, func(p parent) bool { return p.of == of }); at >= 0 {
			in.Add(item, "like "+parents[at].item)
			return
		}
		for name, key := range keysOf(of) {
			in.addValue(item+"."+name, key.of, append(parents, parent{item, of}))
			if !key.optional {
				in.Add(item+"."+name, "always")
			}
		}
	}
}

func jsonType(of reflect.Type) string {
	zero := reflect.Zero(of)
	switch pointer := reflect.PointerTo(of); {
	case of == reflect.TypeFor[time.Time]():
		return "time"
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()):
		return "written by " + of.String()
	case pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case zero.CanInt() || zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case of.Kind() == reflect.Slice && of.Elem().Kind() == reflect.Uint8:
		return "base64"
	case of.Kind() == reflect.Slice || of.Kind() == reflect.Array:
		return "list"
	case of.Kind() == reflect.Struct:
		return "object"
	}
	return of.Kind().String()
}

type key struct {
	of       reflect.Type
	optional bool
	// depth counts the embedded structs around the field, and tagged says that its tag names it.
	depth  int
	tagged bool
}

// keysOf follows the rules of encoding/json for fields of the same name: the outermost wins, then the tagged one, and a tie hides both.
func keysOf(of reflect.Type) map[string]key {
	candidates := map[string][]key{}
	collectKeys(of, key{}, candidates)
	rank := func(k key) int {
		if k.tagged {
			return 2 * k.depth
		}
		return 2*k.depth + 1
	}
	keys := map[string]key{}
	for name, all := range candidates {
		slices.SortFunc(all, func(a, b key) int { return rank(a) - rank(b) })
		if len(all) == 1 || rank(all[0]) < rank(all[1]) {
			keys[name] = all[0]
		}
	}
	return keys
}

func collectKeys(of reflect.Type, outer key, candidates map[string][]key) {
	for field := range of.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		name, options := tag[0], tag[1:]
		k := key{of: field.Type, optional: outer.optional, depth: outer.depth, tagged: name != ""}
		if k.of.Kind() == reflect.Pointer {
			k.of, k.optional = k.of.Elem(), true
		}
		switch isStruct := k.of.Kind() == reflect.Struct; {
		case name == "-" && len(options) == 0:
		case field.Anonymous && isStruct && name == "":
			k.depth++
			collectKeys(k.of, k, candidates)
		case field.IsExported() || (field.Anonymous && isStruct):
			k.optional = k.optional || slices.Contains(options, "omitzero") || (slices.Contains(options, "omitempty") && !isStruct)
			if slices.Contains(options, "string") {
				k.of = reflect.TypeFor[string]()
			}
			name = cmp.Or(name, field.Name)
			candidates[name] = append(candidates[name], k)
		}
	}
}
