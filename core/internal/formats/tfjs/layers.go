package tfjs

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/internal/kerasconfig"
	"github.com/tfloupe/tfloupe/core/internal/kerasgraph"
	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/weights"
)

// layersModel is a Keras config, whose weights go by name.
type layersModel struct {
	root      *kerasconfig.Layer
	shares    map[*kerasconfig.Layer][]*weights.Weight
	nodes     map[*kerasconfig.Layer]weights.Node
	isCertain bool // each tensor has found its one layer
}

func (m *model) readLayers(ctx context.Context, config value) error {
	root, err := kerasconfig.Read(m.Path, config)
	if err != nil {
		return err
	}
	if root.Graph == nil {
		return &fault.Error{
			Kind: fault.Damaged, File: m.Path, Problem: "lists no layers, as a subclassed model does",
			Advice: "TensorFlow.js cannot load it. Export a SavedModel, and convert that to a graph model.",
		}
	}
	leaves, names := slices.DeleteFunc(slices.Collect(root.All()), func(l *kerasconfig.Layer) bool { return l.Graph != nil || l.Kind == kerasconfig.Input }), map[string]bool{}
	lm := &layersModel{root: root, shares: kerasgraph.ShareByName(leaves, m.tensors)}
	variables := map[*kerasconfig.Layer][]kerasgraph.Variable{}
	for _, l := range leaves {
		names[l.Name] = true
		for _, w := range lm.shares[l] {
			v := kerasgraph.Named(l, w)
			variables[l], w.NotTrained = append(variables[l], v), !v.IsTrainable
		}
		for _, wanted := range l.Weights {
			if m.Store == nil {
				variables[l] = append(variables[l], kerasgraph.Variable{Owner: wanted.Owner, Name: wanted.Name, Shape: wanted.Shape})
			}
		}
	}
	lm.isCertain = m.Store != nil && len(lm.shares[nil]) == 0 && len(names) == len(leaves)
	drawing, err := kerasgraph.Draw(ctx, m.Path, root, variables)
	if err != nil {
		return err
	}
	lm.nodes, m.inOrder = drawing.Nodes, &savedmodel.Signature{Inputs: drawing.Inputs, Outputs: drawing.Outputs}
	m.Layers = drawing.Layers
	m.ID, m.MetaGraphs, m.Check, m.Report.Model = layersID, []*savedmodel.MetaGraph{drawing.MetaGraph}, lm.check, lm.reportFields
	count := kerasgraph.LayerCount(root)
	m.About = format.About{
		Title: "TF.js layers model", Headline: "TensorFlow.js layers model with " + plain.Count(count, "layer"),
		Node: "layer", Figures: []format.Fact{{Label: "Layers", Text: plain.Number(count)}},
	}
	return nil
}

func (lm *layersModel) reportFields() []format.Field {
	layers := []map[string]string{}
	for _, l := range lm.root.Graph.Layers {
		if l.Kind != kerasconfig.Input {
			layers = append(layers, map[string]string{"name": l.Name, "class_name": l.Class})
		}
	}
	return []format.Field{{Name: "tfjs", Value: map[string]any{"layers": layers}}}
}

// The codes are those of Keras files.
const weightsMismatch, customObject = "weights-mismatch", "custom-object"

func (lm *layersModel) check(ctx context.Context) (outcome format.Outcome, _ error) {
	outcome = kerasgraph.CheckConnections(lm.root, lm.nodes)
	isReported := map[string]bool{}
	add := func(code, subject string, l *kerasconfig.Layer, problem, advice string) {
		finding := format.Finding{Code: code, Subject: subject, Problem: problem, Advice: advice}
		if node, isDrawn := lm.nodes[l]; isDrawn {
			finding.Nodes = []weights.Node{node}
		}
		if !isReported[code+subject] {
			isReported[code+subject], outcome.Findings = true, append(outcome.Findings, finding)
		}
	}
	isPartial := !lm.isCertain
	for l := range lm.root.All() {
		if l.Kind == kerasconfig.Custom || l.Kind == kerasconfig.Operator || l.Class == "Lambda" {
			add(customObject, l.Class, l, "TensorFlow.js has no such layer.",
				"Write it in JavaScript and pass it to tf.serialization.registerClass, or convert the model to a graph model.")
		}
		isPartial = isPartial || !l.WeightsAreKnown
		if problem := misfit(l, lm.shares[l]); lm.isCertain && l.WeightsAreKnown && problem != "" {
			add(weightsMismatch, l.Path, l, problem, "The layers and the manifest are probably from two versions of the model. Convert or save it again.")
		}
	}
	extent := plain.Count(kerasgraph.LayerCount(lm.root), "layer")
	outcome.Checks = append(outcome.Checks, format.Check{Name: "Custom layers", Extent: extent, Codes: []string{customObject}})
	if isPartial {
		extent = "only the layers whose weights tfloupe can work out"
	}
	outcome.Checks = append(outcome.Checks, format.Check{Name: "Weights compared with the config", Extent: extent, Codes: []string{weightsMismatch}, IsPartial: isPartial})
	return outcome, ctx.Err()
}

// misfit looks for each weight that a layer calls for by its shape, since the manifest may have any order.
func misfit(l *kerasconfig.Layer, stored []*weights.Weight) string {
	const maxWeights = 100
	if len(l.Weights) > maxWeights {
		return ""
	}
	for _, wanted := range l.Weights {
		if !slices.ContainsFunc(stored, func(w *weights.Weight) bool { return w.Shape.Fits(wanted.Shape) }) {
			return fmt.Sprintf("This layer needs a %s of shape %s, and the manifest has none.", wanted.Name, wanted.Shape)
		}
	}
	if len(stored) < len(l.Weights) {
		return fmt.Sprintf("This layer has %s, but the manifest has %d for it.", plain.Count(len(l.Weights), "weight"), len(stored))
	}
	return ""
}
