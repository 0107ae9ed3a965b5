"""Routes, alternatives, explanations and revision."""
