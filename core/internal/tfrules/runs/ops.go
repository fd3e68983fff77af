package runs

import (
	"context"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core/graph"
	"github.com/tfloupe/tfloupe/core/internal/tfrules"
)

// checkCertainOps looks at what every call runs. Keras keeps a cuDNN kernel, and dropout, in branches that need not be taken.
func (c *call) checkCertainOps(ctx context.Context) error {
	nodes, err := c.certain(ctx)
	var dropouts, norms []graph.NodeAt
	hasLayout := map[string]bool{}
	for _, at := range nodes {
		op := at.Node().Op
		switch {
		case op == "Const" || op == "Identity" || op == "ReadVariableOp" || c.isLayerNorm(at):
			continue
		case strings.HasPrefix(op, "CudnnRNN") || strings.HasPrefix(op, "Nccl"):
			c.report(tfrules.NeedsGPU, op, c.name()+" needs this op, which has only a GPU kernel.", gpuAdvice(op), at)
		case c.isDropout(at):
			dropouts = append(dropouts, at)
		case c.usesBatchStatistics(at):
			norms = append(norms, at)
		}
		has, known := hasLayout[op]
		if !known {
			def := c.graph.Def(op)
			has = def != nil && def.Attr("data_format") != nil
			hasLayout[op] = has
		}
		if has && strings.HasPrefix(at.Node().Attr("data_format").Text(), "NC") {
			c.report(tfrules.ChannelsFirst, op, c.name()+" needs this op with its channels first. On a CPU that may run only with oneDNN.",
				`Serve on a GPU or with TF_ENABLE_ONEDNN_OPTS=1, or build the model with data_format="channels_last".`, at)
		}
	}
	var habits []string
	if dropouts != nil {
		habits = append(habits, "applies dropout, so the same request gets another answer each time")
	}
	if norms != nil {
		habits = append(habits, "normalizes with the statistics of the batch, so a row's answer depends on the other rows")
	}
	if habits != nil {
		c.report(tfrules.TrainingMode, c.signature.Key, "It "+strings.Join(habits, ". It ")+".",
			"Unless that is deliberate, call the model with training=False (is_training=False in TF1), and export again.", slices.Concat(dropouts, norms)...)
	}
	return err
}

func gpuAdvice(op string) string {
	if strings.HasPrefix(op, "Nccl") {
		return "Serve on a GPU, or export again outside the distribution strategy."
	}
	return "Serve on a GPU, or load the weights into keras.layers.LSTM or GRU with use_cudnn=False, and export that."
}
