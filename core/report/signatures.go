package report

import (
	"maps"
	"slices"

	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/savedmodel"
	"github.com/tfloupe/tfloupe/core/tensor"
)

type portRecord struct {
	Encoding   savedmodel.Encoding `json:"encoding"`
	Tensor     *string             `json:"tensor"`
	DType      tensor.DType        `json:"dtype"`
	Shape      tensor.Shape        `json:"shape"`
	Components []string            `json:"components,omitzero"`
	TypeSpec   string              `json:"type_spec,omitzero"`
}

func writeSignature(w *writer, signature *savedmodel.Signature, own format.Report) {
	w.value("method_name", signature.Method)
	w.object("inputs", func() { writePorts(w, signature, signature.Inputs, own) })
	w.object("outputs", func() { writePorts(w, signature, signature.Outputs, own) })
	w.object("defaults", func() {
		for _, key := range slices.Sorted(maps.Keys(signature.Defaults)) {
			constant := signature.Defaults[key]
			record := tensorRecord{DType: constant.DType, Shape: constant.Shape}
			values, err := constant.Tensor()
			if err == nil {
				record.Head, err = values.Values(0, headLength, stringLimit)
			}
			w.value(key, record.explained(err))
		}
	})
	if own.Signature != nil {
		w.fields(own.Signature(signature))
	}
}

func writePorts(w *writer, signature *savedmodel.Signature, ports []savedmodel.Port, own format.Report) {
	for _, port := range ports {
		record := portRecord{Encoding: port.Encoding, DType: port.DType, Shape: port.Shape, TypeSpec: port.TypeSpec.Class}
		if port.Encoding == savedmodel.Dense {
			record.Tensor = &port.Tensor
		} else {
			record.Components = make([]string, len(port.Components))
			for i, component := range port.Components {
				record.Components[i] = component.Tensor
			}
		}
		if own.Port == nil {
			w.value(port.Key, record)
		} else {
			w.record(port.Key, record, own.Port(signature, &port))
		}
	}
}
