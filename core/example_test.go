package core_test

import (
	"fmt"
	"os"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/objects"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func Example() {
	model, err := core.Open(os.DirFS("../test/fixtures/corpus/generated"), "keras_cnn/model")
	if err != nil {
		panic(err)
	}
	defer model.Close()

	input := model.Main().Signature("serving_default").Inputs[0]
	fmt.Println(input.Key, input.DType, input.Shape, input.Tensor)

	node, err := model.Node("serving_default_image")
	if err != nil {
		panic(err)
	}
	fmt.Println(node.Op, node.Attr("shape").Shape(), len(model.Functions()), "functions")

	all, err := model.Objects()
	if err != nil {
		panic(err)
	}
	for id, object := range all.Objects {
		if object.Kind != objects.KindVariable {
			continue
		}
		key, err := model.VariableKey(id)
		if err != nil {
			panic(err)
		}
		values, err := model.Tensor(key)
		if err != nil {
			panic(err)
		}
		data := make([]byte, values.Len()*int64(values.DType.Size()))
		if err := tensor.ReadFull(values.Data, data, 0); err != nil {
			panic(err)
		}
		fmt.Println(object.Variable.Name, key, len(data), "bytes")
		break
	}

	_, err = model.VariableKey(0)
	fmt.Println(err)
	// Output:
	// image float32 [-1, 16, 16, 3] serving_default_image:0
	// Placeholder [-1, 16, 16, 3] 5 functions
	// stem/kernel variables/0/.ATTRIBUTES/VARIABLE_VALUE 432 bytes
	// object 0 of keras_cnn/model is no variable: its kind is "object"
}
