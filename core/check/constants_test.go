package check_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	pb "github.com/tfloupe/tfloupe/core/internal/wire/wiretest"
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

func TestAConstantThatCannotBeRead(t *testing.T) {
	const cutShape = "\x12\x05a"
	stored := pb.Bytes(1, pb.Bytes(1, "c"), pb.Bytes(2, "Const"), pb.Bytes(5, pb.Bytes(1, "dtype"), pb.Bytes(2, "\x30\x01")), pb.Bytes(5, pb.Bytes(1, "value"), pb.Bytes(2, pb.Bytes(8, cutShape))), pb.Bytes(4, "/cpu:0"))
	report := run(t, open(t, fstest.MapFS{"g.pb": {Data: []byte(stored)}}, "g.pb"), "")
	expect(t, report, "damaged g.pb", "bad-constant c")
	expectWords(t, report.Findings[1].Message, fmt.Sprintf("g.pb is damaged at byte %d:", strings.Index(stored, cutShape)))
}

func TestNaNsInFrozenWeights(t *testing.T) {
	shaped := func(sizes ...int64) string {
		text := "dtype: DT_FLOAT tensor_shape {"
		for _, size := range sizes {
			text += fmt.Sprintf(" dim { size: %d }", size)
		}
		return text + " } "
	}
	const nan, zero = `\377\377\377\177`, `\000\000\000\000`
	for tensor, want := range map[string]string{
		shaped(2, 2) + `tensor_content: "` + zero + zero + nan + zero + `"`:               "1 NaN among its 4 values, the first at [1, 0].",
		shaped(300_000) + `tensor_content: "` + strings.Repeat(zero, 299_999) + nan + `"`: "the first at [299999].",
		shaped(1<<20, 1<<20) + `float_val: [1, inf, nan]`:                                 "1,099,511,627,774 NaNs and 1 infinity among",
		shaped(1<<20, 1<<20) + `float_val: [nan, 1]`:                                      "1 NaN among",
		shaped(3) + `float_val: [0, -inf, 0]`:                                             "",
		shaped(0) + `float_val: nan`:                                                      "",
		shaped() + `float_val: nan`:                                                       "",
	} {
		report := run(t, bareGraph(t, node("c", "Const", attr("dtype", "type: DT_FLOAT"), attr("value", "tensor {"+tensor+"}"))), "")
		if want == "" {
			expect(t, report)
		} else if expect(t, report, "non-finite c"); len(report.Findings) == 1 {
			expectWords(t, report.Findings[0].Message, want)
		}
	}
}
