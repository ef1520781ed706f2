package kernel

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkEffects reports a cell's median round trip with and without finding its effects, taken in turns.
func BenchmarkEffects(b *testing.B) {
	for name, start := range map[string]func(testing.TB, Local) *Client{"builtin": builtin, "ipykernel": ipykernel} {
		c := start(b, machine(b, fullPython))
		run(b, c, "import numpy as np, pandas as pd; x = 1; df = pd.DataFrame(np.zeros((10**6, 10))); rows = [{'a': i} for i in range(10**5)]\n"+
			"from workbench_kernel import effects; ways = [effects.begin, lambda *_: None]")
		for _, cell := range []string{"y = x + 1", "y = len(df.iloc[:5].round())", "y = max(r['a'] for r in rows)"} {
			b.Run(name+"/"+cell, func(b *testing.B) {
				var took [2][]time.Duration
				for b.Loop() {
					for way := range took {
						run(b, c, fmt.Sprintf("effects.begin = ways[%d]", way))
						began := time.Now()
						run(b, c, cell)
						took[way] = append(took[way], time.Since(began))
					}
				}
				for way, unit := range []string{"ms-with", "ms-without"} {
					slices.Sort(took[way])
					b.ReportMetric(took[way][len(took[way])/2].Seconds()*1000, unit)
				}
			})
		}
	}
}
