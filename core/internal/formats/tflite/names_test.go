package tflite

import "testing"

func TestAPyTorchNameGivesItsInnermostModule(t *testing.T) {
	for name, want := range map[string]string{
		"__main__.Net;": "Net",
		"__main__.Net/torch.nn.modules.linear.Linear_fc;12":               "Net/Linear_fc",
		"pkg.Net;;pkg.Net/torch.nn.modules.linear.Linear_4;;pkg.Net;1":    "Net/Linear_4",
		"pkg.Net/torch.nn.modules.conv.Conv1d_0;;XlaCallModule":           "Net/Conv1d_0",
		"model/tf.nn.relu/Relu;model/dense/BiasAdd;model/tf.math.add/Add": "",
		"model/tf.math.add_1/Add1":                                        "",
		"arith.constant3":                                                 "",
		"":                                                                "",
	} {
		if got := torchScope(name); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
