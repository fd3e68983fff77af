package tflite

import (
	"slices"
	"sync"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
	"github.com/tfloupe/tfloupe/core/weights"
)

type quantizationRecord struct {
	Scale     []any   `json:"scale"`
	ZeroPoint []int64 `json:"zero_point"`
	Axis      int     `json:"axis"`
}

type subgraphRecord struct {
	Name      string           `json:"name"`
	Inputs    []int64          `json:"inputs"`
	Outputs   []int64          `json:"outputs"`
	Tensors   []valueRecord    `json:"tensors"`
	Operators []operatorRecord `json:"operators"`
}

type valueRecord struct {
	Key          string              `json:"key"`
	DType        tensor.DType        `json:"dtype"`
	Shape        tensor.Shape        `json:"shape"`
	Quantization *quantizationRecord `json:"quantization"`
}

type operatorRecord struct {
	Op      string         `json:"op"`
	Custom  bool           `json:"custom"`
	Version int64          `json:"version"`
	Inputs  []int64        `json:"inputs"`
	Outputs []int64        `json:"outputs"`
	Options map[string]any `json:"options"`
}

type factsRecord struct {
	Description string         `json:"description"`
	Metadata    []string       `json:"metadata"`
	MinRuntime  string         `json:"min_runtime_version"`
	Converter   string         `json:"converter_version"`
	Info        *info          `json:"info"`
	Files       []attachedFile `json:"files"`
}

func (m *model) report() format.Report {
	byKey := sync.OnceValue(func() map[string]*value {
		values := map[string]*value{}
		for v := range m.allValues() {
			values[v.key] = v
		}
		return values
	})
	return format.Report{
		Model: func() []format.Field {
			return []format.Field{{Name: "subgraphs", Value: m.subgraphRecords()}, {Name: "tflite", Value: m.factsRecord()}}
		},
		Signature: func(s *savedmodel.Signature) []format.Field {
			return []format.Field{{Name: "subgraph", Value: m.signatureOf[s].subgraph.index}, {Name: "implied", Value: s.IsImplied}}
		},
		Port: func(s *savedmodel.Signature, port *savedmodel.Port) []format.Field {
			v := m.signatureOf[s].outputs[port.Key]
			if slices.ContainsFunc(s.Inputs, func(input savedmodel.Port) bool { return input.Key == port.Key && input.Tensor == port.Tensor }) {
				v = m.signatureOf[s].inputs[port.Key]
			}
			return []format.Field{{Name: "tensor", Value: v.key}, {Name: "quantization", Value: v.quantizationRecord()}}
		},
		Weight: func(w *weights.Weight) []format.Field {
			v := byKey()[w.Key]
			return []format.Field{{Name: "quantization", Value: v.quantizationRecord()}, {Name: "sparse", Value: v.sparsity != nil}}
		},
	}
}

func (v *value) quantizationRecord() *quantizationRecord {
	if v.quantization == nil {
		return nil
	}
	record := &quantizationRecord{ZeroPoint: v.quantization.ZeroPoints, Axis: v.quantization.Axis}
	for _, scale := range v.quantization.Scales {
		record.Scale = append(record.Scale, forJSON(scale))
	}
	return record
}

func (m *model) subgraphRecords() (records []subgraphRecord) {
	for _, g := range m.subgraphs {
		record := subgraphRecord{g.name, g.inputs, g.outputs, make([]valueRecord, len(g.tensors)), make([]operatorRecord, len(g.operators))}
		for i, v := range g.tensors {
			record.Tensors[i] = valueRecord{v.key, v.dtype, v.declared, v.quantizationRecord()}
		}
		for i, op := range g.operators {
			record.Operators[i] = operatorRecord{op.op, op.isCustom, op.version, op.inputs, op.outputs, map[string]any{}}
			for _, o := range op.options {
				if !o.isDefault {
					record.Operators[i].Options[o.name] = forJSON(o.value)
				}
			}
		}
		records = append(records, record)
	}
	return records
}

// forJSON spells floats as all of the report does, so that NaN has a form too.
func forJSON(value any) any {
	switch value := value.(type) {
	case float32:
		return tensor.FloatValue(float64(value))
	case float64:
		return tensor.FloatValue(value)
	case opaque:
		return map[string]int64{"size": int64(value)}
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = forJSON(value[i])
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key := range value {
			members[key] = forJSON(value[key])
		}
		return members
	}
	return value
}

func (m *model) factsRecord() factsRecord {
	record := factsRecord{Description: m.description, Metadata: []string{}, MinRuntime: m.lastMinRuntime, Converter: m.converter, Info: m.info, Files: append([]attachedFile{}, m.files...)}
	for _, entry := range m.entries {
		record.Metadata = append(record.Metadata, entry.name)
	}
	return record
}
