package call

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfloupe/tfloupe/core"
)

const cStart = `// cc call.c -ltensorflow -o call    (libtensorflow 2.4 or later)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tensorflow/c/c_api.h>

static void check(TF_Status *status) {
  if (TF_GetCode(status) != TF_OK) {
    fprintf(stderr, "%s\n", TF_Message(status));
    exit(1);
  }
}

static TF_Operation *find(TF_Graph *graph, const char *name) {
  TF_Operation *op = TF_GraphOperationByName(graph, name);
  if (op == NULL) {
    fprintf(stderr, "the graph has no op %s\n", name);
    exit(1);
  }
  return op;
}
`

const cNumbers = `
// Copies the values, or makes zeros if they are NULL.
static TF_Tensor *numbers(TF_DataType type, const int64_t *dims, int rank, const void *values) {
  size_t size = TF_DataTypeSize(type);
  for (int i = 0; i < rank; i++) size *= (size_t)dims[i];
  TF_Tensor *tensor = TF_AllocateTensor(type, dims, rank, size);
  if (size > 0 && values == NULL) memset(TF_TensorData(tensor), 0, size);
  if (size > 0 && values != NULL) memcpy(TF_TensorData(tensor), values, size);
  return tensor;
}
`

const cStrings = `
// Every element refers to the same bytes, which must outlive the tensor.
static TF_Tensor *strings(const int64_t *dims, int rank, const char *bytes, size_t size) {
  size_t count = 1;
  for (int i = 0; i < rank; i++) count *= (size_t)dims[i];
  TF_Tensor *tensor = TF_AllocateTensor(TF_STRING, dims, rank, count * sizeof(TF_TString));
  TF_TString *elements = TF_TensorData(tensor);
  for (size_t i = 0; i < count; i++) {
    TF_TString_Init(&elements[i]);
    TF_TString_AssignView(&elements[i], bytes, size);
  }
  return tensor;
}
`

const cImport = `
static void import(TF_Graph *graph, const char *path, TF_Status *status) {
  FILE *file = fopen(path, "rb");
  long size = file != NULL && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void *bytes = size > 0 ? malloc((size_t)size) : NULL;
  if (bytes == NULL || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, (size_t)size, 1, file) != 1) {
    perror(path);
    exit(1);
  }
  fclose(file);
  TF_Buffer graph_def = {bytes, (size_t)size, NULL};
  TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, &graph_def, options, status);
  check(status);
  TF_DeleteImportGraphDefOptions(options);
  free(bytes);
}
`

const cPrint = `  for (int i = 0; i < %d; i++) {
    printf("%%s [", labels[i]);
    for (int axis = 0; axis < TF_NumDims(results[i]); axis++) {
      printf("%%s%%lld", axis > 0 ? ", " : "", (long long)TF_Dim(results[i], axis));
    }
    printf("]\n");  // the values are at TF_TensorData(results[i])
    TF_DeleteTensor(results[i]);
  }
`

const cEnd = `  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
`

func writeC(out *source, p *plan) error {
	if err := p.needBinary(); err != nil {
		return err
	}
	feeds := p.sessionFeeds()
	out.WriteString(cStart)
	if slices.ContainsFunc(feeds, func(f feed) bool { return !f.isString() }) {
		out.WriteString(cNumbers)
	}
	if slices.ContainsFunc(feeds, feed.isString) {
		out.WriteString(cStrings)
	}
	if p.model.Format == core.GraphDef {
		out.WriteString(cImport)
	}
	for i, f := range feeds {
		if data := f.serialized(); data != "" {
			out.line("")
			f.describeBytes(out, cQuote)
			out.line("static const char bytes%d[] =\n    %s;", i, quoteInLines(data, cQuote, "\n    "))
		}
	}
	out.line("\nint main(void) {\n  TF_Status *status = TF_NewStatus();\n  TF_Graph *graph = TF_NewGraph();")
	out.line("  TF_SessionOptions *options = TF_NewSessionOptions();")
	if p.isPinned() {
		out.line("  // %s: allow_soft_placement.\n  TF_SetConfig(options, \"\\070\\001\", 2, status);", pinnedRemark)
	}
	if p.model.Format == core.GraphDef {
		out.line("  import(graph, %s, status);\n  TF_Session *session = TF_NewSession(graph, options, status);", cQuote(p.path))
	} else {
		out.line("  const char *tags[] = {%s};", cmp.Or(joined(p.meta.Tags, cQuote), "NULL"))
		out.line("  TF_Session *session =\n      TF_LoadSessionFromSavedModel(options, NULL, %s, tags, %d, graph, NULL, status);", cQuote(p.path), len(p.meta.Tags))
	}
	out.line("  check(status);\n")
	p.notes(out, "  //", cQuote)
	writeCRun(out, p, feeds)
	out.WriteString(cEnd)
	return nil
}

