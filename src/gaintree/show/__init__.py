"""Text, rules, explanations, worked steps, pictures and the report."""
