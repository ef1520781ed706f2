package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"workbench/modes/prompt/llm"
)

// UsualWindow is assumed for a model of which nothing is known.
const UsualWindow = 32768

// vendors takes several milliseconds to parse, so it waits for its first use.
var vendors = sync.OnceValue(func() map[string][]llm.Facts {
	vendors := map[string][]llm.Facts{}
	for _, vendor := range embedded.GetAll() {
		provider, builtin := Builtin(string(vendor.ID))
		if !builtin {
			continue
		}
		for _, model := range vendor.Models {
			facts := factsOf(model)
			// Many of these think, but take no word on how hard.
			facts.Thinks = facts.Thinks && (!provider.Compatible || len(facts.Efforts) > 0)
			vendors[provider.Name] = append(vendors[provider.Name], facts)
		}
	}
	return vendors
})

// Models lists the models that the catalog has for a built-in provider.
func Models(provider string) []llm.Facts {
	builtin, _ := Builtin(provider)
	if !builtin.Compatible && !slices.Contains([]string{"anthropic", "openai", "gemini", "azure", "openrouter"}, provider) {
		return nil
	}
	return vendors()[provider]
}

// Find returns the catalog's facts of a model, which may be named without its date. They are zero
// for one that it lacks.
func Find(provider, name string) llm.Facts {
	for _, facts := range Models(provider) {
		if facts.Name == name || strings.HasPrefix(facts.Name, name+"-202") {
			facts.Name = name
			return facts
		}
	}
	return llm.Facts{}
}

func factsOf(model catwalk.Model) llm.Facts {
	facts := llm.Facts{
		Name: model.ID, Window: int(model.ContextWindow), NoVision: !model.SupportsImages,
		Thinks: model.CanReason, Efforts: model.ReasoningLevels,
		Price: llm.Price{Input: model.CostPer1MIn, Output: model.CostPer1MOut, CacheRead: model.CostPer1MIn, CacheWrite: model.CostPer1MIn},
	}
	if strings.HasPrefix(model.ID, "claude") { // elsewhere this is a suggestion, not the limit
		facts.MaxOutput = int(model.DefaultMaxTokens)
	}
	// Rows disagree on which cached price is which. A read is cheaper than input, and a write dearer.
	for _, price := range []float64{model.CostPer1MInCached, model.CostPer1MOutCached} {
		if price > 0 && price < facts.Price.CacheRead {
			facts.Price.CacheRead = price
		} else if price > model.CostPer1MIn && price < model.CostPer1MOut {
			facts.Price.CacheWrite = price
		}
	}
	return facts
}

// Guess tells what it can from a model's name, for those that are newer than the catalog or served
// under another provider's name. It errs towards small windows, and knows no prices.
func Guess(api, name string) llm.Facts {
	facts := llm.Facts{Name: name}
	claude := Version("claude", name)
	gpt := Version("gpt", name)
	gemini := Version("gemini", name)
	switch {
	case api == "claude_code":
		facts.Window = 200_000
		facts.Thinks = true
		facts.Efforts = []string{"low", "medium", "high", "max"}
	case claude >= 3.7:
		// Its thinking cannot be asked for in another API's words.
		facts.Window = 200_000
		facts.MaxOutput = 32_000
		facts.Thinks = api == "anthropic"
		if claude >= 4.7 {
			facts.MaxOutput, facts.Efforts = 64_000, []string{"low", "medium", "high", "xhigh"}
		}
	case api == "codex", gpt >= 5 && gpt < 20: // gpt-35 and gpt-oss are others
		facts.Window, facts.Thinks = 272_000, !strings.Contains(name, "chat")
		if gpt >= 5.4 {
			facts.Efforts = []string{"low", "medium", "high", "xhigh"}
		}
	case isOSeries(name):
		facts.Window, facts.Thinks = 200_000, true
	case gemini >= 2.5:
		facts.Window, facts.Thinks = 1_048_576, true
	}
	return facts
}

func isOSeries(name string) bool {
	return len(name) > 1 && name[0] == 'o' && '1' <= name[1] && name[1] <= '9'
}

// IsOpenAIReasoner reports whether a name is that of one of OpenAI's reasoning models.
func IsOpenAIReasoner(name string) bool { return Version("gpt", name) >= 5 || isOSeries(name) }

// Merge fills in what the first facts lack from the later ones.
func Merge(facts llm.Facts, others ...llm.Facts) llm.Facts {
	for _, other := range others {
		facts.Window, facts.MaxOutput = cmp.Or(facts.Window, other.Window), cmp.Or(facts.MaxOutput, other.MaxOutput)
		facts.NoTools, facts.NoVision = facts.NoTools || other.NoTools, facts.NoVision || other.NoVision
		facts.Thinks, facts.Price = facts.Thinks || other.Thinks, cmp.Or(facts.Price, other.Price)
		if facts.Efforts == nil {
			facts.Efforts = other.Efforts
		}
	}
	return facts
}

// Version reads a model's version from its name: 4.5 from claude-opus-4-5-20251101 or gpt-4.5-preview.
// It is zero for a model of another family.
func Version(family, name string) float64 {
	_, rest, found := strings.Cut(strings.ToLower(name), family+"-")
	if !found {
		return 0
	}
	var numbers []string
	for _, word := range strings.FieldsFunc(rest, func(r rune) bool { return r == '-' || r == '.' || r == '@' }) {
		if _, err := strconv.Atoi(word); err == nil && len(word) <= 2 && len(numbers) < 2 {
			numbers = append(numbers, word)
		} else if len(numbers) > 0 || family != "claude" { // only Claude has a name before its number
			break
		}
	}
	version, _ := strconv.ParseFloat(strings.Join(numbers, "."), 64)
	return version
}
