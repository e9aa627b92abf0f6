"""Works out answers from a tenant's data, in one folder for each question."""
