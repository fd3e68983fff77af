package check

import (
	"fmt"
	"path"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
	"github.com/tfloupe/tfloupe/core/tensor"
)

func (c *Checker) checkConstant(node *graph.Node, site Site) {
	_, sentence, err := constantFault(node)
	if err != nil {
		problem := fault.From(node.Stored().File(), err)
		if problem.Kind != fault.Damaged {
			c.addProblem(problem)
			return
		}
		sentence = path.Base(problem.File) + " " + problem.Problem + "."
	}
	if sentence != "" {
		c.add(newFinding(BadConstant, site.String(), sentence, tfrules.ExportAgain).at(&tally{1, []Site{site}}))
	}
}

// constantFault says why TensorFlow would refuse a node's value, in a sentence or as the error of reading it.
// TensorFlow pads or cuts a list of values to fit, ignores the bytes of an empty tensor, and takes an unknown rank for a scalar.
func constantFault(node *graph.Node) (constant graph.Constant, sentence string, err error) {
	value := node.Attr("value")
	constants := value.Constants()
	if len(constants) == 0 {
		return constant, "", value.Err()
	}
	constant = constants[0]
	if constant.Shape == nil {
		constant.Shape = tensor.Shape{}
	}
	count, isPossible := constant.Shape.Elements()
	switch declared := node.Attr("dtype").DType(); {
	case !isPossible || len(constant.Shape) > tensor.MaxRank:
		return constant, fmt.Sprintf("Its value has the impossible shape %s.", constant.Shape), nil
	case declared != tensor.Invalid && declared != constant.DType:
		return constant, fmt.Sprintf("Its dtype is %s, but its value is %s.", declared, constant.DType), nil
	case count == 0:
		return constant, "", nil
	}
	values, err := constant.Tensor()
	if err == nil && values.Strings != nil {
		_, err = values.Values(0, 1, 0) // which compares the lengths of all with their bytes
	}
	return constant, "", err
}
