"""Single questions: one match, one decision, one game's solution."""
