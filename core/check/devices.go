package check

import (
	"strings"
)

func (s *survey) reportDevices() {
	for device, nodes := range s.devices {
		if need := deviceNeed(device); need != "" {
			s.add(newFinding(PinnedDevice, device, "Nodes are pinned to "+need+".",
				"Export again with devices cleared, or load with soft placement allowed.").at(nodes))
		}
	}
	for platform, nodes := range s.platforms {
		s.add(newFinding(XLAPlatform, platform, "An XlaCallModule is built for "+platform+".",
			"To run it on a platform that is not listed, export it again for that one.").at(nodes))
	}
}

// deviceNeed says what a device name asks for beyond the local CPU, or "" if nothing.
func deviceNeed(device string) (need string) {
	for part := range strings.SplitSeq(device, "/") {
		if job, found := strings.CutPrefix(part, "job:"); found && job != "localhost" && job != "*" {
			return "job " + quote(job) + " of a cluster"
		}
		kind, _, _ := strings.Cut(strings.TrimPrefix(strings.ToUpper(part), "DEVICE:"), ":")
		for _, accelerator := range []string{"GPU", "TPU"} {
			if strings.Contains(kind, accelerator) {
				need = "a " + accelerator
			}
		}
	}
	return need
}
