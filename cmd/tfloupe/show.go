package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tfloupe/tfloupe/cmd/tfloupe/internal/savedmodelcli"
	"github.com/tfloupe/tfloupe/core"
)

func init() {
	register("show", "Print a summary or, with its flags, what saved_model_cli prints.", &showCommand{})
}

type showCommand struct {
	Path         string  `arg:"" optional:"" help:"A SavedModel folder, graph, checkpoint or archive."`
	Dir          string  `placeholder:"PATH" help:"The SavedModel. With no other flag, list its tag-sets."`
	All          bool    `help:"Print every tag-set, signature, op and function."`
	TagSet       *string `name:"tag_set" placeholder:"A,B" help:"List the signatures of the meta graph with these tags."`
	SignatureDef *string `name:"signature_def" placeholder:"KEY" help:"With --tag_set, print this signature's inputs and outputs."`
	ListOps      bool    `name:"list_ops" help:"With --tag_set, list the ops too."`
}

func (s *showCommand) Run(c *console) error {
	if (s.Path == "") == (s.Dir == "") {
		return errors.New("name one model, as \"tfloupe show PATH\" or \"tfloupe show --dir PATH\"")
	}
	model, err := c.open(cmp.Or(s.Path, s.Dir))
	if err != nil {
		return err
	}
	flags := savedmodelcli.Flags{All: s.All, ListOps: s.ListOps, TagSet: s.TagSet, SignatureDef: s.SignatureDef}
	switch {
	case s.Dir == "" && flags == savedmodelcli.Flags{}:
		return printSummary(c, model)
	case model.Format != core.SavedModel:
		return fmt.Errorf("%s (%s) is not a SavedModel; \"tfloupe show PATH\" with no flags describes it", model.Name, model.About.Title)
	}
	return savedmodelcli.Show(c, model, flags)
}
