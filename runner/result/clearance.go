package result

// Suspect is a flaky test that may have been fixed, with what is known of it.
type Suspect struct {
	TestID
	// Dir is the directory in which go finds the package, or empty for go's own.
	Dir string
	// Runs and Failures are its record.
	Runs, Failures int
	// Conditions are those of its latest failure.
	Conditions Conditions
	// Diagnoses are the causes that were found for it, the newest first.
	Diagnoses []*Diagnosis
}

// Clearance says whether runs have shown a Suspect to be fixed.
type Clearance struct {
	TestID
	Cleared bool
	// Rate is the failure rate that had to be ruled out at 95%. RuledOut is the
	// lowest that was, or 1 for none.
	Rate, RuledOut float64
	// Runs counts the clean ones, under all conditions.
	Runs int
	// Reason is the evidence, or what stands in the way. Message has more, such
	// as a failure in one line, and Repro is a command that looks for it again.
	Reason, Message, Repro string
}
