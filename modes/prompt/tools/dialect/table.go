package dialect

import "sync"

// dialect is what other harnesses say for one of our tools. A key lists names, in which case,
// underscores and hyphens do not count.
type dialect struct {
	// names are the tool's other names, with the arguments that each implies.
	names     map[string]map[string]any
	arguments map[string]rule
	// bare is the argument that a call means when it holds only text.
	bare string
	// reshape comes last, for what depends on several arguments.
	reshape func(*draft) error
}

const (
	filePaths   = "file_path absolute_path target_file filename file notebook_path"
	folderPaths = "dir_path directory dir folder target_directory"
	workFolders = "workdir cwd working_directory dir_path directory"
	remarks     = "description explanation justification instruction reason"
)

var dialects = sync.OnceValue(func() map[string]dialect {
	return map[string]dialect{
		"read_file": {
			names: map[string]map[string]any{"read view view_file view_image open_file cat": nil},
			bare:  "path",
			arguments: map[string]rule{
				filePaths: as("path"), remarks: remark,
				"start_line line_start from_line start": as("offset"),
				"end_line line_end to_line end":         as(lastLine),
				"view_range line_range range lines":     lineRange,
				"max_lines num_lines head":              as("limit"),
				"mode":                                  unless("slice", "lines are read from offset on"),
				"indentation":                           unless(nil, "lines are read from offset on"),
				"allow_large":                           unless(false, "offset reads on"),
				"detail":                                unless(nil, "an image is sized to suit the model"),
			},
			reshape: endAtLastLine,
		},
		"write_file": {
			names:     map[string]map[string]any{"write create_file write_to_file": nil},
			arguments: map[string]rule{filePaths: as("path"), "contents text file_text": as("content"), remarks: remark},
		},
		"edit_file": {
			names: map[string]map[string]any{"edit multi_edit replace str_replace search_replace": nil},
			arguments: map[string]rule{
				filePaths: as("path"), remarks: remark,
				oldTexts: as("old_text"), newTexts: as("new_text"),
				"allow_multiple":        as("replace_all"),
				"expected_replacements": as("occurrences"),
				"edits":                 as("more_edits"),
			},
			reshape: spreadEdits,
		},
		diffTool: {
			names:     map[string]map[string]any{"apply_patch patch": nil},
			bare:      "diff",
			arguments: map[string]rule{"input patch patch_text content": as("diff"), workFolders: as("workdir"), remarks: remark},
		},
		"list_dir": {
			names: map[string]map[string]any{"ls list list_directory list_files glob find find_files file_search": nil},
			bare:  "path",
			arguments: map[string]rule{
				folderPaths: as("path"), remarks: remark,
				"pattern glob_pattern include": globs(""),
				"ignore exclude":               globs("!"),
				"max_depth":                    as("depth"),
				"case_sensitive":               opposite("ignore_case"),
				"respect_git_ignore":           opposite("no_ignore"),
				"respect_gemini_ignore":        unless(false, "only git's ignore files count"),
				"file_filtering_options":       nested,
			},
			reshape: joinGlobs,
		},
		"grep": {
			names: map[string]map[string]any{
				"rg ripgrep search_files":         nil,
				"grep_search search_file_content": {"ignore_case": true},
				"grep_files":                      {"files_only": true},
			},
			bare: "pattern",
			arguments: map[string]rule{
				folderPaths + " " + filePaths: as("path"), remarks: remark,
				"query regex":                          as("pattern"),
				"include include_pattern file_pattern": globs(""),
				"exclude":                              globs("!"),
				"type":                                 fileType,
				"-i case_insensitive":                  as("ignore_case"),
				"case_sensitive":                       opposite("ignore_case"),
				"-C context_lines":                     as("context"),
				"-A after_context":                     as("after"),
				"-B before_context":                    as("before"),
				"-l names_only files_with_matches":     as("files_only"),
				"-F fixed_strings":                     as("literal"),
				"-o":                                   as("only_matching"),
				"-c":                                   as("count"),
				"-n line_numbers":                      unless(true, "lines are always numbered"),
				"-r recursive":                         unless(true, "folders are always searched whole"),
				"output_mode":                          outputMode,
				"head_limit max_results total_max_matches": as("limit"),
				"max_matches_per_file":                     as("per_file"),
			},
			reshape: joinGlobs,
		},
		"shell": {
			names: map[string]map[string]any{
				"bash sh shell_command exec_command exec local_shell run_shell_command run_command execute_command run_terminal_cmd": nil,
			},
			bare: "command",
			arguments: map[string]rule{
				"cmd script": as("command"), workFolders: as("workdir"), "description explanation justification reason": remark,
				"run_in_background is_background": as("background"),
				"timeout_ms":                      milliseconds("timeout"),
				"timeout_seconds":                 as("timeout"),
				"yield_time_ms":                   unless(nil, "the call waits for the command's end, unless you set background"),
				"delay_ms":                        unless(nil, "shell_job waits for a job"),
				"max_output_tokens":               unless(nil, "long output is cut, and read_block has the rest"),
				"tty":                             unless(true, "every command has a terminal"),
				"login":                           unless(false, "the command has the environment of the user's shell"),
				"shell":                           onlyBash,
				"sandbox_permissions":             unless("use_default", userDecides),
				"dangerously_disable_sandbox with_escalated_permissions additional_permissions prefix_rule": unless(false, userDecides),
			},
			reshape: reshapeCommand,
		},
		"shell_job": {
			names: map[string]map[string]any{
				"bash_output task_output write_stdin read_background_output": nil,
				"kill_shell kill_bash task_stop":                             {"stop": true},
			},
			arguments: map[string]rule{
				"job job_id bash_id shell_id task_id session_id": as("id"),
				"chars":                 exactKeys,
				"filter":                unless("", "all the new output is given"),
				"timeout yield_time_ms": milliseconds("wait"),
				"block":                 unless(true, "wait says how long to wait"),
				"max_output_tokens":     unless(nil, "long output is cut, and read_block has the rest"),
			},
		},
		"run_code": {
			names:     map[string]map[string]any{"python run_python execute_code": nil},
			bare:      "code",
			arguments: map[string]rule{"source script input": as("code"), remarks: remark},
		},
		"subagent": {
			names: map[string]map[string]any{"task agent spawn_agent": nil},
			bare:  "task",
			arguments: map[string]rule{
				"prompt message": as("task"), remarks: remark,
				"subagent_type agent_type": ifGiven("agent"),
				"model effort":             unless("inherit", "the user has chosen each agent's model"),
				"run_in_background":        unless(false, "the call waits for the report"),
			},
		},
		"ask_user": {
			names: map[string]map[string]any{"ask_user_question question request_user_input": nil},
			bare:  "question",
			arguments: map[string]rule{
				"questions": oneQuestion, "choices": as("options"), "type": questionType, "header id placeholder": remark,
				"multi_select multiple": unless(false, "the user picks one option, or types an answer"),
			},
			reshape: labelOptions,
		},
		todoName: {
			names:     map[string]map[string]any{"todo_write write_todos update_plan": nil},
			arguments: map[string]rule{"plan": as("todos"), remarks: remark},
		},
		"present_plan": {names: map[string]map[string]any{"exit_plan_mode": nil}, bare: "plan"},
		"activate_skill": {
			names:     map[string]map[string]any{"skill": nil},
			bare:      "name",
			arguments: map[string]rule{"skill": as("name"), "args": as("arguments")},
		},
		"web_fetch": {
			names:     map[string]map[string]any{"fetch": nil},
			bare:      "url",
			arguments: map[string]rule{"format": unless("markdown", "a page comes as markdown"), "timeout": unless(nil, "the time limit is fixed")},
			reshape:   urlFromPrompt,
		},
		"web_search": {
			names: map[string]map[string]any{"google_web_search": nil},
			bare:  "query",
			arguments: map[string]rule{
				"q search_term":                      as("query"),
				"num_results context_max_characters": unless(nil, "the size of the answer is fixed"),
				"allowed_domains blocked_domains":    unless([]any{}, "the results come from any site"),
				"type":                               unless("auto", "there is one kind of search"),
				"livecrawl":                          unless("fallback", "web_fetch gets a page as it is now"),
			},
		},
	}
})

const (
	oldTexts    = "old_text old_string old_str old search"
	newTexts    = "new_text new_string new_str new replace replacement"
	userDecides = "the user's permissions decide how a command runs"
)

// extensions are the file types of ripgrep whose name is not just the extension.
var extensions = map[string]string{
	"py": "py,pyi", "python": "py,pyi", "rust": "rs", "js": "js,jsx,mjs,cjs,vue", "javascript": "js,jsx,mjs,cjs,vue",
	"ts": "ts,tsx,mts,cts", "typescript": "ts,tsx,mts,cts", "c": "c,h", "cpp": "cpp,cc,cxx,hpp,hh,hxx,h", "csharp": "cs",
	"ruby": "rb", "kotlin": "kt,kts", "md": "md,markdown,mdx", "markdown": "md,markdown,mdx", "yaml": "yaml,yml",
	"sh": "sh,bash,zsh", "html": "html,htm", "css": "css,scss", "perl": "pl,pm", "haskell": "hs", "elixir": "ex,exs",
	"julia": "jl", "r": "R,r,Rmd", "jupyter": "ipynb", "protobuf": "proto",
}
