package runs

import (
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/tensor"
)

// isDropout reports whether a node zeroes some values by chance, at a rate that is known and not 0.
func (r *run) isDropout(at graph.NodeAt) bool {
	switch at.Node().Op {
	case "SelectV2", "Select":
		return r.isKeepMask(input(at, 0)) && r.scalar(input(at, 2)) == scalar{0, true}
	case "Mul": // up to TensorFlow 2.3
		mask := input(at, 1)
		switch r.op(mask) {
		case "Cast":
			return r.isKeepMask(input(mask.at(), 0))
		case "Floor": // of keep_prob plus the noise, up to 1.13
			if sum := input(mask.at(), 0); strings.HasPrefix(r.op(sum), "Add") && r.isUniform(input(sum.at(), 1)) {
				kept := r.scalar(input(sum.at(), 0))
				return kept.known && kept.number > 0 && kept.number < 1
			}
		}
	}
	return false
}

func (r *run) isKeepMask(v value) bool {
	if r.op(v) != "GreaterEqual" || !r.isUniform(input(v.at(), 0)) {
		return false
	}
	rate := r.scalar(input(v.at(), 1))
	return rate.known && rate.number > 0
}

// isUniform looks through the Mul and Add that give random numbers their range.
func (r *run) isUniform(v value) bool {
	for range 4 {
		switch op := r.op(v); op {
		case "Add", "AddV2", "Mul", "Identity", "Cast":
			v = input(v.at(), 0)
		default:
			return op == "RandomUniform" || op == "StatelessRandomUniform" || op == "StatelessRandomUniformV2"
		}
	}
	return false
}

func (r *run) usesBatchStatistics(at graph.NodeAt) bool {
	const updateSteps = 6 // between the variance of the batch and the new moving one
	switch op := at.Node().Op; op {
	case "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3":
		return r.graph.AttrOf(at.Node(), "is_training").Bool()
	case "AssignVariableOp", "AssignSubVariableOp", "AssignSub", "Assign":
		return r.followsBatchVariance(input(at, 1), updateSteps)
	}
	return false
}

func (r *run) followsBatchVariance(v value, steps int) bool {
	switch op := r.op(v); {
	case steps == 0:
	case op == "Mean":
		axes := input(v.at(), 1)
		return r.op(input(v.at(), 0)) == "SquaredDifference" && r.op(axes) == "Const" && slices.Contains(constantNumbers(axes.at().Node(), tensor.MaxRank), 0)
	case op == "Squeeze" || op == "Cast" || op == "Identity" || op == "Reshape":
		return r.followsBatchVariance(input(v.at(), 0), steps-1)
	case op == "Add" || op == "AddV2" || op == "Sub" || op == "Mul":
		return r.followsBatchVariance(input(v.at(), 0), steps-1) || r.followsBatchVariance(input(v.at(), 1), steps-1)
	}
	return false
}

// isLayerNorm finds how Keras 2 normalizes within each row: it reshapes the input to a batch of one, with a
// channel for each row, and runs a batch normalization in training mode on that.
func (r *run) isLayerNorm(at graph.NodeAt) bool {
	if !strings.HasPrefix(at.Node().Op, "FusedBatchNorm") || at.Node().Attr("data_format").Text() != "NCHW" || r.op(input(at, 0)) != "Reshape" {
		return false
	}
	switch shape := input(input(at, 0).at(), 1); r.op(shape) {
	case "Pack":
		return r.scalar(input(shape.at(), 0)) == scalar{1, true}
	case "Const":
		return slices.Index(constantNumbers(shape.at().Node(), 4), 1) == 0
	}
	return false
}
