package result

// Bisection names the commit that made a test flaky.
type Bisection struct {
	TestID
	// Commit is empty if none was found. Author is its "Name <address>".
	Commit  string `json:"commit"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
	// Confidence is the chance that it is Commit, or one of Candidates.
	Confidence float64 `json:"confidence"`
	// Candidates are the commits just before it that could not be tested.
	Candidates []string `json:"candidates,omitempty"`
	// Summary is the finding, or what stood in its way, in a sentence.
	Summary string `json:"summary"`
	// Condition is how the test was run, and Message its failure in one line.
	Condition string `json:"condition,omitempty"`
	Message   string `json:"message,omitempty"`
	// Evidence has the runs from the commit on, and those before it.
	Evidence []Experiment `json:"evidence"`
	Notes    []string     `json:"notes,omitempty"`
}
