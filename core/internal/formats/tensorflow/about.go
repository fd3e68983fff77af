package tensorflow

import (
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/ops"
	"github.com/tfloupe/tfloupe/core/plain"
)

var titles = map[string]string{SavedModel: "SavedModel", MetaGraph: "Meta graph", GraphDef: "GraphDef", Checkpoint: "Checkpoint"}

func (m *Model) about() format.About {
	c, main := m.contents, m.contents.Main()
	about := format.About{
		Title: titles[c.ID], Headline: m.headline(), Store: "Checkpoint", Node: "node", Function: "function",
		Origin:    "The file does not say which TensorFlow wrote it.",
		NoGraph:   "Open it together with its .meta file, or open the SavedModel, to see the graph.",
		NoWeights: "If it has variables, drop it together with the .index and .data files.",
	}
	if c.ID == SavedModel {
		about.NoWeights = "If it has variables, drop the whole folder, with variables/ in it."
	}
	switch {
	case main == nil:
		about.Origin = "A checkpoint does not record which TensorFlow wrote it."
	case main.TensorFlowVersion != "":
		about.Writer = "TensorFlow " + main.TensorFlowVersion
		about.Origin = "Written by " + about.Writer + "."
	case ops.ForProducer(main.Graph.Producer) != 0:
		release := "TensorFlow " + ops.ForProducer(main.Graph.Producer).String()
		about.Writer, about.Origin = "probably "+release, "Written by about "+release+", going by its graph version."
	}
	return about
}

func (m *Model) headline() string {
	c, main := m.contents, m.contents.Main()
	switch {
	case main == nil:
		return "Checkpoint with " + plain.Count(c.Store.Keys, "key") + " and no graph"
	case c.ID == GraphDef:
		return "GraphDef with " + plain.Count(main.Graph.NodeCount(), "node")
	case c.ID != SavedModel && c.Store != nil:
		return "Checkpoint with " + plain.Count(c.Store.Keys, "key") + " and its meta graph"
	case c.ID != SavedModel:
		return "Meta graph without its checkpoint"
	}
	text := "TF1 SavedModel with "
	if main.Objects != nil {
		text = "TF2 SavedModel with "
	}
	if text += plain.Count(len(main.PublicSignatures()), "signature"); c.Store == nil {
		text += ", program only"
	}
	return text
}
