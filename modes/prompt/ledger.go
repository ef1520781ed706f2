package prompt

import (
	"cmp"
	"encoding/json"

	"workbench/modes/prompt/llm"
	"workbench/transcript"
)

// ledgerFact holds the Ledger. It is a fact of the session, because a rewind gives no tokens back.
const ledgerFact = "usage"

// Ledger is what the session's requests have used, as their servers counted it.
type Ledger struct {
	Total    transcript.Usage `json:"total"`
	Requests int              `json:"requests"`
	// Unpriced counts the requests whose cost is not in Total, since no price is known.
	Unpriced int `json:"unpriced,omitempty"`
	// Last is the newest request of a turn, to Model. Estimate is what its input had been put at.
	Last     transcript.Usage `json:"last,omitzero"`
	Model    string           `json:"model,omitempty"`
	Estimate int              `json:"estimate,omitempty"`
}

func readLedger(log *transcript.Log) (ledger Ledger) {
	_ = json.Unmarshal([]byte(log.Fact(ledgerFact)), &ledger) // a new session has none
	return ledger
}

// account books a request, and returns its usage with the cost. estimate is zero outside a turn.
func (m *Mode) account(log *transcript.Log, model llm.Model, usage transcript.Usage, estimate int) transcript.Usage {
	if usage == (transcript.Usage{}) {
		return usage
	}
	if usage.Cost == 0 {
		usage.Cost = cost(usage, model.Facts.Price)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	ledger := readLedger(log)
	ledger.Total, ledger.Requests = ledger.Total.Plus(usage), ledger.Requests+1
	if usage.Cost == 0 {
		ledger.Unpriced++
	}
	if estimate > 0 {
		ledger.Last = usage
		ledger.Model = model.ID
		ledger.Estimate = estimate
	}
	encoded, _ := json.Marshal(ledger) // it holds only numbers and a name
	log.Set(ledgerFact, string(encoded))
	return usage
}

func cost(u transcript.Usage, price llm.Price) float64 {
	fresh := max(0, u.Input-u.CacheRead-u.CacheWrite)
	return (float64(fresh)*price.Input + float64(u.Output)*price.Output +
		float64(u.CacheRead)*cmp.Or(price.CacheRead, price.Input) + float64(u.CacheWrite)*cmp.Or(price.CacheWrite, price.Input)) / 1e6
}

// scale is how many of a model's tokens an estimated one makes, and whether that was measured.
func (l Ledger) scale(model string) (float64, bool) {
	// Far fewer than estimated means that the server left its cache out of the count.
	const least, most = 0.4, 8
	if ratio := float64(l.Last.Input) / float64(max(l.Estimate, 1)); l.Model == model && ratio >= least {
		return min(ratio, most), true
	}
	return 1, false
}

// limits are sizes of a request.
type limits struct {
	// Past threshold, older exchanges are summarised. budget leaves room for the response.
	threshold, budget int
}

// windowLimits are in the model's own tokens.
func (m *Mode) windowLimits(model llm.Model) limits {
	settings, size := m.opts.Host.Settings(), model.Facts.Window
	budget := size - min(max(settings.MaxTokens, size/8), size/2)
	return limits{min(size*settings.CompactAt/100, budget), budget}
}

// limits are in estimated tokens.
func (m *Mode) limits(log *transcript.Log, model llm.Model) limits {
	own := m.windowLimits(model)
	scale, _ := readLedger(log).scale(model.ID)
	return limits{int(float64(own.threshold) / scale), int(float64(own.budget) / scale)}
}
