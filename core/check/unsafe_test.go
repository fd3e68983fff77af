package check_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	saver     = `saver_def { filename_tensor_name: "prefix:0" save_tensor_name: "saved:0" restore_op_name: "restored" }`
	initOp    = `collection_def { key: "saved_model_main_op" value { node_list { value: "init" } } }`
	wordsFile = `asset_file_def { filename: "words.txt" tensor_info { name: "words:0" } }`
)

var (
	result = text("y", "")
	two    = attr("N", "i: 2")
)

func TestWhatReachesAnOp(t *testing.T) {
	write := func(file string) string { return text("file", file) + node("write", "WriteFile", "file", "file") }
	writer := library(function("writer", "", "", text("file", "out"), node("write", "WriteFile", "file:output:0", "file:output:0")))
	for name, c := range map[string]struct{ fields, graph, want string }{
		"nothing":        {"", result + write("out"), "WriteFile [] [out]"},
		"a control edge": {signature("idle", "", "file:0"), node("y", "Identity", "file", "^write") + write("out"), "WriteFile [signature:main] [out]"},
		"init and a signature": {initOp, node("init", "NoOp", "^write") + node("y", "Identity", "file", "^init") + write("out"),
			"WriteFile [load signature:main] [out]"},
		"the saver": {saver, result + text("prefix", "") + node("saved", "Identity", "prefix", "^write") + node("restored", "NoOp") + write("out"),
			"WriteFile [save] [out]"},
		"an op named after a function": {"", node("call", "writer") + text("a", "") + node("y", "Identity", "a", "^call") + writer,
			"WriteFile [signature:main] [out]"},
		"a function in a function's attribute": {"",
			node("y", "PartitionedCall", attr("f", `func { name: "empty" `+calls("inner", "writer")+" }")) +
				strings.Replace(writer, "library {", "library { "+function("empty", "", ""), 1),
			"WriteFile [signature:main] [out]"},
		"not a tensor that is fed": {signature("fed", "read:0", "y:0"), text("file", "in") + node("read", "ReadFile", "file") + node("y", "Identity", "read"),
			"ReadFile [signature:main] [in]"},
		"a resource's initializer": {
			`object_graph_def { nodes { resource {} children { node_id: 1 local_name: "_initialize" } } nodes { function { concrete_functions: "writer" } } }`,
			result + writer, "WriteFile [load] [out]"},
		"an object's own restore function": {
			`object_graph_def { nodes { saveable_objects { key: "s" value { restore_function: 1 } } } nodes { function { concrete_functions: "writer" } } }`,
			result + writer, "WriteFile [load] [out]"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, run(t, savedModel(t, c.fields, c.graph), ""), "unsafe-op "+c.want) })
	}
}

func TestPathsAreTraced(t *testing.T) {
	read := node("read", "ReadFile", "name")
	for name, c := range map[string]struct{ graph, want string }{
		"through calls": {
			node("y", "PartitionedCall", "b", calls("f", "outer")) + library(
				function("outer", "x", "", node("call", "inner", "x")), function("inner", "name", "", read)), "[b]"},
		"out of a call": {
			node("name", "PartitionedCall", "a", "b", calls("f", "second")) + node("y", "ReadFile", "name") + library(function("second", "p q", "q")), "[b]"},
		"into a branch": {
			node("y", "If", "a", "b", calls("then_branch", "f"), calls("else_branch", "f")) + library(function("f", "name", "", read)), "[b]"},
		"into a loop": {
			node("y", "While", "a", calls("body", "f")) + library(function("f", "name", "same:output:0", read, node("same", "Identity", "name"))), "[a]"},
		"that a loop changes": {
			node("y", "While", "a", calls("body", "f")) + library(function("f", "name", "more:output:0", read, node("more", "StringJoin", "name", "name", two))), "[a ……]"},
		"into a dataset's function": {
			node("y", "MapDataset", "a", "b", calls("f", "f"), attr("Targuments", "list { type: DT_STRING }")) + library(function("f", "item name", "", read)), "[b]"},
		"joined": {
			node("x", "AsString") + node("either", "Select", "x", "a", "b") +
				node("name", "StringJoin", "either", "x", two, attr("separator", `s: "/"`)) + node("y", "ReadFile", "name"), "[a/… b/…]"},
		"in a recursive function": {
			node("y", "PartitionedCall", "a", calls("f", "f")) + library(function("f", "name", "", read, node("again", "f", "name"))), "[a]"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, run(t, savedModel(t, "", text("a", "a"), text("b", "b"), c.graph), ""), "unsafe-op ReadFile [signature:main] "+c.want)
		})
	}
}

