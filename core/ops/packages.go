package ops

import "strings"

// packages lists how the names of well-known custom ops begin.
var packages = []struct{ name, prefixes string }{
	{"TensorFlow Text (tensorflow-text)", "TFText> TFSentencepiece Sentencepiece CaseFoldUTF8 NormalizeUTF8 FindSourceOffsets" +
		" RegexSplitWithOffsets WordpieceTokenize WhitespaceTokenize UnicodeScriptTokenize SplitMergeTokenize" +
		" TokenizerFromLogits SentenceFragments ConstrainedSequence MaxSpanningTree RougeL FastBertNormalize" +
		" FastWordpiece"},
	{"TensorFlow Decision Forests (tensorflow-decision-forests)", "SimpleML"},
	{"TensorFlow Addons (tensorflow-addons)", "Addons>"},
	{"TensorFlow I/O (tensorflow-io)", "IO>"},
	{"TensorFlow-TensorRT (a GPU build of TensorFlow with TensorRT)", "TRTEngineOp CreateTRTResourceHandle" +
		" InitializeTRTResource SerializeTRTResource GetCalibrationDataOp"},
	{"ScaNN (scann)", "Scann>"},
	{"TensorFlow Recommenders Addons (tensorflow-recommenders-addons)", "TFRA>"},
	{"Horovod (horovod)", "Horovod"},
}

// Package names the software that provides a well-known custom op, with its pip package in
// brackets, as in "TensorFlow Text (tensorflow-text)". It returns "" for any other op.
func Package(op string) string {
	for _, p := range packages {
		for prefix := range strings.FieldsSeq(p.prefixes) {
			if strings.HasPrefix(op, prefix) {
				return p.name
			}
		}
	}
	return ""
}
