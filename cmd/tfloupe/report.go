package main

import "github.com/tfloupe/tfloupe/core/report"

func init() {
	register("report", "Print everything in a model as JSON, with statistics of each tensor.", &reportCommand{})
}

type reportCommand struct{ pathArgument }

func (r *reportCommand) Run(c *console) error {
	model, err := c.open(r.Path)
	if err != nil {
		return err
	}
	return report.Write(c.ctx, c, model)
}
