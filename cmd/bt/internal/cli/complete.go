package cli

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/scaffold"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// The completers start no plugin, since pressing Tab must not run a stranger's config.
var (
	completeConfigs = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

func oneOf(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

// addCompletion adds cobra's own commands, with examples, and says how to complete every argument and flag.
func addCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"help":       "bt help data check",
		"completion": "bt completion bash > bt.bash",
		"bash":       "bt completion bash > bt.bash",
		"zsh":        "bt completion zsh > _bt",
		"fish":       "bt completion fish > bt.fish",
		"powershell": "bt completion powershell > bt.ps1",
	}
	flagCompleters := map[string]cobra.CompletionFunc{
		"set":        completeSetting,
		"market":     completeConfigs,
		"out":        completeFolders,
		"dir":        completeFolders,
		"store":      completeFolders,
		"allow-path": completeFolders,
		"kind":       oneOf(scaffold.Model, scaffold.Strategy),
		"lang":       oneOf(scaffold.Go, scaffold.Python),
		"verdict":    oneOf(listedLevels...),
		"sort":       oneOf("time", "sharpe", "verdict"),
		"journal":    completeFolders,
		"vendor":     oneOf("yahoo", "tiingo"),
	}
	for _, cmd := range allCommands(root) {
		if example, ok := examples[cmd.Name()]; ok {
			cmd.Example = "  " + example
		}
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = argumentCompleter(cmd.Use)
		}
		for name, complete := range flagCompleters {
			flag := cmd.Flags().Lookup(name)
			if flag != nil && flag.Annotations[cobra.BashCompFilenameExt] == nil &&
				!strings.Contains(flag.Usage, "`NAME`") {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
			}
		}
	}
}

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, allCommands(child)...)
	}
	return all
}

// argumentCompleter goes by the first argument in a command's usage line.
func argumentCompleter(use string) cobra.CompletionFunc {
	_, arguments, _ := strings.Cut(use, " ")
	arguments = strings.TrimPrefix(arguments, "[")
	switch {
	case strings.HasPrefix(arguments, "CONFIG"):
		return completeConfigs
	case strings.HasPrefix(arguments, "FAMILY"):
		return completeFamily
	case strings.HasPrefix(arguments, "DIR") || arguments == "A B":
		return completeFolders
	case strings.HasPrefix(arguments, "PATH") || strings.HasPrefix(arguments, "FILE"):
		return nil // any file
	}
	return cobra.NoFileCompletions
}

// completeFamily offers the families that are built in or on PATH, a built-in family's models, and then configs.
func completeFamily(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return completeConfigs(cmd, args, typed)
	}
	if family, _, slash := strings.Cut(typed, "/"); slash && backtest.Families[family] != nil {
		var names []string
		for _, model := range backtest.Families[family]() {
			names = append(names, family+"/"+model.Info.Name)
		}
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
	doc, err := config.Read(nil, nil)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	plugins, err := backtest.Plugins(doc)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	runner := host.New(host.Options{Plugins: plugins})
	defer runner.Close()
	return startingWith(typed, runner.Families()), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !strings.HasPrefix(word, typed) })
}

// completeSetting offers the next part of a key or, after =, the values that the schema lists.
func completeSetting(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var root schemaNode
	if text, err := builtInSchema(); err != nil || json.Unmarshal(text, &root) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	forms := root.forms(&root)
	if cmd.Parent().Name() == "data" && !strings.HasPrefix(typed, "market.") {
		forms = root.child(forms, "market")
	}
	key, _, isValue := strings.Cut(typed, "=")
	path := strings.Split(key, ".")
	for _, name := range path[:len(path)-1] {
		forms = root.child(forms, name)
	}
	last := path[len(path)-1]
	if isValue {
		return completeValue(key, typed, root.child(forms, last))
	}
	var names []string
	for _, form := range forms {
		names = slices.AppendSeq(names, maps.Keys(form.Properties))
	}
	var words []string
	for _, name := range startingWith(last, names) {
		ending := "="
		if slices.ContainsFunc(root.child(forms, name), (*schemaNode).hasKeys) {
			ending = "."
		}
		words = append(words, strings.TrimSuffix(key, last)+name+ending)
	}
	return words, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

func completeValue(key, typed string, forms []*schemaNode) ([]string, cobra.ShellCompDirective) {
	var words []string
	for _, form := range forms {
		for _, value := range append(slices.Clip(form.Enum), form.Const) {
			if text, ok := value.(string); ok {
				words = append(words, key+"="+text)
			}
		}
	}
	if words == nil {
		return nil, cobra.ShellCompDirectiveDefault // it may be a path
	}
	return startingWith(typed, words), cobra.ShellCompDirectiveNoFileComp
}

// schemaNode is as much of JSON Schema as completion needs.
type schemaNode struct {
	Ref                     string `json:"$ref"`
	Definitions, Properties map[string]*schemaNode
	AdditionalProperties    *schemaNode
	AllOf, AnyOf            []*schemaNode
	Then                    *schemaNode
	Enum                    []any
	Const                   any
	// isMap is false for the schemas true and false.
	isMap bool
}

func (n *schemaNode) UnmarshalJSON(text []byte) error {
	type plain schemaNode
	n.isMap = text[0] == '{'
	if !n.isMap {
		return nil
	}
	return json.Unmarshal(text, (*plain)(n))
}

func (n *schemaNode) hasKeys() bool { return n.Properties != nil || n.AdditionalProperties != nil }

// forms lists a node of the schema n, and all that it refers to or may be.
func (n *schemaNode) forms(node *schemaNode) []*schemaNode {
	if node == nil || !node.isMap {
		return nil
	}
	all := []*schemaNode{node}
	referred := n.Definitions[strings.TrimPrefix(node.Ref, "#/definitions/")]
	for _, other := range slices.Concat(node.AllOf, node.AnyOf, []*schemaNode{node.Then, referred}) {
		all = append(all, n.forms(other)...)
	}
	return all
}

// child lists the forms that a key of any of the parents may take.
func (n *schemaNode) child(parents []*schemaNode, key string) (forms []*schemaNode) {
	for _, parent := range parents {
		forms = slices.Concat(forms, n.forms(parent.Properties[key]), n.forms(parent.AdditionalProperties))
	}
	return forms
}
