package savedmodelcli

import (
	"cmp"
	"slices"

	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/plain"
)

// functions prints the "Concrete Functions" part from the object graph. TensorFlow loads the model for it.
func (p printer) functions(all *objects.Graph) {
	p.printf("\nConcrete Functions:")
	root := all.Object(0)
	if root == nil {
		return
	}
	for _, child := range slices.SortedFunc(slices.Values(root.Children), func(a, b objects.Child) int { return cmp.Compare(a.Name, b.Name) }) {
		function := all.Object(child.Object)
		if function == nil || function.Kind != objects.KindFunction && function.Kind != objects.KindTrace {
			continue
		}
		p.printf("\n  Function Name: '%s'\n", plain.Text(child.Name))
		for i, name := range slices.Sorted(slices.Values(function.Traces)) {
			arguments, err := all.Traces[name].NamedArguments(function)
			if err != nil {
				p.printf("    Option #%d\n      N/A (%s)\n", i+1, plain.Text(err.Error()))
			} else {
				p.option(i+1, arguments)
			}
		}
	}
}

func (p printer) option(number int, arguments []objects.Argument) {
	keywords := 0
	for i, argument := range arguments {
		if argument.ByKeyword {
			keywords++
			p.printf("        Named Argument #%d\n          %s\n", keywords, plain.Text(argument.Name))
			continue
		}
		if i == 0 {
			p.printf("    Option #%d\n      Callable with:\n", number)
		}
		p.printf("        Argument #%d\n", i+1)
		p.argument(argument.Value)
	}
}

func (p printer) argument(value objects.Value) {
	const indent = "          "
	shown := value
	switch value.Kind {
	case objects.ValueString:
		p.printf(indent+"%s\n", plain.Text(value.Name))
		return
	case objects.ValueTensorSpec:
		p.printf(indent+"%s: %s\n", cmp.Or(plain.Text(value.Name), "None"), value)
		return
	case objects.ValueTuple, objects.ValueNamedTuple:
		shown.Kind = objects.ValueList
	}
	p.printf(indent+"DType: %s\n"+indent+"Value: %s\n", value.TypeName(), shown)
}
