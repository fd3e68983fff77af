package check_test

import (
	"strings"
	"testing"
)

func TestBadConstants(t *testing.T) {
	for _, test := range []struct{ dtype, tensor, want string }{
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: -1 } }`, "Its value has the impossible shape [-1]."},
		{"VARIANT", `dtype: DT_VARIANT tensor_shape { dim { size: -2 } }`, "Its value has the impossible shape [-2]."},
		{"INT8", `dtype: DT_INT8 tensor_shape { dim { size: 4294967296 } dim { size: 4294967296 } }`, "Its value has the impossible shape [4294967296, 4294967296]."},
		{"INT8", `dtype: DT_INT8 tensor_shape {` + strings.Repeat(" dim { size: 1 }", 255) + `}`, "Its value has the impossible shape [1, 1,"},
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: 4611686018427387904 } }`, "graph.pbtxt is damaged: a tensor has the impossible shape [4611686018427387904]."},
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: 2 } } tensor_content: "abc"`, "graph.pbtxt is damaged: a float32 tensor of shape [2] holds 3 bytes, not 8."},
		{"STRING", `dtype: DT_STRING tensor_shape { dim { size: 2 } } tensor_content: "\001\005ab"`, "graph.pbtxt is damaged: a tensor's strings do not match their lengths."},
		{"INT32", `dtype: DT_FLOAT float_val: 1`, "Its dtype is int32, but its value is float32."},

		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: 2 } } tensor_content: "abcdefgh"`, ""},
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } } float_val: 1`, ""},
		{"FLOAT", `dtype: DT_FLOAT float_val: [1, 2]`, ""},
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { dim { size: 0 } } tensor_content: "abc"`, ""},
		{"FLOAT", `dtype: DT_FLOAT tensor_shape { unknown_rank: true } float_val: 1`, ""},
		{"STRING", `dtype: DT_STRING tensor_shape { dim { size: 2 } } tensor_content: "\001\001ab"`, ""},
	} {
		constant := node("c", "Const", attr("dtype", "type: DT_"+test.dtype), attr("value", "tensor {"+test.tensor+"}"))
		report := run(t, bareGraph(t, constant, library(function("f", "x", "x", constant))), "")
		if test.want == "" {
			expect(t, report)
			continue
		}
		expect(t, report, "bad-constant c", "bad-constant f/c")
		for _, finding := range report.Findings {
			expectWords(t, finding.Message, test.want)
		}
	}
}
