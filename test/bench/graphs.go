package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// randomFloats is count weights between -0.5 and 0.5, as a file holds them.
func randomFloats(random *rand.Rand, count int64) []byte {
	values := make([]byte, 0, 4*count)
	for range count {
		values = binary.LittleEndian.AppendUint32(values, math.Float32bits(random.Float32()-0.5))
	}
	return values
}

// A graph is a frozen GraphDef being written, whose activations are all float32 [-1, width].
type graph struct {
	encoded message
	nodes   int
	width   int64
	isFlat  bool // whether names have no scopes
	random  *rand.Rand
}

var floatAttribute = message{}.number(6, float32Type)

func newGraph(width int64, isFlat bool) *graph {
	const producer = 2129
	g := &graph{width: width, isFlat: isFlat, random: rand.New(rand.NewPCG(7, 7))}
	g.encoded = g.encoded.bytes(4, message{}.number(1, producer))
	g.add("input", "Placeholder", message{}.entry(5, "dtype", floatAttribute).entry(5, "shape", message{}.bytes(7, shapeOf(-1, width))))
	return g
}

func (g *graph) add(name, op string, rest message) string {
	if g.isFlat && name != "input" && name != "output" {
		name = fmt.Sprintf("%s_%d", op, g.nodes)
	}
	g.encoded = g.encoded.bytes(1, append(message{}.text(1, name).text(2, op), rest...))
	g.nodes++
	return name
}

func (g *graph) op(name, op string, inputs ...string) string {
	var rest message
	for _, input := range inputs {
		rest = rest.text(3, input)
	}
	if op == "AddN" {
		rest = rest.entry(5, "N", message{}.number(3, int64(len(inputs))))
	}
	return g.add(name, op, rest.entry(5, "T", floatAttribute))
}

func (g *graph) weight(name string, count int64, shape message) string {
	value := message{}.number(1, float32Type).bytes(2, shape).bytes(4, randomFloats(g.random, count))
	constant := g.add(name, "Const", message{}.entry(5, "dtype", floatAttribute).entry(5, "value", message{}.bytes(8, value)))
	return g.op(name+"/read", "Identity", constant)
}

func (g *graph) dense(scope, input string) string {
	product := g.op(scope+"/MatMul", "MatMul", input, g.weight(scope+"/kernel", g.width*g.width, shapeOf(g.width, g.width)))
	biased := g.op(scope+"/BiasAdd", "BiasAdd", product, g.weight(scope+"/bias", g.width, shapeOf(g.width)))
	return g.op(scope+"/Relu", "Relu", biased)
}

// block is a residual block of two to four branches.
func (g *graph) block(scope, input string) string {
	ends := make([]string, 2+g.random.IntN(3))
	for branch := range ends {
		ends[branch] = input
		for layer := range 1 + g.random.IntN(3) {
			ends[branch] = g.dense(fmt.Sprintf("%s/branch_%d/dense_%d", scope, branch, layer), ends[branch])
		}
	}
	return g.op(scope+"/residual", "AddV2", input, g.op(scope+"/merge", "AddN", ends...))
}

// writeTowers writes a SavedModel of about that many nodes: parallel towers of stages of blocks.
func writeTowers(folder string, nodes int, isFlat bool) error {
	const width, stages, blocks = 8, 8, 6
	g := newGraph(width, isFlat)
	var towers []string
	for g.nodes < nodes {
		end := "input"
		for i := 0; i < stages*blocks && g.nodes < nodes; i++ {
			end = g.block(fmt.Sprintf("model/tower_%d/stage_%d/block_%d", len(towers), i/blocks, i%blocks), end)
		}
		towers = append(towers, end)
	}
	g.op("output", "Identity", g.op("model/head/merge", "AddN", towers...))

	port := func(name string) message {
		return message{}.text(1, name).number(2, float32Type).bytes(3, shapeOf(-1, width))
	}
	signature := message{}.entry(1, "x", port("input:0")).entry(2, "y", port("output:0")).text(3, "tensorflow/serving/predict")
	metaGraph := message{}.bytes(1, message{}.text(4, "serve")).bytes(2, g.encoded).entry(5, "serving_default", signature)
	return os.WriteFile(filepath.Join(folder, "saved_model.pb"), message{}.number(1, 1).bytes(2, metaGraph), 0o644)
}

// writeChain writes a graph in which each node feeds only the next.
func writeChain(folder string, nodes int) error {
	g, end := newGraph(8, true), "input"
	for g.nodes < nodes {
		end = g.op("", "Relu", end)
	}
	g.op("output", "Identity", end)
	return os.WriteFile(filepath.Join(folder, "frozen_graph.pb"), g.encoded, 0o644)
}

// writeFrozen writes a short graph with 537 MB of constants.
func writeFrozen(folder string) error {
	g, end := newGraph(4096, false), "input"
	for layer := range 8 {
		end = g.dense(fmt.Sprintf("dense_%d", layer), end)
	}
	g.op("output", "Identity", end)
	return os.WriteFile(filepath.Join(folder, "frozen_graph.pb"), g.encoded, 0o644)
}
