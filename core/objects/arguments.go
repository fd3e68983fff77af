package objects

import (
	"errors"
	"strings"
)

// An Argument is what a function was traced with: a tensor spec, or a Python value that was baked in.
type Argument struct {
	Name      string // of its parameter; "" if that is not stored, or if *args took it
	Value     Value
	ByKeyword bool
}

// String spells the argument as in a call: "training=False".
func (a Argument) String() string {
	if a.Name == "" {
		return a.Value.String()
	}
	return keyword(a.Name) + a.Value.String()
}

// NamedArguments lists the trace's arguments, the positional ones first. Their names come from
// the function or concrete function that owns the trace, which may be nil. A nil Trace has none.
func (t *Trace) NamedArguments(owner *Object) ([]Argument, error) {
	if t == nil {
		return nil, nil
	}
	pair, err := t.Arguments.Decode()
	if len(pair.Items) != 2 {
		return nil, err
	}
	spec, specErr := owner.argSpec()
	var arguments []Argument
	for i, value := range pair.Items[0].Items {
		argument := Argument{Value: value}
		if i < len(spec.positional) {
			argument.Name = spec.positional[i].Name
		}
		arguments = append(arguments, argument)
	}
	for _, value := range pair.Items[1].Items {
		arguments = append(arguments, Argument{Name: value.Key, Value: value, ByKeyword: true})
	}
	return arguments, errors.Join(err, specErr)
}

// Parameters spells a function's Python parameters, such as "(inputs, training=False, **kwargs)".
// It is "" if they are not stored.
func (o *Object) Parameters() (string, error) {
	spec, err := o.argSpec()
	if !spec.stored {
		return "", err
	}
	var parts []string
	add := func(parameters []Argument) {
		for _, parameter := range parameters {
			if parameter.Value.Kind == ValueAbsent {
				parts = append(parts, bareName(parameter.Name))
			} else {
				parts = append(parts, parameter.String())
			}
		}
	}
	add(spec.positional)
	if spec.varArgs != "" || len(spec.keywordOnly) > 0 {
		parts = append(parts, "*"+bareName(spec.varArgs))
	}
	add(spec.keywordOnly)
	if spec.varKeywords != "" {
		parts = append(parts, "**"+bareName(spec.varKeywords))
	}
	return "(" + strings.Join(parts, ", ") + ")", err
}

// An argSpec lists a function's parameters, each with its default as its Value.
type argSpec struct {
	stored                  bool
	positional, keywordOnly []Argument
	varArgs, varKeywords    string
}

func (o *Object) argSpec() (argSpec, error) {
	if o == nil {
		return argSpec{}, nil
	}
	full, err := o.fullArgSpec.Decode()
	fields := byKey(full)
	spec := argSpec{stored: full.Kind == ValueNamedTuple, varArgs: fields["varargs"].Name, varKeywords: fields["varkw"].Name}
	names, defaults := fields["args"].Items, fields["defaults"].Items
	if o.isMethod && len(names) > 0 {
		names = names[1:] // self
	}
	for i, name := range names {
		parameter := Argument{Name: name.Name}
		if at := i - len(names) + len(defaults); at >= 0 {
			parameter.Value = defaults[at]
		}
		spec.positional = append(spec.positional, parameter)
	}
	keywordDefaults := byKey(fields["kwonlydefaults"])
	for _, name := range fields["kwonlyargs"].Items {
		spec.keywordOnly = append(spec.keywordOnly, Argument{Name: name.Name, Value: keywordDefaults[name.Name], ByKeyword: true})
	}
	return spec, err
}

func byKey(v Value) map[string]Value {
	items := make(map[string]Value, len(v.Items))
	for _, item := range v.Items {
		items[item.Key] = item
	}
	return items
}