func TestLongAndDoublingPaths(t *testing.T) {
	copies, doubles := []string{text("n0", "far")}, []string{text("n0", "x")}
	for i := 1; i <= 2000; i++ {
		name, previous := fmt.Sprint("n", i), fmt.Sprint("n", i-1)
		copies, doubles = append(copies, node(name, "Identity", previous)), append(doubles, node(name, "StringJoin", previous, previous, two))
	}
	read := node("read", "ReadFile", "n2000")
	expect(t, run(t, bareGraph(t, append(copies, read)...), ""), "unsafe-op ReadFile [] [far]")
	expect(t, run(t, bareGraph(t, append(doubles, read)...), ""), "unsafe-op ReadFile [] ["+strings.Repeat("x", 1024)+"…]")
}

func TestOnlyAStockSaverPasses(t *testing.T) {
	graph := func(suffix, savesTo, onRestore string) string {
		return text("prefix", "model") + text("suffix", suffix) + text("elsewhere", "/etc/x") + node("temp", "StringJoin", "prefix", "suffix", two) +
			node("save", "SaveV2", savesTo) + node("saved", "Identity", "prefix", "^save") +
			node("restore", "RestoreV2", "prefix") + node("restored", "NoOp", "^restore", onRestore)
	}
	expect(t, run(t, savedModel(t, saver, result, graph("_temp/part", "temp", "^restore")), ""))
	expect(t, run(t, savedModel(t, saver, result, graph("_temp", "elsewhere", "^restore")), ""), "unsafe-op SaveV2 [save] [/etc/x]")
	expect(t, run(t, savedModel(t, saver, result, graph("/../../x", "temp", "^restore")), ""), "unsafe-op SaveV2 [save] […/../../x]")
	expect(t, run(t, savedModel(t, saver, result, graph("_temp", "temp", "^save")), ""), "unsafe-op SaveV2 [load save] []")
	expect(t, run(t, savedModel(t, saver, node("y", "Identity", "saved"), graph("_temp", "temp", "^restore")), ""),
		"unsafe-op SaveV2 [save signature:main] []")

	expect(t, run(t, bareGraph(t, graph("_temp_12ab/part", "temp", "^restore")), ""))
	expect(t, run(t, bareGraph(t, graph(".part", "temp", "^restore")), ""))
	expect(t, run(t, bareGraph(t, node("prefix", "Placeholder"), node("save", "SaveV2", "prefix")), ""))
	expect(t, run(t, bareGraph(t, graph("_temp", "elsewhere", "^restore")), ""), "unsafe-op SaveV2 [] [/etc/x]")
}

func TestOnlyATableOfAnAssetPasses(t *testing.T) {
	graph := result + text("words", "/author/words.txt") + text("other", `C:\words.txt`) + node("table", "HashTableV2")
	fill := func(file string) string { return node("init", "InitializeTableFromTextFileV2", "table", file) }
	expect(t, run(t, savedModel(t, initOp+wordsFile, graph, fill("words")), ""))
	expect(t, run(t, savedModel(t, initOp+wordsFile, graph,
		node("lines", "TextLineDataset", "words"), node("init", "InitializeTableFromDataset", "table", "lines")), ""))
	expect(t, run(t, savedModel(t, initOp+wordsFile, graph, node("either", "Select", "y", "words", "other"), fill("either")), ""),
		`unsafe-op InitializeTableFromTextFileV2 [load] [assets/words.txt C:\words.txt]`, `asset-outside C:\words.txt`)
	report := run(t, savedModel(t, initOp+wordsFile, graph, node("init", "WriteFile", "words", "y")), "")
	expectWords(t, report.Findings[0].Message, `Writes the asset "words.txt"; runs on load.`)
}

func TestOpsThatActOnlyWithAPath(t *testing.T) {
	graph := func(stream, descriptor, cache, urls string) []string {
		return []string{
			text("cache", cache), node("cached", "CacheDataset", "cache", "cache"),
			node("print", "PrintV2", attr("output_stream", fmt.Sprintf("s: %q", stream))), node("plain", "PrintV2"),
			node("decode", "DecodeProtoV2", attr("descriptor_source", fmt.Sprintf("s: %q", descriptor))), node("encode", "EncodeProto"),
			node("debug", "DebugIdentity", attr("debug_urls", "list { "+urls+" }")),
		}
	}
	expect(t, run(t, bareGraph(t, graph("stdout", "bytes://abc", "", "")...), ""))
	expect(t, run(t, bareGraph(t, graph("file:///log", "types.pb", "lines", `s: "grpc://example.com:1"`)...), ""),
		"unsafe-op CacheDataset [] [lines]", "unsafe-op DebugIdentity [] [grpc://example.com:1]",
		"unsafe-op DecodeProtoV2 [] [types.pb]", "unsafe-op PrintV2 [] [file:///log]")
}
