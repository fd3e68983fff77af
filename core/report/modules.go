package report

import (
	"errors"

	"github.com/tfloupe/tfloupe/core/internal/vhlo"
	"github.com/tfloupe/tfloupe/core/internal/xla"
	"github.com/tfloupe/tfloupe/core/tensor"
)

type typeRecord struct {
	DType *string      `json:"dtype"`
	Shape tensor.Shape `json:"shape"`
}

type moduleFunctionRecord struct {
	Name      string         `json:"name"`
	Arguments []typeRecord   `json:"arguments"`
	Results   []typeRecord   `json:"results"`
	OpCount   int            `json:"op_count"`
	OpCounts  map[string]int `json:"op_counts"`
}

type opRecord struct {
	Op      string         `json:"op"`
	Name    string         `json:"name"`
	Inputs  []int          `json:"inputs"`
	Results []typeRecord   `json:"results"`
	Target  *string        `json:"target,omitzero"`
	Head    []tensor.Value `json:"head,omitzero"`
	Regions []regionRecord `json:"regions,omitzero"`
}

type regionRecord struct {
	Arguments []typeRecord `json:"arguments"`
	Ops       []opRecord   `json:"ops"`
}

func writeModule(w *writer, m *xla.Module) {
	w.value("place", m.Place)
	w.value("version", m.Node().Attr("version").Int())
	w.value("platforms", orEmpty(m.Node().Attr("platforms").Texts()))
	module, err := m.Read()
	if w.value("encoding", encodingOf(err)); err != nil {
		w.value("problem", "The module "+err.Error()+".")
		return
	}
	w.value("producer", module.Producer)
	w.list("functions", func() {
		for _, function := range module.Functions {
			record := moduleFunctionRecord{function.Name, typeRecords(function.Signature.Arguments), typeRecords(function.Signature.Results), 0, map[string]int{}}
			for op := range function.AllOps() {
				record.OpCount++
				record.OpCounts[op.Name]++
			}
			w.value("", record)
		}
	})
	writeOps(w, "main", module.Function("main"))
	if wrapped := module.Function(xla.WrappedMain); wrapped != nil {
		writeOps(w, "wrapped_main", wrapped)
	}
}

func encodingOf(err error) string {
	switch {
	case err == nil:
		return "vhlo"
	case errors.Is(err, vhlo.ErrText):
		return "text"
	case errors.Is(err, vhlo.ErrOtherDialect):
		return "bytecode"
	}
	return "damaged"
}

func writeOps(w *writer, key string, function *vhlo.Function) {
	w.list(key, func() {
		for i := 0; function != nil && i < len(function.Ops); i++ {
			w.value("", recordOf(function.Ops[i]))
		}
	})
}

func recordOf(op *vhlo.Op) opRecord {
	record := opRecord{Op: op.Name, Name: op.Location, Inputs: make([]int, len(op.Operands)), Results: valueRecords(op.Results)}
	for i, operand := range op.Operands {
		record.Inputs[i] = operand.ID
	}
	if target, applies := op.Target(); applies {
		record.Target = &target
	}
	if op.Name == "constant" {
		record.Head = xla.Head(op.Attr("value"), headLength)
	}
	for _, region := range op.Regions {
		inner := regionRecord{valueRecords(region.Arguments), make([]opRecord, len(region.Ops))}
		for i, op := range region.Ops {
			inner.Ops[i] = recordOf(op)
		}
		record.Regions = append(record.Regions, inner)
	}
	return record
}

func valueRecords(values []*vhlo.Value) []typeRecord {
	types := make([]*vhlo.Type, len(values))
	for i, value := range values {
		types[i] = value.Type
	}
	return typeRecords(types)
}

func typeRecords(types []*vhlo.Type) []typeRecord {
	records := make([]typeRecord, len(types))
	for i, t := range types {
		name := t.Element
		if t.Kind == vhlo.TokenType {
			name = "token"
		} else if t.Kind != vhlo.TensorType {
			continue
		}
		if records[i].Shape = t.Shape; name != "" {
			records[i].DType = &name
		}
	}
	return records
}
