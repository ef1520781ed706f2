package catalog

// vendor is a provider that copies OpenAI's or Anthropic's API. A test holds these to the catalog,
// which is too slow to read at each start.
func vendor(name, title, api, address, keyVariable, model string) Provider {
	return Provider{Name: name, Title: title, API: api, BaseURL: address, KeyVariables: []string{keyVariable}, Default: model, Compatible: true}
}

func compatibleVendors() []Provider {
	return []Provider{
		vendor("deepseek", "DeepSeek", "chat", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek-v4-pro"),
		vendor("xai", "xAI", "chat", "https://api.x.ai/v1", "XAI_API_KEY", "grok-4.5"),
		vendor("groq", "Groq", "chat", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "moonshotai/kimi-k2-instruct-0905"),
		vendor("moonshot", "Moonshot", "chat", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY", "kimi-k3"),
		vendor("aihubmix", "AIHubMix", "chat", "https://aihubmix.com/v1", "AIHUBMIX_API_KEY", "gpt-5"),
		vendor("alibaba-singapore", "Alibaba (Singapore)", "chat", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "ALIBABA_SINGAPORE_API_KEY", "qwen3.6-plus"),
		vendor("atlascloud", "Atlas Cloud", "chat", "https://api.atlascloud.ai/v1", "ATLASCLOUD_API_KEY", "zai-org/glm-5.2"),
		vendor("avian", "Avian", "chat", "https://api.avian.io/v1", "AVIAN_API_KEY", "moonshotai/kimi-k2.5"),
		vendor("baseten", "Baseten", "chat", "https://inference.baseten.co/v1", "BASETEN_API_KEY", "deepseek-ai/DeepSeek-V4-Pro"),
		vendor("cerebras", "Cerebras", "chat", "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", "gpt-oss-120b"),
		vendor("chutes", "Chutes", "chat", "https://llm.chutes.ai/v1", "CHUTES_API_KEY", "moonshotai/Kimi-K2.6-TEE"),
		vendor("cortecs", "Cortecs", "chat", "https://api.cortecs.ai/v1", "CORTECS_API_KEY", "qwen3-coder-30b-a3b-instruct"),
		vendor("fireworks", "Fireworks", "chat", "https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY", "accounts/fireworks/models/deepseek-v4-pro-0813"),
		vendor("huggingface", "Hugging Face", "chat", "https://router.huggingface.co/v1", "HF_TOKEN", "zai-org/GLM-5.2:fireworks-ai"),
		vendor("ionet", "io.net", "chat", "https://api.intelligence.io.solutions/api/v1", "IONET_API_KEY", "moonshotai/Kimi-K2.5"),
		vendor("minimax", "MiniMax", "anthropic", "https://api.minimax.io/anthropic", "MINIMAX_API_KEY", "MiniMax-M2.7"),
		vendor("nebius", "Nebius Token Factory", "chat", "https://api.tokenfactory.nebius.com/v1", "NEBIUS_API_KEY", "moonshotai/Kimi-K2.5"),
		vendor("neuralwatt", "Neuralwatt", "chat", "https://api.neuralwatt.com/v1", "NEURALWATT_API_KEY", "glm-5.2"),
		vendor("qiniucloud", "QiniuCloud", "chat", "https://api.qnaigc.com/v1", "QINIUCLOUD_API_KEY", "minimax/minimax-m2.5"),
		vendor("scaleway", "Scaleway", "chat", "https://api.scaleway.ai/v1", "SCW_SECRET_KEY", "qwen3.6-35b-a3b"),
		vendor("synthetic", "Synthetic", "chat", "https://api.synthetic.new/openai/v1", "SYNTHETIC_API_KEY", "syn:large:text"),
		vendor("venice", "Venice AI", "chat", "https://api.venice.ai/api/v1", "VENICE_API_KEY", "claude-fable-5"),
		vendor("vercel", "Vercel", "chat", "https://ai-gateway.vercel.sh/v1", "VERCEL_API_KEY", "anthropic/claude-sonnet-4"),
		vendor("zhipu", "Zhipu", "chat", "https://open.bigmodel.cn/api/paas/v4", "ZHIPU_API_KEY", "glm-4.7"),
	}
}
