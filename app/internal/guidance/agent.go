package guidance

import (
	"cmp"
	"maps"
	"slices"
)

// Agent is a sub-agent with a name, and its own prompt, tools and model.
type Agent struct {
	Name, Description, Prompt, Path string
	// Model is as it was written. Tools, unless nil, are the only ones that it gets, and Without those that it does not.
	Model          string
	Tools, Without []string
	// Skills are loaded before it starts.
	Skills []string
	// Ignored are the keys of its front matter that have no effect here.
	Ignored []string
	// Own is set if it is the user's, and did not come with a project.
	Own bool
}

// FindAgents lists the agents by name. Of two with one name, the later folder's wins, but a project's
// replaces the user's own only if trusted says so. Otherwise it is among waiting.
func FindAgents(folders []Folder, trusted func() bool) (agents, waiting []Agent, problems []error) {
	byName := map[string]Agent{}
	for _, folder := range folders {
		paths, err := markdownUnder(folder.Path)
		if err != nil {
			problems = append(problems, err)
		}
		for _, path := range paths {
			agent, err := folder.readAgent(path)
			switch {
			case err != nil:
				problems = append(problems, err)
			case agent.Name == "": // a note that is kept beside the agents
			case !agent.Own && byName[agent.Name].Own && !trusted():
				waiting = append(waiting, agent)
			default:
				byName[agent.Name] = agent
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		agents = append(agents, byName[name])
	}
	return agents, waiting, problems
}

func (f Folder) readAgent(path string) (Agent, error) {
	doc, err := f.read(path)
	if err != nil {
		return Agent{}, err
	}
	agent := Agent{
		Name: asName(doc.fields["name"].Value), Description: asDescription(doc.fields["description"].Value), Prompt: doc.body, Path: path,
		Model: doc.fields["model"].Value, Tools: doc.fields["tools"].items(), Without: doc.field("disallowedTools").items(),
		Skills: doc.fields["skills"].items(), Own: f.Repository == "",
		Ignored: doc.given("permissionMode", "maxTurns", "mcpServers", "hooks", "memory", "background", "effort", "isolation", "allowed-tools"),
	}
	if (agent.Name == "") != (agent.Description == "") {
		return Agent{}, doc.problem(cmp.Or(doc.fields["name"].Line, 1), "an agent needs both a name and a description")
	}
	return agent, nil
}
