package cli

type commandList []*command

// commandGroup is the commands for one thing that people come to do.
type commandGroup struct {
	title    string
	commands commandList
}

// commandGroups has every command, in the order that help shows them.
func commandGroups() []commandGroup {
	return []commandGroup{
		{"Run tests", commandList{runCommand, mergeCommand}},
		{"Look up", commandList{statusCommand, whyCommand, historyCommand}},
		{"Fix a flake", commandList{stressCommand, diagnoseCommand, bisectCommand, verifyCommand}},
		{"Keep a list", commandList{addCommand, removeCommand, checkCommand, syncCommand, resolveCommand}},
		// Help names these in its last line.
		{"", commandList{completionCommand, versionCommand, helpCommand}},
	}
}

func commands() (all commandList) {
	for _, group := range commandGroups() {
		all = append(all, group.commands...)
	}
	return all
}

func (l commandList) find(name string) *command {
	for _, cmd := range l {
		if cmd.name == name {
			return cmd
		}
	}
	return nil
}

func (l commandList) names() []string {
	var names []string
	for _, cmd := range l {
		names = append(names, cmd.name)
	}
	return names
}

// choose returns the command that args ask for, and its own arguments.
func (l commandList) choose(args []string) (*command, []string) {
	if len(args) > 0 {
		if cmd := l.find(args[0]); cmd != nil {
			return cmd, args[1:]
		}
	}
	if len(args) == 1 {
		switch args[0] {
		case "-h", "-help", "--help":
			return l.find("help"), nil
		case "-version", "--version":
			return l.find("version"), nil
		}
	}
	return l.find("run"), args
}
