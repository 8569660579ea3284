package cli

type commandList []*command

// commands lists every command, in the order that help shows them.
func commands() commandList {
	return commandList{
		// Everyday use.
		runCommand,
		statusCommand,

		// Keeping the file.
		addCommand,
		removeCommand,
		checkCommand,
		syncCommand,

		// Finding causes.
		stressCommand,
		diagnoseCommand,
		verifyCommand,

		// Sharded runs.
		mergeCommand,

		// About gotestq.
		completionCommand,
		versionCommand,
		helpCommand,
	}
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
