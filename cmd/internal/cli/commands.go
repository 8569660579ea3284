package cli

// commands lists every command, in the order that help shows them.
func commands() []*command {
	return []*command{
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
		helpCommand,
	}
}

func findCommand(name string) *command {
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd
		}
	}
	return nil
}
