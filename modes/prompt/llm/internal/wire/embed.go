package wire

import (
	"context"
	"math"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
)

// Embed posts a request for count vectors. find picks them from the answer, in the order of their texts.
func (s *Server) Embed(ctx context.Context, address string, body any, count int, find func(answer gjson.Result) []gjson.Result) ([][]float32, error) {
	plain := *s
	plain.Fields = nil // they are meant for chats
	answer, err := plain.Fetch(ctx, address, body)
	if err != nil {
		return nil, err
	}
	if report := answer.Get("error"); report.Type != gjson.Null {
		return nil, s.Reported(report)
	}
	lists := find(answer)
	if len(lists) != count {
		return nil, s.fault(llm.Rejected, "answered with %d embeddings for %d texts", len(lists), count)
	}
	vectors := make([][]float32, count)
	for i, list := range lists {
		for _, number := range list.ForEach {
			if number.Type != gjson.Number || math.Abs(number.Num) > math.MaxFloat32 {
				return nil, s.fault(llm.Rejected, "answered with an embedding that is not a list of numbers")
			}
			vectors[i] = append(vectors[i], float32(number.Num))
		}
		if len(vectors[i]) == 0 || len(vectors[i]) != len(vectors[0]) {
			return nil, s.fault(llm.Rejected, "answered with embeddings that are empty or differ in length")
		}
	}
	return vectors, nil
}