// writeCRun declares only the arrays that have items, since C has no empty ones.
func writeCRun(out *source, p *plan, feeds []feed) {
	fetches, echoed := p.splitFetches()
	inputs, outputs, targets := "NULL, NULL", "NULL, NULL", "NULL"
	if len(feeds) > 0 {
		inputs = "inputs, values"
		out.line("  TF_Output inputs[] = {")
		for _, f := range feeds {
			out.line("      {find(graph, %s), %d},  // %s", cQuote(f.op), f.index, cQuote(f.key))
		}
		out.line("  };\n  TF_Tensor *values[] = {")
		for i, f := range feeds {
			out.line("      %s,%s", cValue(f, i), trailing("  // ", f.remark()))
		}
		out.line("  };")
	}
	if len(fetches) > 0 {
		outputs = "outputs, results"
		out.line("  TF_Output outputs[] = {")
		for _, fetch := range fetches {
			out.line("      {find(graph, %s), %d},  // %s", cQuote(fetch.op), fetch.index, cQuote(fetch.key))
		}
		out.line("  };\n  const char *labels[] = {")
		for _, fetch := range fetches {
			out.line("      %s,", cQuote(fetch.label()))
		}
		out.line("  };\n  TF_Tensor *results[%d];", len(fetches))
	}
	if fillers := p.tableFillers(); fillers != nil {
		out.line("  // %s.\n  const TF_Operation *fillers[] = {%s};", tablesRemark, joined(fillers, cFind))
		out.line("  TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, fillers, %d, NULL, status);\n  check(status);", len(fillers))
	}
	if len(p.targets) > 0 {
		targets = "targets"
		out.line("  const TF_Operation *targets[] = {%s};", joined(p.targets, cFind))
	}
	out.line("  TF_SessionRun(session, NULL, %s, %d, %s, %d, %s, %d, NULL, status);\n  check(status);\n",
		inputs, len(feeds), outputs, len(fetches), targets, len(p.targets))
	if len(fetches) > 0 {
		out.line(cPrint, len(fetches))
	}
	for _, text := range echoed {
		out.line("  puts(%s);  // %s", cQuote(text), echoRemark)
	}
	if len(feeds) > 0 {
		out.line("  for (int i = 0; i < %d; i++) TF_DeleteTensor(values[i]);", len(feeds))
	}
}

func cValue(f feed, position int) string {
	dims := fmt.Sprintf("(int64_t[]){%s}, %d", numbers(f.size), len(f.size))
	if len(f.size) == 0 {
		dims = "NULL, 0"
	}
	switch {
	case f.isString() && f.serialized() == "":
		return fmt.Sprintf(`strings(%s, "", 0)`, dims)
	case f.isString():
		return fmt.Sprintf("strings(%s, bytes%d, sizeof bytes%[2]d - 1)", dims, position)
	case f.values != nil:
		return fmt.Sprintf("numbers(TF_%s, %s, (%s_t[]){%s})", f.typeWord(), dims, f.dtype, numbers(f.values))
	}
	return fmt.Sprintf("numbers(TF_%s, %s, NULL)", f.typeWord(), dims)
}

func cFind(op string) string { return "find(graph, " + cQuote(op) + ")" }
