package compatibility

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// Source is the code of some packages. It shows what reflection cannot: unexported types, constants and calls.
type Source []*packages.Package

// Load reads packages without their tests.
func Load(patterns ...string) (Source, error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo}, patterns...)
	if err != nil {
		return nil, err
	}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("load %s: %w", p.ID, p.Errors[0])
		}
	}
	return loaded, nil
}

// declared yields all that the packages declare, at any level.
func (s Source) declared() iter.Seq[types.Object] {
	return func(yield func(types.Object) bool) {
		for _, p := range s {
			for _, object := range p.TypesInfo.Defs {
				if object != nil && !yield(object) {
					return
				}
			}
		}
	}
}

// AddVariables adds the struct fields that have an `env` tag. prefixes holds the start of the variables' names for each struct.
func (in Interface) AddVariables(source Source, prefixes map[string]string) error {
	for object := range source.declared() {
		_, isType := object.(*types.TypeName)
		fields, isStruct := object.Type().Underlying().(*types.Struct)
		if !isType || !isStruct {
			continue
		}
		for i := range fields.NumFields() {
			tag := reflect.StructTag(fields.Tag(i))
			if tag.Get("env") == "" {
				continue
			}
			prefix, known := prefixes[object.Name()]
			if !known {
				return fmt.Errorf("the struct %s reads environment variables, but their prefix is not known. Add it to the prefixes", object.Name())
			}
			name, _, _ := strings.Cut(tag.Get("env"), ",")
			in.Add("variable "+prefix+name, "type "+fields.Field(i).Type().String(), fmt.Sprintf("default %q", tag.Get("envDefault")))
		}
	}
	return nil
}

// AddNames adds the value of each string constant that has one of the kinds, such as "signal",
// at the start or the end of its name, or as the name of its type.
func (in Interface) AddNames(source Source, kinds ...string) {
	for object := range source.declared() {
		c, isConstant := object.(*types.Const)
		if !isConstant || c.Val().Kind() != constant.String {
			continue
		}
		name := strings.ToLower(c.Name())
		named, hasType := c.Type().(*types.Named)
		for _, kind := range kinds {
			if strings.HasPrefix(name, kind) || strings.HasSuffix(name, kind) || (hasType && strings.EqualFold(named.Obj().Name(), kind)) {
				in.Add(kind + " " + constant.StringVal(c.Val()))
			}
		}
	}
}

// EncodedTypes returns the types that the packages hand to encoding/json, directly or through
// their generic functions. They are spelt as reflect spells them.
func (s Source) EncodedTypes() (names []string) {
	encoders := []string{"encoding/json.Marshal", "encoding/json.MarshalIndent", "(*encoding/json.Encoder).Encode"}
	for _, p := range s {
		for expression := range p.TypesInfo.Types {
			call, isCall := expression.(*ast.CallExpr)
			if !isCall {
				continue
			}
			if called := typeutil.StaticCallee(p.TypesInfo, call); called != nil && slices.Contains(encoders, called.FullName()) {
				names = append(names, concreteTypes(p.TypesInfo, p.TypesInfo.TypeOf(call.Args[0]))...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// concreteTypes replaces a type parameter by the types that its function is called with.
func concreteTypes(info *types.Info, t types.Type) (names []string) {
	parameter, isParameter := t.(*types.TypeParam)
	if !isParameter {
		return []string{types.TypeString(t, (*types.Package).Name)}
	}
	for use, instance := range info.Instances {
		function, isFunction := info.Uses[use].(*types.Func)
		if isFunction && slices.Contains(slices.Collect(function.Signature().TypeParams().TypeParams()), parameter) {
			names = append(names, concreteTypes(info, instance.TypeArgs.At(parameter.Index()))...)
		}
	}
	return names
}
