package doctor

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/config"
	"workbench/app/debuglog"
	"workbench/app/internal/models"
	"workbench/app/internal/tools/mcp"
	"workbench/cmd/testkit/fake"
)

func open(t *testing.T, settings string) (*fake.Host, *Doctor) {
	host := fake.NewHost(t, settings+"\n"+fake.LocalProvider)
	return host, New(Options{
		Config: host.Config, Log: host.Log,
		Models: models.New(models.Options{Host: host, Config: host.Config, Connect: fake.Connect}),
		Redact: strings.NewReplacer(fake.RefusedKey, "(withheld)").Replace,
	})
}

func healths(findings []Finding) (all []Health) {
	for _, finding := range findings {
		all = append(all, finding.Health)
	}
	return all
}

func TestEachChosenModelHasItsOwnFinding(t *testing.T) {
	_, d := open(t, "model = 'local/small'\nsuggest_model = 'local/unlisted'\nfallback_model = 'anthropic/'")
	assert.Equal(t, []Health{Healthy, Limited, Broken}, healths(d.diagnoseModels(t.Context())))
}

func TestARefusedKeyIsNotShown(t *testing.T) {
	_, d := open(t, "model = 'local/small'")
	require.NoError(t, config.SaveCredential("local", config.Credential{Key: fake.RefusedKey, Address: "http://127.0.0.1:1"}))
	finding := d.diagnoseModels(t.Context())[0]
	assert.Equal(t, Broken, finding.Health)
	assert.Contains(t, finding.Detail, "refuses (withheld)")
	assert.Contains(t, finding.Fix, "another key")
}

func TestWhatTheSessionSaidAtItsStartIsAFinding(t *testing.T) {
	host, d := open(t, "")
	assert.Equal(t, []Health{Healthy}, healths(d.diagnoseSettings()))
	host.Warn(errors.New("config.toml:3: there is no key modle"))
	host.Tell("This project has settings.")
	assert.Equal(t, []Health{Broken, Limited}, healths(d.diagnoseSettings()))
}

type servers []mcp.Status

func (s servers) Check(context.Context) []mcp.Status { return s }

func TestAServerThatOnlyNeedsALoginIsNotBroken(t *testing.T) {
	_, d := open(t, "")
	d.opts.Servers = servers{{State: mcp.Ready}, {State: mcp.NeedsLogin, Err: errors.New("log in")}, {State: mcp.Connecting}}
	assert.Equal(t, []Health{Healthy, Limited, Broken}, healths(d.diagnoseMCP(t.Context())))
}

func TestTheDebugLogIsNamedButNotMade(t *testing.T) {
	open(t, "")
	assert.Contains(t, diagnoseDebugLog().Detail, debuglog.Path())
	_, err := os.Stat(debuglog.Path())
	assert.ErrorIs(t, err, os.ErrNotExist)
}
